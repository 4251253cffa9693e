package rpc_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/rpc"
)

func Example() {
	ctx := context.Background()
	// The contract is all that the server and its clients share.
	shout := mcproc.NewContract[string, string]()

	handler, err := rpc.NewHandler(ctx, mcproc.Router{
		"shout": shout.Implement(func(_ context.Context, text string) (string, error) { return strings.ToUpper(text), nil }),
	}, nil)
	if err != nil {
		log.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()

	client, err := rpc.NewClient(ctx, server.URL, mcproc.Router{"shout": shout}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rpc.Call(ctx, client, shout, "hello"))
	// Output: HELLO <nil>
}
