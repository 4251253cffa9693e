package tasks

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/acceptance/caller"
)

// A manner is how a client follows a task.
type manner string

const (
	byExtension manner = "extension"
	byTools     manner = "tools" // task_result and task_cancel
)

const (
	secretHeader = "secret-of-the-gateway"
	userAnswer   = "looks fine"
)

// A client is the SDK's, connected to one replica.
type client struct {
	t       *testing.T
	manner  manner
	session *mcp.ClientSession
}

func (r *replica) connect(how manner, user string) *client {
	t := r.t
	t.Helper()
	opts := &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return acceptance(), nil
	}}
	if how == byExtension {
		opts.Capabilities = &mcp.ClientCapabilities{}
		opts.Capabilities.AddExtension("io.modelcontextprotocol/tasks", nil)
	}
	sdk := mcp.NewClient(&mcp.Implementation{Name: "acceptance", Version: "1"}, opts)
	for _, method := range []string{"tasks/get", "tasks/update", "tasks/cancel"} {
		must(t, mcp.AddSendingCustomMethod[*taskParams, *taskReport](sdk, method))
	}

	transport := taskTransport{caller.Authorization("Bearer " + tokenPrefix + user)}
	session, err := sdk.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: r.url, HTTPClient: &http.Client{Transport: transport}}, nil)
	must(t, err)
	t.Cleanup(func() { session.Close() })
	return &client{t: t, manner: how, session: session}
}

func acceptance() *mcp.ElicitResult {
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"note": userAnswer}}
}

// taskTransport does the two things for the extension that the SDK's client does not.
type taskTransport struct{ next http.RoundTripper }

type (
	nameKey  struct{} // a string, for the header Mcp-Name
	replyKey struct{} // a *[]byte, which gets the reply as it was sent
)

func (transport taskTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("X-Gateway-Key", secretHeader)
	if name, ok := r.Context().Value(nameKey{}).(string); ok {
		r.Header.Set("Mcp-Name", name)
	}
	response, err := transport.next.RoundTrip(r)
	reply, wanted := r.Context().Value(replyKey{}).(*[]byte)
	if err != nil || !wanted {
		return response, err
	}
	defer response.Body.Close()
	*reply, err = io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(*reply))
	return response, err
}

type taskParams struct {
	mcp.ParamsBase
	TaskID         string                       `json:"taskId"`
	InputResponses map[string]*mcp.ElicitResult `json:"inputResponses,omitempty"`
}

type taskReport struct {
	mcp.ResultBase
	Status        string              `json:"status"`
	StatusMessage string              `json:"statusMessage"`
	InputRequests map[string]any      `json:"inputRequests"`
	Result        *mcp.CallToolResult `json:"result"`
}

func (c *client) send(method string, params taskParams) (*taskReport, error) {
	ctx := context.WithValue(c.t.Context(), nameKey{}, params.TaskID)
	return mcp.CallCustomMethod[*taskParams, *taskReport](ctx, c.session, method, &params)
}

func (c *client) callTaskTool(tool, id string) (*mcp.CallToolResult, error) {
	return c.session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: map[string]any{"id": id}})
}

var handlePattern = regexp.MustCompile(`"(?:taskId|mcproc/task":\{"id)":"(\w+)"`)

// tryStart calls a tool. It returns the id of a task if the reply has one in any form.
func (c *client) tryStart(tool, key string) (id string, err error) {
	var reply []byte
	ctx := context.WithValue(c.t.Context(), replyKey{}, &reply)
	_, err = c.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: order{Key: key}})
	match := handlePattern.FindSubmatch(reply)
	if match == nil {
		return "", errors.Join(err, fmt.Errorf("no task in the reply %s", reply))
	}
	if isHandle := bytes.Contains(reply, []byte(`"resultType":"task"`)); isHandle != (c.manner == byExtension) {
		return "", fmt.Errorf("a client that follows tasks by %s got %s", c.manner, reply)
	}
	return string(match[1]), err
}

func (c *client) start(tool, key string) (id string) {
	c.t.Helper()
	id, err := c.tryStart(tool, key)
	must(c.t, err)
	return id
}

// poll looks at a task once, and answers its question if it has one. The text is the
// result or the progress. A task that has failed or was cancelled gives an error.
func (c *client) poll(id string) (text string, finished bool, err error) {
	if c.manner == byTools {
		result, err := c.callTaskTool("task_result", id)
		if err != nil {
			return "", true, err
		}
		text, err = textOf(result)
		return text, result.Meta["mcproc/task"] == nil, err
	}

	task, err := c.send("tasks/get", taskParams{TaskID: id})
	if err != nil {
		return "", true, err
	}
	switch task.Status {
	case "working":
		return task.StatusMessage, false, nil
	case "input_required":
		responses := map[string]*mcp.ElicitResult{}
		for key := range task.InputRequests {
			responses[key] = acceptance()
		}
		_, err = c.send("tasks/update", taskParams{TaskID: id, InputResponses: responses})
		return "", err != nil, err
	case "completed":
		text, err = textOf(task.Result)
		return text, true, err
	}
	return "", true, fmt.Errorf("%s: %s", task.Status, task.StatusMessage)
}

func textOf(result *mcp.CallToolResult) (string, error) {
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "", errors.New(text)
	}
	return text, nil
}

// follow polls a task to its end.
func (c *client) follow(id string) (text string, err error) {
	c.t.Helper()
	await(c.t, "a task to finish", func() (finished bool) {
		text, finished, err = c.poll(id)
		return finished
	})
	return text, err
}

func (c *client) receipt(id string) (got receipt) {
	c.t.Helper()
	text, err := c.follow(id)
	must(c.t, err)
	must(c.t, json.Unmarshal([]byte(text), &got))
	return got
}

func (c *client) wantReceipt(id string, want receipt) {
	c.t.Helper()
	if got := c.receipt(id); got != want {
		c.t.Errorf("got %+v, want %+v", got, want)
	}
}

func (c *client) wantFailure(id, says string) {
	c.t.Helper()
	if text, err := c.follow(id); err == nil || !strings.Contains(err.Error(), says) {
		c.t.Errorf("got %q and the error %v, want an error that says %q", text, err, says)
	}
}

func (c *client) cancel(id string) {
	c.t.Helper()
	if c.manner == byExtension {
		_, err := c.send("tasks/cancel", taskParams{TaskID: id})
		must(c.t, err)
		return
	}
	result, err := c.callTaskTool("task_cancel", id)
	must(c.t, err)
	_, err = textOf(result)
	must(c.t, err)
}
