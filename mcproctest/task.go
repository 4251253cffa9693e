package mcproctest

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/task"
)

// The SDK's client cannot follow a task. This file does so for [Call], in both ways.

// callToTheEnd calls a tool, and then polls for as long as the result says to.
func callToTheEnd(ctx context.Context, session *mcp.ClientSession, tool string, args any) (*mcp.CallToolResult, error) {
	params := &mcp.CallToolParams{Name: tool, Arguments: args}
	for {
		result, err := session.CallTool(ctx, params)
		if err != nil || result.Meta[task.PendingKey] == nil {
			return result, err
		}
		var pending task.Pending
		if err := recode(result.Meta[task.PendingKey], &pending); err != nil {
			return nil, err
		}
		if tool == pending.ResultTool {
			return result, nil // the test does its own polling
		}
		params = &mcp.CallToolParams{Name: pending.ResultTool, Arguments: map[string]string{"id": pending.ID}}
	}
}

// taskReport is a task as the extension shows it.
type taskReport struct {
	TaskID        string                                               `json:"taskId"`
	Status        task.Status                                          `json:"status"`
	InputRequests map[string]struct{ Params struct{ Message string } } `json:"inputRequests"`
	Result        json.RawMessage                                      `json:"result"`
	Error         *jsonrpc.Error                                       `json:"error"`
}

// taskFollower has a client speak the tasks extension, in the requests of [Call] alone.
type taskFollower struct {
	answer func(question string) (*mcp.ElicitResult, error)
}

func (f taskFollower) addTo(client *mcp.Client) error {
	client.AddSendingMiddleware(f.middleware)
	return errors.Join(
		mcp.AddSendingCustomMethod[*task.Params, *task.Ack](client, task.MethodGet),
		mcp.AddSendingCustomMethod[*task.Params, *task.Ack](client, task.MethodUpdate),
	)
}

func (f taskFollower) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		recorded, fromCall := ctx.Value(recordingKey{}).(*recording)
		if !fromCall || !mcp.HasParams(request) {
			return next(ctx, method, request)
		}
		if err := declareTasks(request.GetParams()); err != nil {
			return nil, err
		}
		result, err := next(ctx, method, request)
		if err != nil || method != "tools/call" {
			return result, err
		}
		if string(schemadoc.Parse(*recorded.newest.Load()).Get("resultType")) != `"`+task.HandleType+`"` {
			return result, nil
		}
		return f.follow(ctx, request.GetSession().(*mcp.ClientSession), recorded)
	}
}

// declareTasks adds the extension to a request's capabilities. A legacy one has none.
func declareTasks(params mcp.Params) error {
	meta := maps.Clone(params.GetMeta())
	if meta[mcp.MetaKeyClientCapabilities] == nil {
		return nil
	}
	var capabilities map[string]any
	if err := recode(meta[mcp.MetaKeyClientCapabilities], &capabilities); err != nil {
		return err
	}
	capabilities["extensions"] = map[string]any{task.Extension: struct{}{}}
	meta[mcp.MetaKeyClientCapabilities] = capabilities
	params.SetMeta(meta)
	return nil
}

// follow polls the task that was last recorded, and leaves its result as the last record.
func (f taskFollower) follow(ctx context.Context, session *mcp.ClientSession, recorded *recording) (mcp.Result, error) {
	send := func(method string, params task.Params) error {
		_, err := mcp.CallCustomMethod[*task.Params, *task.Ack](ctx, session, method, &params)
		return err
	}
	// A test has no reason to wait for as long as the server advises.
	const longestPause = 50 * time.Millisecond
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		var report taskReport
		if err := json.Unmarshal(*recorded.newest.Load(), &report); err != nil {
			return nil, err
		}
		switch report.Status {
		case task.Completed:
			recorded.newest.Store(&report.Result)
			result := new(mcp.CallToolResult)
			return result, json.Unmarshal(report.Result, result)
		case task.Failed:
			return nil, report.Error
		case task.Cancelled:
			return nil, mcproc.NewError(mcproc.CodeClientClosedRequest, "The task was cancelled")
		case task.InputRequired:
			responses, err := f.responsesTo(report)
			if err != nil {
				return nil, err
			}
			if err := send(task.MethodUpdate, task.Params{TaskID: report.TaskID, InputResponses: responses}); err != nil {
				return nil, err
			}
		}
		time.Sleep(pause)
		if err := send(task.MethodGet, task.Params{TaskID: report.TaskID}); err != nil {
			return nil, err
		}
	}
}

func (f taskFollower) responsesTo(report taskReport) (map[string]json.RawMessage, error) {
	responses := map[string]json.RawMessage{}
	for key, question := range report.InputRequests {
		response, err := f.answer(question.Params.Message)
		if err == nil {
			responses[key], err = json.Marshal(response)
		}
		if err != nil {
			return nil, err
		}
	}
	return responses, nil
}

// recode copies a value into another type, through JSON.
func recode(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}
