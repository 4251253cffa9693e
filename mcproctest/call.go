package mcproctest

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

// Call calls a tool with args, which is anything that encodes to a JSON object,
// or nil. It fails the test if the result does not fit the tool's advertised
// schema, or cannot be decoded.
//
// Out is the output as it is on the wire, in either era: a type under
// [mcproc.Convert] is its Wire type here. It may also be [mcproc.File], for the
// first file in the result, or *mcp.CallToolResult for all of it.
//
// A call that becomes a task is followed to its end: by the tasks extension on a
// modern session from [Connect], and else by polling.
//
// A tool's failure is an [*mcproc.Error] whose Data is JSON, which
// [mcproc.ErrorType.Match] accepts. A protocol error, such as that for an unknown
// tool, is returned as the SDK gives it.
func Call[Out any](t testing.TB, session *mcp.ClientSession, tool string, args any) (Out, error) {
	t.Helper()
	var out Out
	// Not t.Context, which has ended by the time that cleanups run.
	ctx, recorded := record(context.Background())
	result, err := callToTheEnd(ctx, session, tool, args)
	if err != nil {
		return out, callError(err)
	}
	if result.IsError {
		return out, toolError(firstText(result))
	}
	structured, err := structuredContent(session, tool, result, recorded)
	if err == nil {
		err = decode(result, structured, &out)
	}
	if err != nil {
		t.Fatalf("mcproctest: tool %s: %v", tool, err)
	}
	return out, nil
}

func firstText(result *mcp.CallToolResult) string {
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			return text.Text
		}
	}
	return ""
}

// callError gives a client that lacks a capability the same error in both eras. The
// protocol has an error of its own for that, with the tool's as its data.
func callError(err error) error {
	wire, _ := errors.AsType[*jsonrpc.Error](err)
	if wire == nil || wire.Code != mcp.CodeMissingRequiredClientCapabilities {
		return err
	}
	if failure := toolError(string(wire.Data)); failure.Code == mcproc.CodePreconditionFailed {
		return failure
	}
	return err
}

// toolError reads the error JSON in the text of a failed result.
func toolError(text string) *mcproc.Error {
	var wire struct {
		mcproc.Error
		Data json.RawMessage `json:"data"`
	}
	if err := json.Unmarshal([]byte(text), &wire); err != nil || wire.Code == "" {
		return mcproc.NewError(mcproc.CodeInternal, text) // a raw result, or another library's tool
	}
	if wire.Data != nil {
		wire.Error.Data = wire.Data
		// As the cause too, so that a failing test prints the issues of bad input.
		wire.Err = errors.New(string(wire.Data))
	}
	return &wire.Error
}

// decode sets what out points to. structured is nil if the result has no such content.
func decode(result *mcp.CallToolResult, structured json.RawMessage, out any) (err error) {
	switch out := out.(type) {
	case **mcp.CallToolResult:
		*out = result
		return nil
	case *mcproc.File:
		*out, err = firstFile(result)
		return err
	}
	if structured != nil {
		return json.Unmarshal(structured, out)
	}
	// With Tool.Structured off, the text is all there is: a string as itself, or else JSON.
	text := firstText(result)
	if target := reflect.ValueOf(out).Elem(); target.Kind() == reflect.String {
		target.SetString(text)
		return nil
	}
	if json.Valid([]byte(text)) && reflect.TypeOf(out).Elem() != reflect.TypeFor[struct{}]() {
		return json.Unmarshal([]byte(text), out)
	}
	if len(result.Content) == 0 || canStayZero(reflect.TypeOf(out).Elem()) {
		return nil
	}
	return errors.New("the result has no structured content, and its text is not JSON; " +
		"take it as a string, a mcproc.File or a *mcp.CallToolResult")
}

// canStayZero reports whether a test that asks for t expects no particular value.
func canStayZero(t reflect.Type) bool {
	return t == reflect.TypeFor[struct{}]() || t.Kind() == reflect.Interface
}
