package page

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

func TestSwitchingForEveryoneAndByUser(t *testing.T) {
	exportsOn.Store(false)
	mcpHandler := mcproc.NewHandler(newServer(t, router), nil)
	url := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mcpHandler.ServeHTTP(w, r.WithContext(mcproc.WithUser(r.Context(), r.Header.Get("Authorization"))))
	}))
	free := connect(t, asUser("free", url), mcproctest.Legacy, nil)
	paying := connect(t, asUser("paying", url), mcproctest.Modern, nil)

	wantTools(t, free, "search")
	wantTools(t, paying, "forecast", "search")
	if _, err := mcproctest.Call[string](t, free, "export", nil); err == nil || !strings.Contains(err.Error(), "unknown tool") {
		t.Errorf("a tool that is off gave %v", err)
	}

	exportsOn.Store(true)
	wantTools(t, free, "export", "search")
	wantTools(t, paying, "export", "forecast", "search")
	_, err := mcproctest.Call[string](t, free, "export", nil)
	must(t, err)
}

// listenForChanges connects a client, and returns a channel that gets its notifications.
func listenForChanges(t *testing.T, transport mcp.Transport, revision string) (*mcp.ClientSession, <-chan struct{}) {
	told := make(chan struct{}, 100)
	session := connect(t, transport, revision, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { told <- struct{}{} },
	})
	return session, told
}

// repeatUntilTold repeats a change, since a client may begin to listen only after it has connected.
func repeatUntilTold(told <-chan struct{}, change func()) {
	for {
		change()
		select {
		case <-told:
			return
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func TestWhoIsTold(t *testing.T) {
	stateless := func(t *testing.T, server *mcp.Server) mcp.Transport {
		return asUser("", listen(t, mcproc.NewHandler(server, nil)))
	}
	sessions := func(t *testing.T, server *mcp.Server) mcp.Transport {
		return asUser("", listen(t, mcproc.NewSessionHandler(server, 0, nil)))
	}
	pipe := func(t *testing.T, server *mcp.Server) mcp.Transport { // what stdio is, with no process
		ours, theirs := mcp.NewInMemoryTransports()
		_, err := server.Connect(t.Context(), theirs, nil)
		must(t, err)
		return ours
	}
	for name, test := range map[string]struct {
		serve    func(*testing.T, *mcp.Server) mcp.Transport
		revision string
	}{
		"stdio, modern":             {pipe, mcproctest.Modern},
		"stdio, older":              {pipe, mcproctest.Legacy},
		"NewHandler, modern":        {stateless, mcproctest.Modern},
		"NewSessionHandler, modern": {sessions, mcproctest.Modern},
		"NewSessionHandler, older":  {sessions, mcproctest.Legacy},
	} {
		t.Run(name, func(t *testing.T) {
			exportsOn.Store(false)
			server := newServer(t, router)
			session, told := listenForChanges(t, test.serve(t, server), test.revision)
			wantTools(t, session, "search")

			exportsOn.Store(true)
			repeatUntilTold(told, func() { announceChange(server) })
			wantTools(t, session, "export", "search")
		})
	}
}

func TestAPluginComesAndGoes(t *testing.T) {
	server := newServer(t, mcproc.Router{"search": mcproc.NewProcedure(search)})
	session, told := listenForChanges(t, asUser("", listen(t, mcproc.NewHandler(server, nil))), mcproctest.Modern)
	plugin := mcproc.Router{"export": mcproc.NewProcedure(export)}
	for range 2 {
		repeatUntilTold(told, func() { must(t, addPlugin(server, plugin)) })
		wantTools(t, session, "export", "search")
		_, err := mcproctest.Call[string](t, session, "export", nil)
		must(t, err)

		removePlugin(server, []string{"export"})
		<-told
		wantTools(t, session, "search")
	}
}

func TestReplacingTheCatalog(t *testing.T) {
	confirmed := mcproc.NewProcedure(export, mcproc.Confirm{})
	must(t, replaceCatalog(t.Context(), mcproc.Router{"export": confirmed}))
	replaceAndSayYes := func(ctx context.Context, _ *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		err := replaceCatalog(ctx, mcproc.Router{"export": confirmed, "search": mcproc.NewProcedure(search)})
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, err
	}
	session := connect(t, asUser("", listen(t, handler)), mcproctest.Modern, &mcp.ClientOptions{ElicitationHandler: replaceAndSayYes})
	if session.InitializeResult().Capabilities.Tools.ListChanged {
		t.Error("a server for one request promises to tell of changes")
	}

	_, err := mcproctest.Call[string](t, session, "export", nil)
	must(t, err)
	if replaceCatalog(t.Context(), mcproc.Router{"broken": nil}) == nil {
		t.Error("a catalog with a mistake was taken")
	}
	wantTools(t, session, "export", "search")
}
