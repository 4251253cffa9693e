package mcproc

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/mcphttp"
	"github.com/mcproc/mcproc/internal/sdk"
	"github.com/mcproc/mcproc/internal/task"
)

// This file serves tasks to the clients that declare the protocol's extension.

const tasksCapability = `{"extensions":{"` + task.Extension + `":{}}}`

func needsTasks() *Error {
	return NewError(CodePreconditionFailed, "This call needs a client that declares the extension "+task.Extension)
}

func declaresTasks(request mcp.Request) bool {
	if !isModern(request) {
		return false
	}
	// Not the session's capabilities: the extension is declared for each request.
	capabilities, _ := metaOf(request)[mcp.MetaKeyClientCapabilities].(map[string]any)
	extensions, _ := capabilities["extensions"].(map[string]any)
	_, declared := extensions[task.Extension].(map[string]any)
	return declared
}

// offerTasks has the server take the extension's methods, and reports whether it does.
func (reg *registration) offerTasks(ctx context.Context) bool {
	if reg.catalog.tasks == nil {
		return false
	}
	methods := []string{task.MethodGet, task.MethodUpdate, task.MethodCancel}
	if preview := previewIn(ctx); preview != nil && preview.Method != "" && !slices.Contains(methods, preview.Method) {
		return true // the server is for one request, which has no use for them
	}
	if sdk.AddMethods[task.Params](reg.server, unknownTask, methods...) {
		return true
	}
	cmp.Or(reg.opts.Logger, slog.Default()).WarnContext(ctx,
		"mcproc: the server is already in use, so it cannot take the methods of the tasks extension, "+
			"and every client gets Task.Fallback; register a router with a Task before you serve")
	return false
}

const unknownTaskMessage = "There is no such task, or it has expired"

// unknownTask is the reply for an id that no registrar on the server knows.
func unknownTask() error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: unknownTaskMessage}
}

func isUnknownTask(err error) bool {
	failure, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && failure.Message == unknownTaskMessage
}

// advertiseTasks adds the extension to the result of server/discover.
func (reg *registration) advertiseTasks(result mcp.Result) {
	if _, isDiscovery := result.(*mcp.DiscoverResult); !isDiscovery || !reg.offersTasks {
		return
	}
	if capabilities := ownCapabilities(result); capabilities != nil {
		capabilities.Extensions = maps.Clone(capabilities.Extensions)
		capabilities.AddExtension(task.Extension, nil)
	}
}

// withHandle returns the handle of a call that became a task, and else its result.
func withHandle(ctx context.Context, request mcp.Request, result mcp.Result) mcp.Result {
	if shared := taskRequestIn(ctx, request); shared != nil && shared.handle != nil {
		return shared.handle
	}
	return result
}

// serveTask answers tasks/get, tasks/update and tasks/cancel.
func (reg *registration) serveTask(ctx context.Context, method string, request *mcp.ServerRequest[*task.Params]) (mcp.Result, error) {
	desk := reg.catalog.tasks
	if desk == nil {
		return reg.next(ctx, method, request)
	}
	if err := reg.vetTaskRequest(ctx, method, request); err != nil {
		return nil, err
	}
	caller, err := reg.callerContext(ctx, request, nil)
	if err != nil {
		return reg.refuseUnlessAnothers(ctx, method, request, err)
	}
	result, err := desk.serve(caller, method, request.Params)
	if errors.Is(err, task.ErrUnknown) {
		return reg.next(ctx, method, request)
	}
	if err != nil {
		return nil, reg.protocolError(noEndpoint(reg.opts.Logger), desk.explain(ctx, err))
	}
	return result, nil
}

// refuseUnlessAnothers answers a caller whom this registrar refuses. The task may be that
// of another registrar on the server, which has its own say.
func (reg *registration) refuseUnlessAnothers(ctx context.Context, method string, request mcp.Request, refusal error) (mcp.Result, error) {
	result, err := reg.next(ctx, method, request)
	if isUnknownTask(err) {
		return nil, reg.listError(ctx, refusal)
	}
	return result, err
}

func (reg *registration) vetTaskRequest(ctx context.Context, method string, request *mcp.ServerRequest[*task.Params]) error {
	if !isModern(request) {
		return &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Tasks need protocol revision " + modernRevision}
	}
	if request.Extra != nil && !mcphttp.NameMatches(request.Extra.Header, request.Params.TaskID) {
		if reply := mcphttp.Of(ctx, request); reply != nil {
			reply.Refuse(http.StatusBadRequest, nil)
		}
		return &jsonrpc.Error{Code: mcp.CodeHeaderMismatch, Message: "The header Mcp-Name must be the taskId"}
	}
	if !declaresTasks(request) {
		return reg.missingCapability(noEndpoint(reg.opts.Logger), lack{tasksCapability, needsTasks()})
	}
	if request.Params.TaskID == "" {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "taskId is required"}
	}
	if method == task.MethodUpdate && request.Params.InputResponses == nil {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "inputResponses is required"}
	}
	return nil
}

func (d *taskDesk) serve(caller context.Context, method string, params *task.Params) (mcp.Result, error) {
	found, err := d.find(caller, params.TaskID)
	if err != nil {
		return nil, err
	}
	switch method {
	case task.MethodGet:
		return found.Report(), nil
	case task.MethodUpdate:
		_, err = d.answer(caller, found, params.InputResponses)
	case task.MethodCancel:
		_, err = d.store.Change(caller, found, (*task.Task).Cancel)
	}
	return task.NewAck(), err
}
