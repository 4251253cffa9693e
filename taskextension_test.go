package mcproc_test

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

const unknownID = "AAAAAAAAAAAAAAAAAAAAAAAAAA"

func TestExtensionShowsProgressAndThenTheResult(t *testing.T) {
	work := newHeld(t)
	client := newTaskClient(t, newRegistrar(mcproc.Router{"p": mcproc.NewProcedure(work.run, mcproc.Task{})}, nil))
	id := client.start("p", `{}`)
	working := client.await(id, "half way").Result
	wantEqual(t, working.Status, "working")
	wantEqual(t, working.TTLMs, (24 * time.Hour).Milliseconds())
	work.letGo()
	wantEqual(t, client.outcome(id), "done")

	wantEqual(t, client.cancel(id).Result.ResultType, "complete")
	wantEqual(t, client.outcome(id), "done")
}

func TestExtensionCancelsAHandler(t *testing.T) {
	work := newHeld(t)
	client := newTaskClient(t, newRegistrar(mcproc.Router{"p": mcproc.NewProcedure(work.run, mcproc.Task{})}, nil))
	id := client.start("p", `{}`)
	<-work.started
	client.cancel(id)
	work.wantCancelled(t)
	wantEqual(t, client.get(id).Result.Status, "cancelled")
}

func TestExtensionTakesAnswers(t *testing.T) {
	client := newTaskClient(t, newRegistrar(mcproc.Router{"p": mcproc.NewProcedure(askColour, mcproc.Task{})}, nil))
	for response, want := range map[string]string{
		`{"action":"accept","content":{"colour":"red"}}`: "red",
		`{"action":"accept"}`:                            "colour: is required",
		`{"action":"decline"}`:                           "FORBIDDEN",
	} {
		id := client.start("p", `{}`)
		wantContains(t, string(client.await(id, "input_required").Result.InputRequests["colour"]), "elicitation/create", "Which colour?")

		wantEqual(t, client.update(id, `{"other":7}`).Result.ResultType, "complete")
		wantEqual(t, client.update(id, `{"colour":7}`).Error.Code, jsonrpc.CodeInvalidParams)
		wantEqual(t, client.get(id).Result.Status, "input_required")

		client.update(id, `{"colour":`+response+`}`)
		wantContains(t, client.outcome(id), want)
	}
}

func TestAnothersTaskIsLikeNone(t *testing.T) {
	work := newHeld(t)
	client := newTaskClient(t, newRegistrar(mcproc.Router{"p": mcproc.NewProcedure(work.run, mcproc.Task{})}, nil))
	id := client.as("ann").start("p", `{}`)
	for _, other := range []taskClient{client, client.as("bob")} {
		wantEqual(t, other.get(id).Error.Code, jsonrpc.CodeInvalidParams)
		wantEqual(t, other.get(id).body, other.get(unknownID).body)
		wantEqual(t, other.cancel(id).body, other.cancel(unknownID).body)
		wantEqual(t, other.update(id, `{}`).body, other.update(unknownID, `{}`).body)
		for _, tool := range []string{"task_result", "task_cancel"} {
			wantEqual(t, other.call(tool, `{"id":"`+id+`"}`).body, other.call(tool, `{"id":"`+unknownID+`"}`).body)
		}
	}
	wantEqual(t, client.as("ann").get(id).Result.Status, "working")
}

func TestEachRequestForATaskPassesTheGuards(t *testing.T) {
	root := mcproc.Router{"p": returning(secret, mcproc.Task{}, adminsOnly, mcproc.RequireScopes("read"))}
	banned := func(ctx context.Context, _ mcp.Request) (context.Context, error) {
		if userOf(ctx) == "banned" {
			return nil, errors.New(secret)
		}
		return ctx, nil
	}
	admin := newTaskClient(t, newRegistrar(root, &mcproc.RegistrarOptions{Logger: quiet, Context: banned})).as("admin", "read")
	id := admin.start("p", `{}`)
	wantEqual(t, admin.outcome(id), secret)

	now := func(role string) taskClient {
		changed := admin
		changed.ctx = context.WithValue(admin.ctx, userKey{}, role)
		return changed
	}
	for want, client := range map[string]taskClient{
		"Missing scopes: read":  admin.as("admin"),
		"no such task":          now("demoted"),
		"INTERNAL_SERVER_ERROR": now("banned"),
	} {
		wantContains(t, client.get(id).body, want)
		wantEqual(t, strings.Contains(client.get(id).body+client.call("task_result", `{"id":"`+id+`"}`).body, secret), false)
	}
}

func TestExtensionVetsItsRequests(t *testing.T) {
	client := newTaskClient(t, newRegistrar(mcproc.Router{"p": returning("done", mcproc.Task{})}, nil))
	id := client.start("p", `{}`)

	undeclared := client
	undeclared.capabilities = `{"extensions":{"io.modelcontextprotocol/tasks":false}}`
	wantEqual(t, undeclared.get(id).Error.Code, mcp.CodeMissingRequiredClientCapabilities)
	wantContains(t, undeclared.call("p", `{}`).body, `"text":"done"`)

	misrouted := client
	misrouted.name = unknownID
	wantEqual(t, misrouted.get(id).Error.Code, mcp.CodeHeaderMismatch)
	wantEqual(t, misrouted.get(id).http.Code, http.StatusBadRequest)
	misrouted.name = "=?base64?" + base64.StdEncoding.EncodeToString([]byte(id)) + "?="
	wantEqual(t, misrouted.get(id).Result.TaskID, id)

	wantContains(t, client.send("tasks/get", map[string]any{}).body, "taskId is required")
	wantContains(t, client.send("tasks/update", map[string]any{"taskId": id}).body, "inputResponses is required")
	wantEqual(t, client.send("tasks/get", map[string]any{"taskId": 7}).Error.Code, jsonrpc.CodeInvalidParams)
}

func TestExtensionIsAdvertisedOnlyWithATask(t *testing.T) {
	discover := func(opts ...mcproc.Option) string {
		client := newTaskClient(t, newRegistrar(mcproc.Router{"p": returning("", opts...)}, nil))
		return client.send("server/discover", map[string]any{}).body
	}
	wantContains(t, discover(mcproc.Task{}), `"extensions":{"io.modelcontextprotocol/tasks":{}}`)
	wantEqual(t, strings.Contains(discover(), "tasks"), false)
}

func TestRegistrarsOnOneServerEachServeTheirTasks(t *testing.T) {
	first := newRegistrar(mcproc.Router{"a": returning("first", mcproc.Task{})}, nil)
	second := newRegistrar(mcproc.Router{"b": returning("second", mcproc.Task{}, adminsOnly)}, nil)
	build := func(ctx context.Context) (*mcp.Server, error) {
		server := newServer(nil)
		return server, errors.Join(first.Register(server, ctx), second.Register(server, ctx))
	}
	shared, err := build(context.Background())
	must(t, err)
	for _, handler := range []http.Handler{
		mcproc.NewHandler(shared, nil),
		mcproc.NewPerRequestHandler(func(r *http.Request) (*mcp.Server, error) { return build(r.Context()) }, nil),
	} {
		admin := taskClient{t: t, handler: handler}.as("admin")
		for tool, want := range map[string]string{"a": "first", "b": "second"} {
			id := admin.start(tool, `{}`)
			wantEqual(t, admin.outcome(id), want)
			wantContains(t, admin.call("task_result", `{"id":"`+id+`"}`).body, `"text":"`+want)
		}
		// The server has the task tools of the second, whose own tool is hidden from ann.
		ann := admin.as("ann")
		wantContains(t, ann.send("tools/list", map[string]any{}).body, "task_result")
		wantContains(t, ann.call("task_result", `{"id":"`+ann.start("a", `{}`)+`"}`).body, `"text":"first`)
	}
}

func TestServerInUseFallsBackForEveryClient(t *testing.T) {
	var log logs
	server := newServer(nil)
	session := dial(t, legacy, server, nil)
	register(t, server, mcproc.Router{"p": returning("done", mcproc.Task{})}, &mcproc.RegistrarOptions{Logger: log.logger()})
	wantContains(t, log.String(), "already in use")

	got, err := mcproctest.Call[string](t, session, "p", nil)
	must(t, err)
	wantEqual(t, got, "done")
	client := taskClient{t: t, handler: mcproc.NewHandler(server, nil), ctx: t.Context()}
	wantContains(t, client.call("p", `{}`).body, `"text":"done"`)
}

func TestOneRegistrarsRefusalDoesNotBlockAnothersTasks(t *testing.T) {
	open := newRegistrar(mcproc.Router{"open": returning("ran", mcproc.Task{})}, nil)
	closed := newRegistrar(mcproc.Router{"closed": returning("", mcproc.Task{})}, &mcproc.RegistrarOptions{
		Logger: quiet,
		Context: func(context.Context, mcp.Request) (context.Context, error) {
			return nil, mcproc.NewError(mcproc.CodeForbidden, "Admins only")
		},
	})
	for _, order := range [][]*mcproc.Registrar{{open, closed}, {closed, open}} {
		server := newServer(nil)
		for _, registrar := range order {
			must(t, registrar.Register(server, t.Context()))
		}
		client := taskClient{t: t, handler: mcproc.NewHandler(server, nil)}.as("bob")
		id := client.start("open", `{}`)
		wantEqual(t, client.outcome(id), "ran")
		wantContains(t, client.call("task_result", `{"id":"`+id+`"}`).body, `"text":"ran`)
		wantContains(t, client.get("unknown").body, "Admins only")
		wantContains(t, client.call("task_result", `{"id":"unknown"}`).body, "Admins only")
	}
}
