package stress

import (
	"context"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/intercept"
)

const (
	secret = "s3cr3t"
	bearer = "Bearer "
)

// The procedures that are tasks.
const (
	storedTask       = "task/stored"
	unrepeatableTask = "task/unrepeatable"
	memoryTask       = "task/brief"
)

type (
	userKey   struct{}
	workerKey struct{}
)

// authenticate takes a token to be the name of its user.
func authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user := strings.TrimPrefix(r.Header.Get("Authorization"), bearer)
		next.ServeHTTP(w, r.WithContext(signIn(r.Context(), user)))
	})
}

// signIn names the user for mcproc, and under the service's own key for its handlers.
func signIn(ctx context.Context, user string) context.Context {
	return context.WithValue(mcproc.WithUser(ctx, user), userKey{}, user)
}

func userIn(ctx context.Context) string { return ctx.Value(userKey{}).(string) }

// workerIn returns the replica that runs a stored task, and "" for any other call.
func workerIn(ctx context.Context) string {
	worker, _ := ctx.Value(workerKey{}).(string)
	return worker
}

// A backend is what the handlers of all replicas share. It outlives their restarts.
type backend struct {
	gates      sync.Map // from a nonce to its *gate
	openBodies atomic.Int64

	grpcServer *grpc.Server
	grpcConn   *grpc.ClientConn // to grpcServer, over loopback
}

func newBackend(t *testing.T) *backend {
	b := &backend{}
	b.serveGRPC(t)
	return b
}

// sign returns a call's signature, after its gate if it has one.
func (b *backend) sign(ctx context.Context, user, nonce string) (string, error) {
	if held, ok := b.gates.Load(nonce); ok {
		if err := held.(*gate).pass(ctx); err != nil {
			return "", err
		}
	}
	return signature(user, nonce), nil
}

type input struct {
	Nonce string `json:"nonce"`
}

func (b *backend) echo(ctx context.Context, in input) (string, error) {
	return b.sign(ctx, userIn(ctx), in.Nonce)
}

func endless(ctx context.Context, in input) (iter.Seq2[string, error], error) {
	return func(yield func(string, error) bool) {
		for yield(signature(userIn(ctx), in.Nonce), nil) {
			time.Sleep(20 * time.Millisecond)
		}
	}, nil
}

func (b *backend) file(ctx context.Context, in input) (mcproc.File, error) {
	b.openBodies.Add(1)
	content := strings.NewReader(strings.Repeat(".", 64<<10) + signature(userIn(ctx), in.Nonce))
	return mcproc.File{MIMEType: "text/plain", Body: countedBody{content, &b.openBodies}}, nil
}

type countedBody struct {
	io.Reader
	open *atomic.Int64
}

func (b countedBody) Close() error {
	b.open.Add(-1)
	return nil
}

func newRouter(b *backend) mcproc.Node {
	router := mcproc.Router{
		"echo":    mcproc.NewProcedure(b.echo),
		"panic":   mcproc.NewProcedure(func(context.Context, input) (string, error) { panic(secret) }),
		"endless": mcproc.NewProcedure(endless),
		"file":    mcproc.NewProcedure(b.file),
		"ledger":  b.ledgers(),
		"http":    b.importHTTP(),
		"grpc":    b.importGRPC(),
		"remote":  b.importRemoteGRPC(),
		"task": mcproc.Router{
			"stored":       mcproc.NewProcedure(b.echo, mcproc.Task{}, mcproc.Tool{Idempotent: new(true)}),
			"unrepeatable": mcproc.NewProcedure(b.echo, mcproc.Task{}),
			"brief":        mcproc.NewProcedure(b.echo, mcproc.Task{TTL: lifetime()}),
		},
	}
	quiet := slog.New(slog.DiscardHandler)
	// The timeout outlasts the test: only a client's leaving may end a call.
	return mcproc.Group(router, mcproc.LogTo(quiet), mcproc.Use(intercept.Log(quiet), intercept.Timeout(time.Hour)))
}
