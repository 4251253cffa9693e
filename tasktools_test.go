package mcproc_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

// inBothErasUntimed runs a test on a clock that skips every wait.
func inBothErasUntimed(t *testing.T, test func(t *testing.T, era string)) {
	t.Helper()
	inBothEras(t, func(t *testing.T, era string) {
		synctest.Test(t, func(t *testing.T) { test(t, era) })
	})
}

func TestPollingWaitsAndSaysHowToGoOn(t *testing.T) {
	inBothErasUntimed(t, func(t *testing.T, era string) {
		work := newHeld(t)
		session := only(t, era, mcproc.NewProcedure(work.run, mcproc.Task{}))
		wantEqual(t, toolNames(t, session), "p task_cancel task_result")
		wantEqual(t, tools(t, session)[0].OutputSchema, nil)

		start := time.Now()
		first := call(t, session, "p", "")
		wantContains(t, text(first), "Do not repeat it", "task_cancel", "Progress: half way")
		poll := pendingArguments(t, first)
		wantEqual(t, pendingArguments(t, call(t, session, "task_result", poll)), poll)
		wantEqual(t, time.Since(start), 50*time.Second)

		time.AfterFunc(time.Second, work.letGo)
		wantEqual(t, text(call(t, session, "task_result", poll)), "done")
		wantEqual(t, time.Since(start), 51*time.Second)

		retyped := strings.Replace(strings.ToLower(poll), `:"`, `:" `, 1)
		wantEqual(t, text(call(t, session, "task_result", retyped)), "done")
		wantContains(t, text(call(t, session, "task_cancel", poll)), "already ended")
		wantContains(t, outcome(call(t, session, "task_result", `{"taskId":"x"}`)), "id: is required")
	})
}

func TestPollingCancels(t *testing.T) {
	inBothErasUntimed(t, func(t *testing.T, era string) {
		work := newHeld(t)
		session := only(t, era, mcproc.NewProcedure(work.run, mcproc.Task{}))
		poll := pendingArguments(t, call(t, session, "p", ""))

		// To give up on a poll is not to give up on the task.
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := session.CallTool(impatient, &mcp.CallToolParams{Name: "task_result", Arguments: json.RawMessage(poll)})
		wantContains(t, err, "deadline")
		synctest.Wait()
		wantEqual(t, len(work.ended), 0)

		wantContains(t, text(call(t, session, "task_cancel", poll)), "is cancelled")
		work.wantCancelled(t)
		wantEqual(t, outcome(call(t, session, "task_result", poll)), "CLIENT_CLOSED_REQUEST")
	})
}

func TestTaskEndsIfItsClientLeavesWithoutTheID(t *testing.T) {
	inBothErasUntimed(t, func(t *testing.T, era string) {
		work := newHeld(t)
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := only(t, era, mcproc.NewProcedure(work.run, mcproc.Task{})).CallTool(impatient, &mcp.CallToolParams{Name: "p"})
		wantContains(t, err, "deadline")
		work.wantCancelled(t)
	})
}

func TestPollingPassesProgressOn(t *testing.T) {
	inBothErasUntimed(t, func(t *testing.T, era string) {
		heard := make(chan string, 10)
		server := register(t, newServer(nil), mcproc.Router{"p": mcproc.NewProcedure(newHeld(t).run, mcproc.Task{})}, nil)
		session := dial(t, era, server, &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { heard <- r.Params.Message },
		})
		_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "p", Meta: mcp.Meta{"progressToken": "t"}})
		must(t, err)
		wantEqual(t, <-heard, "half way")
	})
}

func TestTaskResultAsks(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		registrar := newRegistrar(mcproc.Router{"p": mcproc.NewProcedure(askColour, mcproc.Task{})}, nil)
		answers := map[string]any{"Which colour?": paint{"red"}}
		session := mcproctest.Connect(t, registrar, &mcproctest.Options{ProtocolVersion: era, Answers: answers})
		first := call(t, session, "p", "")
		wantContains(t, text(first), "has a question")
		poll := pendingArguments(t, first)

		// A client with no forms is refused, and the question stays open.
		formless := mcproctest.Connect(t, registrar, &mcproctest.Options{ProtocolVersion: era})
		_, err := mcproctest.Call[string](t, formless, "task_result", json.RawMessage(poll))
		wantContains(t, err, "PRECONDITION_FAILED")

		wantEqual(t, text(call(t, session, "task_result", poll)), "red")
	})
}

func TestTaskToolsAreAsVisibleAsAToolThatPolls(t *testing.T) {
	root := mcproc.Router{"open": returning(""), "p": returning("", mcproc.Task{}, adminsOnly)}
	registrar := withTasks(root, mcproc.TaskOptions{Prefix: "x_"})
	admin := mcproctest.Connect(t, registrar, &mcproctest.Options{Context: as("admin")})
	wantEqual(t, toolNames(t, admin), "open p x_task_cancel x_task_result")

	other := mcproctest.Connect(t, registrar, nil)
	wantEqual(t, toolNames(t, other), "open")
	_, err := other.CallTool(t.Context(), &mcp.CallToolParams{Name: "x_task_result"})
	wantEqual(t, wireError(t, err).Message, `unknown tool "x_task_result"`)
}

func TestPollingRoundsNoNumberInMeta(t *testing.T) {
	meta := func() mcp.Meta { return mcp.Meta{"id": int64(1<<62 + 1)} }
	result := &mcp.CallToolResult{Meta: meta(), Content: []mcp.Content{
		&mcp.TextContent{Text: "x", Meta: meta()},
		&mcp.EmbeddedResource{Meta: meta(), Resource: &mcp.ResourceContents{URI: "a:b", Text: "x", Meta: meta()}},
	}}
	client := newTaskClient(t, newRegistrar(mcproc.Router{"p": returning(result, mcproc.Task{})}, nil))
	client.capabilities = "{}"
	wantEqual(t, strings.Count(client.call("p", `{}`).body, `"id":4611686018427387905`), 4)
}
