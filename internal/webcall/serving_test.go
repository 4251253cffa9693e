package webcall_test

import (
	"context"
	"io"
	"iter"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/intercept"
	"github.com/mcproc/mcproc/openapi"
	"github.com/mcproc/mcproc/rpc"
)

// pipes is a network in memory, on which synctest's clock holds.
type pipes struct {
	net.Listener
	accepted chan net.Conn
	close    func()
}

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p.accepted; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error {
	p.close()
	return nil
}

func (p pipes) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	p.accepted <- server
	return client, nil
}

const (
	allowedHost  = "api.test"
	writeTimeout = 3 * time.Second
)

type transport func(context.Context, mcproc.Node) (http.Handler, error)

func overREST(ctx context.Context, root mcproc.Node) (http.Handler, error) {
	return openapi.NewHandler(ctx, root, &openapi.Options{AllowedHosts: []string{allowedHost}})
}

func overRPC(ctx context.Context, root mcproc.Node) (http.Handler, error) {
	return rpc.NewHandler(ctx, root, &rpc.Options{AllowedHosts: []string{allowedHost}})
}

func overBoth(t *testing.T, test func(*testing.T, transport)) {
	for name, over := range map[string]transport{"REST": overREST, "RPC": overRPC} {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, over) }) })
	}
}

// connect serves p at /p, with a write timeout.
func connect(t *testing.T, over transport, p mcproc.Node, opts ...mcproc.Option) *http.Client {
	t.Helper()
	opts = append(opts, mcproc.LogTo(slog.New(slog.DiscardHandler)))
	handler, err := over(t.Context(), mcproc.Group(mcproc.Router{"p": p}, opts...))
	if err != nil {
		t.Fatal(err)
	}
	accepted := make(chan net.Conn)
	network := pipes{accepted: accepted, close: sync.OnceFunc(func() { close(accepted) })}
	server := &http.Server{Handler: handler, WriteTimeout: writeTimeout}
	go func() { _ = server.Serve(network) }()
	t.Cleanup(func() { _ = server.Close() })
	return &http.Client{Transport: &http.Transport{DialContext: network.dial, DisableKeepAlives: true}}
}

func open(t *testing.T, client *http.Client, host string) (status int, body io.Reader) {
	t.Helper()
	response, err := client.Post("http://"+host+"/p", "application/json", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return response.StatusCode, response.Body
}

func wantReply(t *testing.T, client *http.Client, host string, wantStatus int, part string) {
	t.Helper()
	status, body := open(t, client, host)
	got, err := io.ReadAll(body)
	if status != wantStatus || err != nil || !strings.Contains(string(got), part) {
		t.Errorf("got %d %.200q and %v, want %d with %.200q", status, got, err, wantStatus, part)
	}
}

func giving[Out any](out Out) *mcproc.Procedure[struct{}, Out] {
	return mcproc.NewProcedure(func(context.Context, struct{}) (Out, error) { return out, nil })
}

// ticking yields "tick" after each pause.
func ticking(count int, pause time.Duration) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for range count {
			time.Sleep(pause)
			if !yield("tick", nil) {
				return
			}
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(buffer []byte) (int, error) { return f(buffer) }

func TestOnlyAnAllowedHostIsServed(t *testing.T) {
	overBoth(t, func(t *testing.T, over transport) {
		tellHost := mcproc.Use(func(ctx context.Context, call mcproc.Call, _ mcproc.Next) error {
			return call.Send(ctx, call.HTTPRequest.Host)
		})
		client := connect(t, over, giving(""), tellHost)
		wantReply(t, client, allowedHost+":81", http.StatusOK, allowedHost+":81")
		wantReply(t, client, "other.test", http.StatusForbidden, `"code":"FORBIDDEN"`)
	})
}

func TestAQuietStreamHasCommentsAndOutlivesTheWriteTimeout(t *testing.T) {
	overBoth(t, func(t *testing.T, over transport) {
		client := connect(t, over, giving(ticking(2, time.Minute)))
		last := time.Now()
		_, body := open(t, client, allowedHost)
		var all strings.Builder
		for {
			_, err := io.CopyN(&all, body, 1)
			if silence := time.Since(last); silence > 15*time.Second {
				t.Errorf("silent for %v after %q", silence, &all)
			}
			if err != nil {
				break
			}
			last = time.Now()
		}
		if strings.Count(all.String(), "tick") != 2 || !strings.HasSuffix(all.String(), "event: done\ndata: {}\n\n") {
			t.Errorf("got %q", &all)
		}
	})
}

func TestTheGoClientIgnoresComments(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := giving(ticking(2, time.Minute))
		opts := &rpc.ClientOptions{HTTPClient: connect(t, overRPC, p)}
		client, err := rpc.NewClient(t.Context(), "http://"+allowedHost, mcproc.Router{"p": p}, opts)
		if err != nil {
			t.Fatal(err)
		}
		events, err := rpc.Call(t.Context(), client, p, struct{}{})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for event, err := range events {
			if err != nil {
				t.Fatal(err)
			}
			got += event + ";"
		}
		if got != "tick;tick;" {
			t.Errorf("got %s", got)
		}
	})
}

func TestADownloadOutlivesTheWriteTimeout(t *testing.T) {
	overBoth(t, func(t *testing.T, over transport) {
		const chunk, chunks = 256, 100
		slow := readerFunc(func(buffer []byte) (int, error) {
			time.Sleep(writeTimeout / 2)
			return copy(buffer, strings.Repeat("a", chunk)), nil
		})
		file := mcproc.File{MIMEType: "a/b", Body: io.LimitReader(slow, chunk*chunks)}
		wantReply(t, connect(t, over, giving(file)), allowedHost, http.StatusOK, strings.Repeat("a", chunk*chunks))
	})
}

func TestTimeoutEndsAStalledRead(t *testing.T) {
	type holder struct{ File mcproc.File }
	for name, output := range map[string]func(io.Reader) mcproc.Node{
		"reader": func(r io.Reader) mcproc.Node { return giving(r) },
		"file":   func(r io.Reader) mcproc.Node { return giving(mcproc.File{MIMEType: "a/b", Body: r}) },
		"inside": func(r io.Reader) mcproc.Node { return giving(holder{mcproc.File{Body: r}}) },
		"event": func(r io.Reader) mcproc.Node {
			return giving(iter.Seq2[io.Reader, error](func(yield func(io.Reader, error) bool) { yield(r, nil) }))
		},
	} {
		t.Run(name, func(t *testing.T) {
			overBoth(t, func(t *testing.T, over transport) {
				stalled := readerFunc(func([]byte) (int, error) {
					<-t.Context().Done()
					return 0, io.EOF
				})
				client := connect(t, over, output(stalled), mcproc.Use(intercept.Timeout(time.Second)))
				start := time.Now()
				wantReply(t, client, allowedHost, http.StatusRequestTimeout, "TIMEOUT")
				if took := time.Since(start); took != time.Second {
					t.Errorf("it took %v", took)
				}
			})
		})
	}
}

func TestTimeoutEndsACallWhoseClientStopsReading(t *testing.T) {
	endless := readerFunc(func(buffer []byte) (int, error) { return len(buffer), nil })
	for name, p := range map[string]mcproc.Node{"download": giving[io.Reader](endless), "stream": giving(ticking(1e9, 0))} {
		t.Run(name, func(t *testing.T) {
			overBoth(t, func(t *testing.T, over transport) {
				const limit, grace = 100 * time.Millisecond, time.Second
				ended := make(chan error, 1)
				watch := func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
					err := next(ctx, call)
					ended <- err
					return err
				}
				start := time.Now()
				open(t, connect(t, over, p, mcproc.Use(watch, intercept.Timeout(limit))), allowedHost)
				err := <-ended
				took := time.Since(start)
				if took > limit+grace || err == nil || !strings.Contains(err.Error(), "longer than") {
					t.Errorf("it ended after %v with %v", took, err)
				}
			})
		})
	}
}
