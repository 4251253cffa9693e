package mcproc_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

// HTTP/2 resets a stream when its deadline passes, even if nothing is being written.
func TestACallThatStartsQuietlyOutlivesTheWriteTimeout(t *testing.T) {
	late := mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) {
		time.Sleep(500 * time.Millisecond)
		mcproc.Progress(ctx, 1, 2, "")
		time.Sleep(500 * time.Millisecond)
		return "finished", ctx.Err()
	})
	eachHandlerInBubble(t, mcproc.Router{"p": late}, func(t *testing.T, handler http.Handler) {
		server := &http.Server{Handler: handler, WriteTimeout: 300 * time.Millisecond, Protocols: new(http.Protocols)}
		server.Protocols.SetUnencryptedHTTP2(true)
		send := overPipes(t, server)
		for _, accept := range []string{"*/*", "application/json"} {
			request := modernPost(t, pipeURL, "tools/call", "p", `"name":"p"`)
			request.Header.Set("Accept", accept)
			response := send(request)
			wantEqual(t, response.ProtoMajor, 2)
			wantContains(t, bodyText(response), "finished", "<nil>")
		}
	})
}

// The context of an errgroup is one that ends while its call goes on.
func TestProgressUnderAnEndedContextDoesNotCutASlowClientOff(t *testing.T) {
	reporting := mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) {
		ended, cancel := context.WithCancel(ctx)
		cancel()
		mcproc.Progress(ctx, 1, 3, "which brings the headers")
		mcproc.Progress(ended, 2, 3, "")
		time.Sleep(5 * time.Second)
		mcproc.Progress(ctx, 3, 3, "caught up")
		return "finished", nil
	})
	eachHandlerInBubble(t, mcproc.Router{"p": reporting}, func(t *testing.T, handler http.Handler) {
		response := overPipes(t, &http.Server{Handler: handler})(modernPost(t, pipeURL, "tools/call", "p", `"name":"p"`))
		time.Sleep(500 * time.Millisecond)
		wantContains(t, bodyText(response), "caught up", "finished", "<nil>")
	})
}

func shutDown(t *testing.T, server *http.Server) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		t.Error(err)
	}
}

// This runs on the real clock: the SDK waits for a mutex, which would stop synctest's.
func TestShutdownEndsAListenerThatHasStoppedReading(t *testing.T) {
	shared := register(t, newServer(nil), mcproc.Router{"p": returning("")}, nil)
	server := &http.Server{Handler: mcproc.NewSessionHandler(shared, 0, nil)}
	send := overPipes(t, server)
	streams := []*streamed{
		listenInSession(t, shared, send),
		send(modernPost(t, pipeURL, "subscriptions/listen", "", `"notifications":{"toolsListChanged":true}`)),
	}
	for _, stream := range streams {
		wantEqual(t, stream.StatusCode, 200)
	}
	shutDown(t, server) // neither stream is read, so its last bytes cannot be written
}

// The answer would come in a new request, which the server no longer takes.
func TestShutdownEndsACallThatWaitsForAnAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := register(t, newServer(nil), mcproc.Router{"p": returning("it ran", mcproc.Confirm{})}, nil)
		server := &http.Server{Handler: mcproc.NewSessionHandler(shared, 0, nil)}
		send := overPipes(t, server)
		t.Cleanup(func() { closeSessions(shared) })
		const withForms = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",` +
			`"capabilities":{"elicitation":{}},"clientInfo":{"name":"test","version":"1"}}}`
		opened := send(post(t.Context(), pipeURL, withForms))
		bodyText(opened)
		asked := send(post(t.Context(), pipeURL, callP, "Mcp-Session-Id", opened.Header.Get("Mcp-Session-Id")))
		result := make(chan string, 1)
		go func() { result <- bodyText(asked) }()

		shutDown(t, server)
		must(t, server.Close())
		got := <-result
		wantContains(t, got, "elicitation/create", "shutting down")
		wantEqual(t, strings.Contains(got, "it ran"), false)
	})
}

func closeSessions(server *mcp.Server) {
	for session := range server.Sessions() {
		_ = session.Close()
	}
}
