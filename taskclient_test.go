package mcproc_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

// taskClient speaks the tasks extension to an HTTP handler, which the SDK's client cannot.
type taskClient struct {
	t       *testing.T
	handler http.Handler
	ctx     context.Context // of each request, as middleware would leave it
	// capabilities replaces the default, which is the extension and forms.
	capabilities string
	name         string // replaces the true Mcp-Name
}

func newTaskClient(t *testing.T, registrar *mcproc.Registrar) taskClient {
	t.Helper()
	server := newServer(nil)
	must(t, registrar.Register(server, context.Background()))
	return taskClient{t: t, handler: mcproc.NewHandler(server, nil), ctx: context.Background()}
}

func (c taskClient) as(user string, scopes ...string) taskClient {
	c.ctx = mcproc.WithScopes(mcproc.WithUser(as(user), user), scopes...)
	return c
}

// taskReply is a reply to any of the methods.
type taskReply struct {
	Result struct {
		ResultType, TaskID, Status, StatusMessage string
		TTLMs                                     int64
		InputRequests                             map[string]json.RawMessage
		Result                                    *mcp.CallToolResult
		Error                                     *jsonrpc.Error
	}
	Error *jsonrpc.Error

	body string
	http *httptest.ResponseRecorder
}

func (c taskClient) send(method string, params map[string]any) taskReply {
	c.t.Helper()
	const both = `{"elicitation":{"form":{}},"extensions":{"io.modelcontextprotocol/tasks":{}}}`
	params["_meta"] = map[string]any{
		mcp.MetaKeyProtocolVersion:    modern,
		mcp.MetaKeyClientCapabilities: json.RawMessage(cmp.Or(c.capabilities, both)),
	}
	body := encode(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	request := httptest.NewRequestWithContext(c.ctx, http.MethodPost, "/", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Mcp-Protocol-Version", modern)
	request.Header.Set("Mcp-Method", method)
	if name, ok := cmp.Or(params["name"], params["taskId"]).(string); ok {
		request.Header.Set("Mcp-Name", cmp.Or(c.name, name))
	}
	reply := taskReply{http: httptest.NewRecorder()}
	c.handler.ServeHTTP(reply.http, request)
	reply.body = reply.http.Body.String()
	if err := json.Unmarshal([]byte(reply.body), &reply); err != nil {
		c.t.Fatalf("%s: %v in %s", method, err, reply.body)
	}
	return reply
}

func (c taskClient) call(tool, arguments string) taskReply {
	c.t.Helper()
	return c.send("tools/call", map[string]any{"name": tool, "arguments": json.RawMessage(arguments)})
}

// start returns the id of a new task.
func (c taskClient) start(tool, arguments string) string {
	c.t.Helper()
	reply := c.call(tool, arguments)
	if reply.Result.ResultType != "task" {
		c.t.Fatalf("want a task, got %s", reply.body)
	}
	return reply.Result.TaskID
}

func (c taskClient) get(id string) taskReply {
	c.t.Helper()
	return c.send("tasks/get", map[string]any{"taskId": id})
}

func (c taskClient) cancel(id string) taskReply {
	c.t.Helper()
	return c.send("tasks/cancel", map[string]any{"taskId": id})
}

func (c taskClient) update(id, responses string) taskReply {
	c.t.Helper()
	return c.send("tasks/update", map[string]any{"taskId": id, "inputResponses": json.RawMessage(responses)})
}

// await polls until the reply has a part.
func (c taskClient) await(id, part string) taskReply {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		reply := c.get(id)
		if strings.Contains(reply.body, part) {
			return reply
		}
		isOver := reply.Result.Status != "working" && reply.Result.Status != "input_required"
		if isOver || time.Now().After(deadline) {
			c.t.Fatalf("want %s, got %s", part, reply.body)
		}
	}
}

// outcome waits for the end of a task, and returns its text or its error's code.
func (c taskClient) outcome(id string) string {
	c.t.Helper()
	return outcome(c.await(id, `"status":"completed"`).Result.Result)
}

// held is a handler that runs until it is let go.
type held struct {
	started, release chan struct{}
	ended            chan error // gets its context's error
}

func newHeld(t *testing.T) *held {
	h := &held{started: make(chan struct{}, 100), release: make(chan struct{}), ended: make(chan error, 100)}
	t.Cleanup(h.letGo)
	return h
}

func (h *held) letGo() {
	select {
	case <-h.release:
	default:
		close(h.release)
	}
}

func (h *held) run(ctx context.Context, _ none) (string, error) {
	mcproc.Progress(ctx, 1, 2, "half way")
	h.started <- struct{}{}
	select {
	case <-h.release:
	case <-ctx.Done():
	}
	h.ended <- ctx.Err()
	return "done", ctx.Err()
}

func (h *held) wantCancelled(t *testing.T) {
	t.Helper()
	if err := <-h.ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the handler's context ended with %v", err)
	}
}

var pendingID = regexp.MustCompile(`task_result with (\{"id":"\w+"\})`)

// pendingArguments returns the arguments that a result tells a model to poll with.
func pendingArguments(t *testing.T, result *mcp.CallToolResult) string {
	t.Helper()
	match := pendingID.FindStringSubmatch(text(result))
	if match == nil || result.IsError {
		t.Fatalf("want a pending task, got %s", encode(result))
	}
	return match[1]
}

func withTasks(root mcproc.Node, tasks mcproc.TaskOptions) *mcproc.Registrar {
	return newRegistrar(root, &mcproc.RegistrarOptions{Logger: quiet, Tasks: &tasks})
}

type paint struct {
	Colour string `json:"colour"`
}

func askColour(ctx context.Context, _ none) (string, error) {
	answer, err := mcproc.Ask[paint](ctx, "colour", "Which colour?")
	return answer.Colour, err
}
