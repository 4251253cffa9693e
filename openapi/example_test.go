package openapi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
)

type Greeting struct {
	Name  string `json:"name"`
	Shout bool   `json:"shout,omitempty"`
}

var greetings = mcproc.Router{"greet": mcproc.NewProcedure(
	func(_ context.Context, in Greeting) (Greeting, error) { return in, nil },
	mcproc.Meta{Method: "GET", Path: "/greetings/{name}"},
)}

func ExampleNewHandler() {
	ctx := context.Background()
	handler, err := openapi.NewHandler(ctx, greetings, nil)
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/api/", http.StripPrefix("/api", handler))

	w := httptest.NewRecorder()
	mux.ServeHTTP(w, httptest.NewRequestWithContext(ctx, "GET", "/api/greetings/Ada?shout=true", nil))
	fmt.Println(w.Code, w.Body)
	// Output: 200 {"name":"Ada","shout":true}
}

func ExampleDocument() {
	data, err := openapi.Document(context.Background(), greetings, &openapi.Options{Title: "Greetings", Servers: []string{"/api"}})
	if err != nil {
		log.Fatal(err)
	}
	var document struct {
		Paths map[string]map[string]struct{ Parameters []struct{ Name, In string } }
	}
	err = json.Unmarshal(data, &document)
	fmt.Println(document.Paths, err)
	// Output: map[/greetings/{name}:map[get:{[{name path} {shout query}]}]] <nil>
}
