package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/mcproc/mcproc"
)

// searching compares a search of 1,000 tools, and a call through a caller, with an ordinary call.
func searching(rounds int) {
	everyone := mcproc.Visible(func(context.Context, *mcproc.Endpoint) bool { return true })
	for _, guard := range []struct {
		name   string
		option mcproc.Option
	}{{"", mcproc.Options{}}, {", each with Visible", everyone}} {
		router := mcproc.Group(namedLikeAnAPI(), guard.option)
		newServer := serversOf(mcproc.NewRegistrar(router, &mcproc.RegistrarOptions{Search: &mcproc.Search{}}))
		raceSearches("Search through NewHandler, with 1,000 tools"+guard.name, rounds,
			mcproc.NewHandler(newServer(context.Background()), asJSON))
		raceSearches("Search through NewPerRequestHandler, with 1,000 tools"+guard.name, rounds, serverPerRequest(newServer))
	}
}

// namedLikeAnAPI returns 1,000 tools, of which each word of a query matches a tenth.
func namedLikeAnAPI() mcproc.Router {
	router := mcproc.Router{}
	for verb := range strings.FieldsSeq("list get create update delete search archive export count move") {
		for owner := range strings.FieldsSeq("user team project repository invoice order customer server cluster account") {
			for thing := range strings.FieldsSeq("labels comments hooks keys members files events settings tokens reports") {
				summary := fmt.Sprintf("This will %s the %s that belong to one %s, in pages.", verb, thing, owner)
				router[verb+"_"+owner+"_"+thing] = mcproc.NewProcedure(search, mcproc.Meta{Method: "GET", Summary: summary})
			}
		}
	}
	return router
}

func raceSearches(title string, rounds int, handler http.Handler) {
	const target = "list_project_labels"
	for _, revision := range []string{legacy, modern} {
		direct := searchCall(revision)
		direct.tool = target
		through := direct
		through.tool = "call_read_tool"
		through.arguments = fmt.Sprintf(`{"name":%q,"arguments":%s}`, target, direct.arguments)
		query := direct
		query.tool = "search_tools"
		query.arguments = `{"query":"list the labels of a project"}`
		query.wants = target

		call := sending("call", handler, direct)
		caller := sending("call_read_tool", handler, through)
		found := sending("search_tools", handler, query)
		race(title+", "+revision, rounds, call, caller, found)
		atMost(1.2, caller, call)
		atMost(3, found, call)
	}
}
