package routercheck

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

// chi gives a request's route to a later request, so a task that kept it would read another tenant's.
func TestTaskInMemoryDoesNotKeepChisRoute(t *testing.T) {
	seen := make(chan string, 1)
	readRoute := func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		if call.Kind == mcproc.KindTask {
			seen <- chi.URLParamFromCtx(ctx, "tenant") + chi.URLParam(call.HTTPRequest, "tenant")
		}
		return next(ctx, call)
	}
	work := func(context.Context, struct{}) (string, error) { return "", nil }
	registrar := mcproc.NewRegistrar(
		mcproc.Router{"work": mcproc.NewProcedure(work, mcproc.Task{}, mcproc.Meta{Summary: "Work"}, mcproc.Use(readRoute))},
		&mcproc.RegistrarOptions{Tasks: &mcproc.TaskOptions{Wait: time.Minute}})
	server := mcp.NewServer(&mcp.Implementation{Name: "server"}, nil)
	if err := registrar.Register(server, context.Background()); err != nil {
		t.Fatal(err)
	}
	router := chi.NewRouter()
	router.Handle("/{tenant}/mcp", mcproc.NewHandler(server, nil))
	service := httptest.NewServer(router)
	defer service.Close()

	transport := &mcp.StreamableClientTransport{Endpoint: service.URL + "/acme/mcp"}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "work"}); err != nil {
		t.Fatal(err)
	}
	if tenant := <-seen; tenant != "" {
		t.Errorf("the task can read the route: %q", tenant)
	}
}
