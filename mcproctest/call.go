package mcproctest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/args"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// Call calls a tool with args, which is anything that encodes to a JSON object,
// or nil. It fails the test if the result does not fit the tool's advertised
// schema, or cannot be decoded.
//
// Out is the output as it is on the wire, in either era: a type under
// [mcproc.Convert] is its Wire type here. It may also be [mcproc.File], for the
// first file in the result, or *mcp.CallToolResult for all of it.
//
// A tool's failure is an [*mcproc.Error] whose Data is JSON, which
// [mcproc.ErrorType.Match] accepts. A protocol error, such as that for an unknown
// tool, is returned as the SDK gives it.
func Call[Out any](t testing.TB, session *mcp.ClientSession, tool string, args any) (Out, error) {
	t.Helper()
	var out Out
	// Not t.Context, which has ended by the time that cleanups run.
	ctx, recorded := record(context.Background())
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return out, err
	}
	if result.IsError {
		return out, toolError(result)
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

func toolError(result *mcp.CallToolResult) *mcproc.Error {
	var wire struct {
		mcproc.Error
		Data json.RawMessage `json:"data"`
	}
	text := firstText(result)
	if json.Unmarshal([]byte(text), &wire) != nil || wire.Code == "" {
		return mcproc.NewError(mcproc.CodeInternal, text) // a raw result, or another library's tool
	}
	if wire.Data != nil {
		// As the cause too, so that a failing test prints the issues of bad input.
		wire.Error.Data, wire.Err = wire.Data, errors.New(string(wire.Data))
	}
	return &wire.Error
}

// structuredContent returns the checked content, less any wrapper, or nil.
func structuredContent(session *mcp.ClientSession, tool string, result *mcp.CallToolResult, recorded *recording) (json.RawMessage, error) {
	wire, err := recorded.last(result)
	if err != nil {
		return nil, err
	}
	structured := schemadoc.Parse(wire).Get("structuredContent")
	if err := checkAgainstSchema(session, tool, structured); err != nil {
		return nil, err
	}
	// The text is never wrapped, so it tells a wrapper from a field named result.
	object := schemadoc.Parse(structured)
	if session.InitializeResult().ProtocolVersion < Modern && len(object) == 1 && object[0].Name == "result" &&
		!sameJSON(structured, []byte(firstText(result))) {
		return object[0].Value, nil
	}
	return structured, nil
}

func checkAgainstSchema(session *mcp.ClientSession, tool string, structured json.RawMessage) error {
	for listed, err := range session.Tools(context.Background(), nil) {
		if err != nil {
			return fmt.Errorf("listing the tools: %w", err)
		}
		if listed.Name != tool || listed.OutputSchema == nil {
			continue
		}
		if structured == nil {
			return errors.New("it advertises an output schema, but the result has no structured content")
		}
		schema, err := json.Marshal(listed.OutputSchema)
		if err != nil {
			return err
		}
		fits, err := args.NewFits(schema)
		if err == nil {
			err = fits(structured)
		}
		if err != nil {
			return fmt.Errorf("the result does not fit the advertised schema: %w", err)
		}
	}
	return nil
}

func sameJSON(a, b []byte) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}

func decode(result *mcp.CallToolResult, structured json.RawMessage, out any) (err error) {
	switch out := out.(type) {
	case **mcp.CallToolResult:
		*out = result
	case *mcproc.File:
		*out, err = firstFile(result)
	default:
		if text, wantsText := out.(*string); wantsText && structured == nil {
			*text = firstText(result)
		} else if structured != nil {
			err = json.Unmarshal(structured, out)
		} else if _, wantsNothing := out.(*struct{}); !wantsNothing && len(result.Content) > 0 && reflect.TypeOf(out).Elem().Kind() != reflect.Interface {
			err = errors.New("the result has no structured content; take it as a string, a mcproc.File or a *mcp.CallToolResult")
		}
	}
	return err
}
