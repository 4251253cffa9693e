package mcproc

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Register calls no code of the user's, so no client can be timed to arrive in
// the midst of it. This takes its steps one by one.
func TestAListWaitsForRegisterToFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewProcedure(func(context.Context, struct{ City string }) (string, error) { return "", nil })
		r := NewRegistrar(Router{"a": p, "b": p}, nil)
		loaded, err := r.catalog.Get(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		identity := &mcp.Implementation{Name: "test"}
		server := mcp.NewServer(identity, nil)
		reg := r.newRegistration(t.Context(), server, loaded)
		reg.filling.Begin(server, reg.middleware)
		reg.addTools(server, loaded.tools[:1])

		serverEnd, clientEnd := mcp.NewInMemoryTransports()
		if _, err := server.Connect(t.Context(), serverEnd, nil); err != nil {
			t.Fatal(err)
		}
		session, err := mcp.NewClient(identity, nil).Connect(t.Context(), clientEnd, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		listed := make(chan []byte)
		go func() {
			page, _ := session.ListTools(t.Context(), nil)
			data, _ := json.Marshal(page)
			listed <- data
		}()
		synctest.Wait()

		reg.addTools(server, loaded.tools[1:])
		reg.filling.End()
		if got := string(<-listed); strings.Count(got, `"required":["City"]`) != 2 {
			t.Errorf("want two tools with their real schemas, got %s", got)
		}
	})
}
