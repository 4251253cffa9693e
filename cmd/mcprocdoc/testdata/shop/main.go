// Shop prints each description in its tools/list, one a line.
package main

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/mcproc/mcproc"
)

func main() {
	ctx := context.Background()
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	quiet := &mcproc.RegistrarOptions{Logger: slog.New(slog.DiscardHandler)}
	must(mcproc.NewRegistrar(newRouter(), quiet).Register(server, ctx))
	near, far := mcp.NewInMemoryTransports()
	_, err := server.Connect(ctx, far, nil)
	must(err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(ctx, near, nil)
	must(err)
	for tool, err := range session.Tools(ctx, nil) {
		must(err)
		fmt.Printf("%s: %q\n", tool.Name, tool.Description)
		printDescriptions(tool.Name+" in", tool.InputSchema)
		printDescriptions(tool.Name+" out", tool.OutputSchema)
	}
}

func printDescriptions(place string, schema any) {
	keywords, _ := schema.(map[string]any)
	if description, ok := keywords["description"].(string); ok {
		fmt.Printf("%s: %q\n", place, description)
	}
	properties, _ := keywords["properties"].(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		printDescriptions(place+"."+key, properties[key])
	}
	if items, ok := keywords["items"]; ok {
		printDescriptions(place+"[]", items)
	}
	branches, _ := keywords["anyOf"].([]any)
	for _, branch := range branches {
		printDescriptions(place, branch)
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
