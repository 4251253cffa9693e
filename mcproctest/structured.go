package mcproctest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/args"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// structuredContent returns the checked content, less any wrapper, or nil.
func structuredContent(
	session *mcp.ClientSession, tool string, result *mcp.CallToolResult, recorded *recording,
) (json.RawMessage, error) {
	wire, err := recorded.last(result)
	if err != nil {
		return nil, err
	}
	structured := schemadoc.Parse(wire).Get("structuredContent")
	if err := checkAgainstSchema(session, tool, structured); err != nil {
		return nil, err
	}
	// Versions are dates, so they compare as strings.
	if session.InitializeResult().ProtocolVersion >= Modern {
		return structured, nil
	}
	return unwrap(structured, firstText(result)), nil
}

// unwrap undoes {"result": value}, in which a legacy client gets a value that is
// not an object. text is the result's text content.
func unwrap(structured json.RawMessage, text string) json.RawMessage {
	object := schemadoc.Parse(structured)
	if len(object) != 1 || object[0].Name != schemadoc.ResultKey {
		return structured
	}
	// The text is never wrapped, so it tells a wrapper from a field named result.
	if sameJSON(structured, []byte(text)) {
		return structured
	}
	return object[0].Value
}

func sameJSON(a, b []byte) bool {
	var first, second any
	if err := json.Unmarshal(a, &first); err != nil {
		return false
	}
	if err := json.Unmarshal(b, &second); err != nil {
		return false
	}
	return reflect.DeepEqual(first, second)
}

// checkAgainstSchema holds a result to the output schema that tool is listed with.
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
		if err := checkFit(listed.OutputSchema, structured); err != nil {
			return fmt.Errorf("the result does not fit the advertised schema: %w", err)
		}
	}
	return nil
}

// checkFit takes a schema as the SDK's client has decoded it.
func checkFit(decodedSchema any, value json.RawMessage) error {
	schema, err := json.Marshal(decodedSchema)
	if err != nil {
		return err
	}
	fits, err := args.NewFits(schema)
	if err != nil {
		return err
	}
	return fits(context.Background(), value)
}
