package sdk

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// VetTool has the SDK inspect a definition and its schemas, which it does by panicking.
// A tool that passes can be added to any server later, with no panic. output may be nil.
//
// The SDK asks three things of a schema: that it can decode it, that an input is an
// object, and that any x-mcp-header is sound. It decodes them four times for that, a fifth
// of a load. So it is shown only those that could fail.
func VetTool(definition mcp.Tool, input, output json.RawMessage, usesHeaders bool) error {
	definition.InputSchema = input
	if !usesHeaders && surelyDecodes(input) && schemadoc.Parse(input).Text("type") == "object" {
		definition.InputSchema = json.RawMessage(objectPlaceholder)
	}
	if output != nil && !surelyDecodes(output) {
		definition.OutputSchema = output
	}
	return safe.Do(func() error {
		newScratchServer(nil).AddTool(&definition, nil)
		return nil
	})
}

// surelyDecodes reports whether a document is valid JSON that is far from any decoder's
// limits on depth and on the size of a number.
func surelyDecodes(document []byte) bool {
	const deepest, longestNumber = 64, 32
	decoder := jsontext.NewDecoder(bytes.NewBuffer(document))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		if decoder.StackDepth() > deepest {
			return false
		}
		if token.Kind() != '0' {
			continue
		}
		if number := token.String(); len(number) > longestNumber || strings.ContainsAny(number, "eE") {
			return false
		}
	}
}
