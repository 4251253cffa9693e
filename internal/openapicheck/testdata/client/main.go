// Client is compiled together with what oapi-codegen generates. It takes a URL and
// samples in JSON, sends each through the generated types, and prints the replies.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"time"
)

type samples struct {
	Query QueryParams
	Body  BodyJSONRequestBody
	Path  struct {
		Text   string
		Int    int64
		Double float64
		When   time.Time
		Tags   []string
		IDs    []int64
		Near   point
	}
	Nested struct{ Points []point }
	Free   map[string]string
	Bare   []float64
}

type point = struct {
	Name string  `json:"name"`
	X    float64 `json:"x"`
}

func main() {
	ctx := context.Background()
	client := must(NewClientWithResponses(os.Args[1]))
	var in samples
	check(json.Unmarshal([]byte(os.Args[2]), &in))

	p := in.Path
	query := must(client.QueryWithResponse(ctx, &in.Query))
	body := must(client.BodyWithResponse(ctx, in.Body))
	path := must(client.PathWithResponse(ctx, p.Text, p.Int, p.Double, p.When, p.Tags, p.IDs, p.Near))
	nested := must(client.NestedWithResponse(ctx, in.Nested.Points))
	free := must(client.FreeWithResponse(ctx, &FreeParams{Input: &in.Free}))
	bare := must(client.BareWithResponse(ctx, &BareParams{Input: in.Bare}))

	check(json.NewEncoder(os.Stdout).Encode(map[string]any{
		"query":  success(query.JSON200, query.Body),
		"body":   success(body.JSON200, body.Body),
		"path":   success(path.JSON200, path.Body),
		"nested": success(nested.JSON200, nested.Body),
		"free":   success(free.JSON200, free.Body),
		"bare":   success(bare.JSON200, bare.Body),
	}))
}

func success[T any](decoded *T, body []byte) *T {
	if decoded == nil {
		log.Fatalf("the server answered %s", body)
	}
	return decoded
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
