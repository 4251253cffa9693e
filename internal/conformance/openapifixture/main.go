// Openapifixture serves the operations of an OpenAPI document as tools, over
// stdio. Its handler answers in process, so no request goes to a host that the
// document names.
//
//	openapifixture [-outputs] DOCUMENT
package main

import (
	"context"
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
)

// echo replies with the request that it got.
func echo(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		log.Fatal(err)
	}
	w.Header().Set("Content-Type", "application/json")
	request := map[string]string{"method": r.Method, "target": r.URL.RequestURI(), "body": string(body)}
	if err := json.NewEncoder(w).Encode(request); err != nil {
		log.Fatal(err)
	}
}

func main() {
	outputs := flag.Bool("outputs", false, "advertise output schemas")
	flag.Parse()
	document, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	start := time.Now()
	operations := 0
	router := fromhttp.OpenAPI(http.HandlerFunc(echo), document, &fromhttp.Options{
		OutputSchemas: *outputs,
		Filter: func(fromhttp.Operation) bool {
			operations++
			return true
		},
	})
	server := mcp.NewServer(&mcp.Implementation{Name: "openapifixture", Version: "1"}, nil)
	if err := mcproc.NewRegistrar(router, nil).Register(server, ctx); err != nil {
		log.Fatal(err)
	}
	// The test reads this line.
	log.Printf("loaded %d operations in %d ms", operations, time.Since(start).Milliseconds())

	if err := server.Run(ctx, &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
