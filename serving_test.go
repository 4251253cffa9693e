package mcproc_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/intercept"
)

// modernPost returns a request of 2026-07-28 from a client that shows forms and
// wants progress. params are the members beside _meta.
func modernPost(t *testing.T, url, method, name, params string) *http.Request {
	const meta = `"_meta":{"progressToken":1,"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s,%s}}`, method, meta, params)
	return post(t.Context(), url, body, "Mcp-Protocol-Version", modern, "Mcp-Method", method, "Mcp-Name", name)
}

// pipes is a listener with no network, so that a server can run on synctest's clock.
// Its connections have no buffer: a write waits for its reader.
type pipes struct {
	connections chan net.Conn
	closed      chan none
}

func (p pipes) Accept() (net.Conn, error) {
	select {
	case connection := <-p.connections:
		return connection, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p pipes) Close() error {
	close(p.closed)
	return nil
}

func (pipes) Addr() net.Addr { return &net.UnixAddr{} }

// overPipes starts server, and returns what sends it a request.
func overPipes(t *testing.T, server *http.Server) func(*http.Request) *streamed {
	listener := pipes{make(chan net.Conn), make(chan none)}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		listener.connections <- far
		return near, nil
	}}
	transport.Protocols = server.Protocols
	return func(r *http.Request) *streamed {
		response, err := transport.RoundTrip(r)
		must(t, err)
		t.Cleanup(func() { _ = response.Body.Close() })
		return (*streamed)(response)
	}
}

const pipeURL = "http://mcp.test/"

// streamed is a response that is closed when its test ends.
type streamed http.Response

func bodyText(response *streamed) string {
	data, err := io.ReadAll(response.Body)
	return fmt.Sprint(string(data), err)
}

// eachHandlerInBubble is eachHandler on synctest's clock.
func eachHandlerInBubble(t *testing.T, root mcproc.Node, test func(*testing.T, http.Handler)) {
	eachHandler(t, root, nil, func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) {
		handler := build(nil)
		synctest.Test(t, func(t *testing.T) { test(t, handler) })
	})
}

// slowly reports progress eight times, a tenth of a second apart.
var slowly = mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) {
	for step := range 8 {
		mcproc.Progress(ctx, float64(step), 8, "")
		time.Sleep(100 * time.Millisecond)
	}
	return "finished", ctx.Err()
})

// listenInSession opens a session, and returns its GET stream.
func listenInSession(t *testing.T, server *mcp.Server, send func(*http.Request) *streamed) *streamed {
	opened := send(post(t.Context(), pipeURL, initialize))
	bodyText(opened)
	t.Cleanup(func() { closeSessions(server) })
	get := post(t.Context(), pipeURL, "", "Mcp-Session-Id", opened.Header.Get("Mcp-Session-Id"))
	get.Method = http.MethodGet
	get.Body = nil
	return send(get)
}

func TestShutdownEndsListeningAndLetsCallsFinish(t *testing.T) {
	subscribable := &mcp.ServerOptions{
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	}
	root := mcproc.Router{"p": slowly, "r": returning("", mcproc.Resource{URI: "a://b"})}
	for name, build := range map[string]func(*mcp.Server) http.Handler{
		"stateless": func(s *mcp.Server) http.Handler { return mcproc.NewHandler(s, nil) },
		"sessions":  func(s *mcp.Server) http.Handler { return mcproc.NewSessionHandler(s, 0, nil) },
		"per request": func(*mcp.Server) http.Handler {
			return mcproc.NewPerRequestHandler(func(*http.Request) (*mcp.Server, error) {
				return register(t, newServer(subscribable), root, nil), nil
			}, nil)
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			shared := register(t, newServer(subscribable), root, nil)
			server := &http.Server{Handler: build(shared)}
			send := overPipes(t, server)
			const wanted = `"notifications":{"resourceSubscriptions":["a://b"]}`
			streams := []*streamed{send(modernPost(t, pipeURL, "subscriptions/listen", "", wanted))}
			if name == "sessions" {
				streams = append(streams, listenInSession(t, shared, send))
			}
			for _, stream := range streams {
				wantEqual(t, stream.StatusCode, 200)
				go bodyText(stream)
			}
			running := send(modernPost(t, pipeURL, "tools/call", "p", `"name":"p"`))
			result := make(chan string, 1)
			go func() { result <- bodyText(running) }()

			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			defer cancel()
			if err := server.Shutdown(ctx); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			wantContains(t, <-result, "finished")
		})
	}
}

func TestAStreamOutlivesTheWriteTimeout(t *testing.T) {
	eachHandlerInBubble(t, mcproc.Router{"p": slowly}, func(t *testing.T, handler http.Handler) {
		send := overPipes(t, &http.Server{Handler: handler, WriteTimeout: 300 * time.Millisecond})
		wantContains(t, bodyText(send(modernPost(t, pipeURL, "tools/call", "p", `"name":"p"`))), "finished", "<nil>")
	})
}

func TestAQuietStreamCarriesComments(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(nil)
		send := overPipes(t, &http.Server{Handler: mcproc.NewSessionHandler(server, 0, nil), WriteTimeout: time.Second})
		lines := bufio.NewScanner(listenInSession(t, server, send).Body)
		for range 10 {
			asked := time.Now()
			if !lines.Scan() || time.Since(asked) > 15*time.Second {
				t.Fatalf("got %v after %v", lines.Err(), time.Since(asked))
			}
		}
	})
}

// stalledUntil is a reader that is no Closer, and gives nothing before its end.
type stalledUntil <-chan struct{}

func (end stalledUntil) Read([]byte) (int, error) {
	<-end
	return 0, io.EOF
}

// The stalls last as long as the test, so a call that waits for one hangs it.
func TestATimeoutEndsACallThatIsStalled(t *testing.T) {
	ended := make(chan error, 1)
	watching := func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		err := next(ctx, call)
		ended <- err
		return err
	}
	body := stalledUntil(t.Context().Done())
	chatty := strings.Repeat("x", 900)
	router := mcproc.Router{
		"reader": returning[io.Reader](body),
		"typed":  returning(mcproc.File{Name: "a.txt", Body: body}),
		"inside": returning(box[mcproc.File]{mcproc.File{Body: body}}),
		"raw":    returning(&mcp.CallToolResult{StructuredContent: mcproc.File{Body: body}}),
		"events": returning(func(yield func(string, error) bool) {
			for yield(chatty, nil) {
				runtime.Gosched()
			}
		}),
		"progress": mcproc.NewProcedure(func(ctx context.Context, _ none) (none, error) {
			for done := 0.0; ctx.Err() == nil; done++ {
				mcproc.Progress(ctx, done, 0, chatty)
			}
			return none{}, ctx.Err()
		}),
	}
	root := mcproc.Group(router, mcproc.Use(watching, intercept.Timeout(50*time.Millisecond)))
	server := &http.Server{Handler: mcproc.NewHandler(register(t, newServer(nil), root, nil), nil)}
	send := overPipes(t, server)
	for name := range router {
		response := send(modernPost(t, pipeURL, "tools/call", name, `"name":"`+name+`"`))
		wantContains(t, <-ended, "TIMEOUT")
		if name != "events" && name != "progress" { // whose client never reads
			wantContains(t, bodyText(response), "TIMEOUT")
		}
	}
	must(t, server.Shutdown(t.Context())) // which waits for the blocked writes
}

func TestTheReplyIsInATypeThatTheClientAccepts(t *testing.T) {
	const asJSON, asEvents = "application/json", "text/event-stream"
	reporting := mcproc.NewProcedure(func(ctx context.Context, _ none) (string, error) {
		mcproc.Progress(ctx, 1, 2, "data: half")
		return "finished", nil
	})
	const request = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"p","_meta":{"progressToken":1}}}`
	eachHandler(t, mcproc.Router{"p": reporting}, nil, func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) {
		for _, usual := range []string{asJSON, asEvents} {
			url := listen(t, build(&mcproc.HandlerOptions{JSONResponse: usual == asJSON}))
			for accept, want := range map[string]string{
				"":                                 usual,
				"*/*":                              usual,
				asJSON:                             asJSON,
				"Application/JSON; charset=utf-8":  asJSON,
				"*/*, text/event-stream;q=0":       asJSON,
				asEvents:                           asEvents,
				"text/*, application/json;q=0.000": asEvents,
			} {
				id := openSession(t, url, "Accept", accept)
				_, header, body := do(t, post(t.Context(), url, request, "Accept", accept, "Mcp-Session-Id", id))
				wantEqual(t, header.Get("Content-Type"), want)
				wantEqual(t, strings.HasPrefix(body, "event: message\ndata: {"), want == asEvents)
				wantEqual(t, sameJSON(body, body), want == asJSON)
				wantContains(t, body, "finished")
			}
			status, _, _ := do(t, post(t.Context(), url, initialize, "Accept", "text/html"))
			wantEqual(t, status, 406)

			listening := modernPost(t, url, "subscriptions/listen", "", `"notifications":{"toolsListChanged":true}`)
			listening.Header.Set("Accept", asJSON)
			_, _, body := do(t, listening)
			wantContains(t, body, "must admit text/event-stream")
		}
	})
}

func TestACallHasTheRequestThatBroughtIt(t *testing.T) {
	telling := mcproc.Use(func(ctx context.Context, call mcproc.Call, _ mcproc.Next) error {
		if call.HTTPRequest == nil {
			return call.Send(ctx, "none")
		}
		return call.Send(ctx, call.HTTPRequest.Header.Get("Authorization")+" "+call.HTTPRequest.URL.Path)
	})
	root := mcproc.Router{"p": returning("", telling)}
	eachHandler(t, root, nil, func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) {
		inBothEras(t, func(t *testing.T, era string) {
			who := &identity{user: "ada"}
			session := dialHTTP(t, era, listen(t, build(nil))+"/mcp", who, nil)
			who.become("bob")
			wantEqual(t, text(call(t, session, "p", "")), "Bearer bob /mcp")
		})
	})

	// A server that a handler makes has that handler's context, but not its request.
	var stale context.Context
	keeping := mcproc.NewProcedure(func(ctx context.Context, _ none) (none, error) {
		stale = context.WithoutCancel(ctx)
		return none{}, nil
	})
	outer := mcproc.NewHandler(register(t, newServer(nil), mcproc.Router{"p": keeping}, nil), nil)
	outer.ServeHTTP(httptest.NewRecorder(), post(t.Context(), "/", callP))
	inner := newServer(nil)
	must(t, newRegistrar(root, nil).Register(inner, stale))
	wantEqual(t, text(call(t, dial(t, modern, inner, nil), "p", "")), "none")
}

func TestAPerRequestServerPromisesNoChanges(t *testing.T) {
	root := mcproc.Router{"p": returning("", mcproc.Tool{}, mcproc.Prompt{}, mcproc.Resource{URI: "a://b"})}
	eachHandler(t, root, nil, func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) {
		want := 3
		if strings.HasSuffix(t.Name(), "per_request") {
			want = 0
		}
		inBothEras(t, func(t *testing.T, era string) {
			capabilities := dialHTTP(t, era, listen(t, build(nil)), &identity{}, nil).InitializeResult().Capabilities
			wantContains(t, encode(capabilities), "tools", "prompts", "resources")
			wantEqual(t, strings.Count(encode(capabilities), `"listChanged":true`), want)
		})
	})
}

func TestTheLogSaysHowToAdmitAHost(t *testing.T) {
	eachHandler(t, mcproc.Router{}, nil, func(t *testing.T, build func(*mcproc.HandlerOptions) http.Handler) {
		for _, allowed := range [][]string{nil, {"127.0.0.1"}} {
			var log logs
			url := listen(t, build(&mcproc.HandlerOptions{Logger: log.logger(), AllowedHosts: allowed}))
			openSession(t, url)
			wantEqual(t, strings.Count(log.String(), "AllowedHosts"), 0)
			for range 3 {
				status, _, _ := do(t, post(t.Context(), url, initialize, "Host", "mcp.example"))
				wantEqual(t, status, 403)
			}
			wantEqual(t, strings.Count(log.String(), "AllowedHosts"), 1)
			wantContains(t, &log, "host=mcp.example")
		}
	})
}

func TestAnErrorThatQuotesItsInputIsClippedInTheLog(t *testing.T) {
	var log logs
	e := endpointOf(t, failing(errors.New(strings.Repeat("x", 1<<20)), mcproc.LogTo(log.logger())))
	wantContains(t, e.PublicError(e.Invoke(t.Context(), mcproc.Call{})).Code, "INTERNAL")
	wantContains(t, &log, "xxx…")
	wantEqual(t, len(log.String()) < 10_000, true)
}

func TestAnOptionThatPanicsIsReportedByItsCause(t *testing.T) {
	type wrapper struct{ mcproc.Option } // with nothing inside
	for _, node := range []mcproc.Node{returning("", wrapper{}), mcproc.Group(returning(""), mcproc.Options{wrapper{}})} {
		wantContains(t, newRegistrar(mcproc.Router{"p": node}, nil).Load(t.Context()), "p: panic", "nil pointer")
	}
}
