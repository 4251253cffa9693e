package mcproc

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/budget"
	"github.com/mcproc/mcproc/internal/rank"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// Search keeps a large catalog out of a model's context. Set it in [RegistrarOptions].
// Four tools are then listed in place of the catalog. The model finds a tool by keywords
// with search_tools, and calls it through call_read_tool, call_write_tool or
// call_destructive_tool.
//
// There are three of those because a host approves calls by the tool. call_read_tool
// calls only tools that are read-only by their hints, and call_write_tool also those
// that are not destructive. A tool with no hints counts as destructive.
//
// A tool that is not listed can still be called directly.
type Search struct {
	_ [0]func()

	// Listed picks tools that stay in the list. So do those with an [App], with
	// Tool.AppOnly or with x-mcp-header. They are never found by a search, and are
	// called only directly. It runs at load.
	Listed func(*Endpoint) bool
	// Prefix goes before the names of the four tools.
	Prefix string
	// Limit is the most tools that one search gives. The default is 5.
	Limit int
}

const (
	defaultSearchLimit = 5
	// mostTopics is how many words a search with no match suggests.
	mostTopics = 20
)

// searcher is the tools that a search can find.
type searcher struct {
	Search
	tools   []*tool // in the order of the index
	index   *rank.Index
	callers map[string]toolClass // by the caller's name

	// These two are for servers that are made for one request. See candidates.
	behindTopics []int       // the positions of the candidates for a query with no match
	sawRemoval   atomic.Bool // such a server had lost a tool
}

type searchArguments struct {
	Query string `json:"query" validate:"max=2000" jsonschema:"description=A few keywords for what you want to do. Or the name of a tool."`
}

func (s *searcher) searchTool() string { return s.Prefix + "search_tools" }

func (l *loader) loadSearch(ctx context.Context, opts *RegistrarOptions) {
	if opts.Search == nil {
		return
	}
	s := &searcher{Search: *opts.Search}
	if s.Limit < 0 {
		l.mistakes = append(l.mistakes, fmt.Errorf("mcproc: Search.Limit is %d; give a positive one, or none", s.Limit))
	}
	s.Limit = cmp.Or(s.Limit, defaultSearchLimit)

	var documents []rank.Document
	for _, t := range l.tools {
		listed, err := safe.Get(func() bool { return s.staysListed(t) })
		l.fail(t.Endpoint, err)
		if !listed {
			t.unlisted = true
			t.searchPosition = len(s.tools)
			s.tools = append(s.tools, t)
			documents = append(documents, t.document())
		}
	}
	s.index = rank.NewIndex(documents)
	s.behindTopics = toolsBehindTopics(s.index)
	l.search = s

	l.loadBuiltin(ctx, opts, NewContract[searchArguments, *mcp.CallToolResult](Tool{
		Name: s.searchTool(),
		Description: "Find this server's tools. Most of them are not listed, so search before you conclude that something cannot be done. " +
			"Each hit has a tool's input schema, and says which tool to call it with.",
		ReadOnly:  new(true),
		OpenWorld: new(false),
	}), "Search.Prefix", searchTools)
	l.loadCallers(ctx, opts)
}

// staysListed is true for a tool that a host must itself know of, or that the user picks.
func (s *searcher) staysListed(t *tool) bool {
	if t.builtin != nil || t.hasApp || isSet(t.tool.AppOnly) || t.usesHeaders {
		return true
	}
	return s.Listed != nil && s.Listed(t.Endpoint)
}

// fullDescription has the tool's title too, since a hit has no other place for that.
func (t *tool) fullDescription() string {
	if strings.Contains(t.definition.Description, t.definition.Title) {
		return t.definition.Description
	}
	return strings.TrimSpace(t.definition.Title + "\n" + t.definition.Description)
}

func (t *tool) document() rank.Document {
	var keys []string
	for _, key := range schemadoc.Parse(argumentsSchema(t.Endpoint)).Properties() {
		keys = append(keys, key.Name)
		// An imported tool has most of its keys one level down, under "body".
		for _, inner := range schemadoc.Parse(key.Value).Properties() {
			keys = append(keys, inner.Name)
		}
	}
	return rank.Document{Name: t.definition.Name, Description: t.fullDescription(), Keys: keys}
}

func searchTools(ctx context.Context, reg *registration, t *tool, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	findable, err := reg.findableTools(ctx, request)
	if err != nil {
		logRefusal(ctx, t.Endpoint, Call{Kind: KindTool}, err)
		return nil, err
	}
	in, err := builtinInput[searchArguments](ctx, t, request.Params.Arguments)
	if err != nil {
		return nil, err
	}
	s := reg.catalog.search
	hits := s.index.Search(in.Query, s.Limit, findable)
	if len(hits) == 0 {
		return searchResult(nil, s.adviseOnNoMatch(findable)), nil
	}
	return s.found(hits, reg.opts.MaxResultBytes)
}

// findableTools says which of the searcher's tools the caller would see in a plain list.
// The SDK does not say when a tool is removed, so this asks the server for its list.
func (reg *registration) findableTools(ctx context.Context, request mcp.Request) ([]bool, error) {
	s := reg.catalog.search
	caller, err := reg.callerContext(ctx, request, nil)
	if err != nil {
		return nil, err
	}
	reg.filling.Wait()
	findable := make([]bool, len(s.tools))
	for listed, err := range toolList.pages(ctx, reg, request).All() {
		if err != nil {
			return nil, err
		}
		if t := reg.ownTool(listed); t != nil && t.unlisted {
			findable[t.searchPosition] = true
		}
	}
	if reg.candidates != nil {
		s.extendToAll(findable, reg.candidates)
	}
	for i, t := range s.tools {
		findable[i] = findable[i] && t.listedFor(caller, true)
	}
	return findable, nil
}

// candidates returns the tools to put on a server that is made for one search, or nil for all.
//
// To add every tool would cost many times the search. But only a tool that was added can be
// seen to have been removed. So the best matches stand for all, until one is found missing.
func (s *searcher) candidates(query string) []*tool {
	if s.sawRemoval.Load() {
		return nil
	}
	const spare = 15 // for those that the caller may not see
	positions := s.index.Search(query, min(s.Limit, len(s.tools))+spare, nil)
	if len(positions) == 0 {
		positions = s.behindTopics
	}
	best := make([]*tool, len(positions))
	for i, position := range positions {
		best[i] = s.tools[position]
	}
	return best
}

// toolsBehindTopics returns a tool for each word that a search with no match suggests. As
// candidates, they keep a word that only removed tools have from being suggested.
func toolsBehindTopics(index *rank.Index) (positions []int) {
	for _, topic := range index.Topics(mostTopics, nil) {
		positions = append(positions, index.Search(topic, 1, nil)...)
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// extendToAll takes every tool to be present if all the candidates are.
func (s *searcher) extendToAll(present []bool, candidates []*tool) {
	if slices.ContainsFunc(candidates, func(t *tool) bool { return !present[t.searchPosition] }) {
		s.sawRemoval.Store(true)
		return
	}
	for i := range present {
		present[i] = true
	}
}

// found returns as many of the hits as fit.
func (s *searcher) found(hits []int, limit int64) (*mcp.CallToolResult, error) {
	const advice = `To use one, call the tool in its "callWith", with its "name" and with "arguments" that fit its "inputSchema". ` +
		"If none fits, search again in other words."
	var entries []json.RawMessage
	for _, i := range hits {
		t := s.tools[i]
		entries = append(entries, schemadoc.Object{
			{Name: "name", Value: schemadoc.String(t.definition.Name)},
			{Name: "description", Value: schemadoc.String(t.fullDescription())},
			{Name: "inputSchema", Value: t.input},
			{Name: "callWith", Value: schemadoc.String(s.callerOf(t.class()))},
		}.JSON())
	}
	fits := func(result *mcp.CallToolResult) bool {
		text := result.Content[0].(*mcp.TextContent).Text
		room := budget.Budget{Limit: limit}
		return room.Check(result, text, text) == nil
	}
	if all := searchResult(entries, advice); fits(all) {
		return all, nil
	}
	fitting := sort.Search(len(entries), func(last int) bool { return !fits(searchResult(entries[:last+1], advice)) })
	if fitting > 0 {
		return searchResult(entries[:fitting], advice), nil
	}
	return nil, NewError(CodePayloadTooLarge, fmt.Sprintf(
		"The best match is %s, but its schema is over the limit of %d bytes.", s.tools[hits[0]].definition.Name, limit))
}

func (s *searcher) adviseOnNoMatch(findable []bool) string {
	advice := "No tool matches. Search again with other keywords, in the language of the tools' names, such as a verb and a noun."
	if topics := s.index.Topics(mostTopics, findable); len(topics) > 0 {
		advice += " These words stand in their names: " + strings.Join(topics, ", ") + "."
	}
	return advice
}

func searchResult(entries []json.RawMessage, advice string) *mcp.CallToolResult {
	data := schemadoc.Object{{Name: "tools", Value: schemadoc.List(entries...)}, {Name: "next", Value: schemadoc.String(advice)}}.JSON()
	result := textResult(string(data))
	result.StructuredContent = data
	return result
}
