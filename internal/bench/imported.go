package main

import (
	"context"
	"encoding/json"
	"log"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
)

// searchDocument states the rules that the tags of query state.
const searchDocument = `
openapi: 3.0.3
info: {title: Catalog, version: "1"}
paths:
  /search:
    post:
      operationId: search_0
      description: Search the catalog
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text, limit, order]
              properties:
                text: {type: string, minLength: 1, maxLength: 200}
                limit: {type: integer, minimum: 1, maximum: 100}
                offset: {type: integer, minimum: 0}
                order: {type: string, enum: [asc, desc]}
                tags: {type: array, maxItems: 10, items: {type: string}}
                exact: {type: boolean}
      responses:
        "200":
          description: The rows
          content:
            application/json:
              schema: {type: object}
`

// imported compares a native procedure with the same function behind an HTTP
// handler. The handler's own decoding and encoding count as the import's cost.
func imported(rounds int) {
	service := http.NewServeMux()
	service.HandleFunc("POST /search", serveSearch)

	about := mcproc.Meta{Description: description}
	procedure := mcproc.Router{toolName(0): mcproc.NewProcedure(search, about)}
	document := fromhttp.OpenAPI(service, []byte(searchDocument), nil)
	route := mcproc.Router{toolName(0): fromhttp.Route[query, table](service, http.MethodPost, "/search", nil, about)}

	for _, revision := range []string{legacy, modern} {
		flat := searchCall(revision)
		underBody := flat
		underBody.arguments = `{"body":` + queryJSON + `}`

		native := sending("native", serving(procedure), flat)
		byDocument := sending("fromhttp.OpenAPI", serving(document), underBody)
		byRoute := sending("fromhttp.Route", serving(route), flat)
		race("A call of an imported handler, "+revision, rounds, native, byDocument, byRoute)
		atMost(1.5, byDocument, native)
		atMost(1.5, byRoute, native)
	}
}

// serveSearch is search, as a service writes it with net/http and encoding/json.
func serveSearch(w http.ResponseWriter, r *http.Request) {
	var in query
	check(json.NewDecoder(r.Body).Decode(&in))
	if in.Text == "" {
		log.Fatal("the handler did not get the query")
	}
	out, err := search(r.Context(), in)
	check(err)
	w.Header().Set("Content-Type", "application/json")
	check(json.NewEncoder(w).Encode(out))
}

func serving(root mcproc.Node) http.Handler {
	server := mcp.NewServer(identity, nil)
	check(mcproc.NewRegistrar(root, nil).Register(server, context.Background()))
	return mcproc.NewHandler(server, asJSON)
}
