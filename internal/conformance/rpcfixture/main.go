// Rpcfixture serves what oRPC's clients need to show that each of their types
// arrives. It prints its URL and serves on loopback until it is ended.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/rpc"
)

type input struct {
	ID     int64            `json:"id,omitempty"`
	Due    *time.Time       `json:"due,omitempty"`
	Tags   []string         `json:"tags,omitempty"`
	Counts map[string]int64 `json:"counts,omitempty"`
	Open   map[string]any   `json:"open,omitempty"`
}

// describe returns text, in which JavaScript rounds no number.
func describe(_ context.Context, in input) (string, error) {
	text, err := json.Marshal(in)
	return string(text), err
}

func file(_ context.Context, name string) (mcproc.File, error) {
	return mcproc.File{Name: name, Body: strings.NewReader("abc")}, nil
}

func main() {
	ctx := context.Background()
	router := mcproc.Router{
		"describe": mcproc.NewProcedure(describe, mcproc.Validation{Strict: new(true)}),
		"file":     mcproc.NewProcedure(file),
	}
	mux := http.NewServeMux()
	for prefix, dialect := range map[string]rpc.Dialect{"/v1": rpc.V1, "/v2": rpc.V2} {
		handler, err := rpc.NewHandler(ctx, router, &rpc.Options{Dialect: dialect})
		if err != nil {
			log.Fatal(err)
		}
		mux.Handle(prefix+"/", http.StripPrefix(prefix, handler))
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", listener.Addr())
	log.Fatal((&http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}).Serve(listener))
}
