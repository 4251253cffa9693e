package sdk

import (
	"errors"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMethodsAreAddedOnlyBeforeTheFirstSession(t *testing.T) {
	type params struct{ mcp.ParamsBase }
	const method = "test/method"
	add := func(server *mcp.Server) bool {
		return AddMethods[params](server, func() error { return errors.New("unanswered") }, method)
	}
	for _, early := range []bool{true, false} {
		identity := &mcp.Implementation{Name: "test", Version: "1"}
		server, client := mcp.NewServer(identity, nil), mcp.NewClient(identity, nil)
		if early {
			add(server)
		}
		serverEnd, clientEnd := mcp.NewInMemoryTransports()
		_, serving := server.Connect(t.Context(), serverEnd, nil)
		session, connecting := client.Connect(t.Context(), clientEnd, nil)
		if err := errors.Join(serving, connecting, mcp.AddSendingCustomMethod[*params, *mcp.ResultBase](client, method)); err != nil {
			t.Fatal(err)
		}
		takes := add(server)
		_, err := mcp.CallCustomMethod[*params, *mcp.ResultBase](t.Context(), session, method, &params{})
		if takes != early || err == nil || strings.Contains(err.Error(), "unanswered") != early {
			t.Errorf("early %v: AddMethods gave %v, and the call %v", early, takes, err)
		}
		_ = session.Close()
	}
}
