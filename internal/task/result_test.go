package task

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAStoredResultComesBackWhole(t *testing.T) {
	text := &mcp.TextContent{Text: "a <b> é"}
	large := json.RawMessage(`9007199254740993`)
	for name, test := range map[string]struct {
		result  mcp.CallToolResult
		isPlain bool
	}{
		"empty":       {mcp.CallToolResult{}, true},
		"texts":       {mcp.CallToolResult{Content: []mcp.Content{text, text}, IsError: true}, true},
		"structured":  {mcp.CallToolResult{Content: []mcp.Content{text}, StructuredContent: large}, true},
		"null":        {mcp.CallToolResult{StructuredContent: json.RawMessage(`null`)}, true},
		"an image":    {mcp.CallToolResult{Content: []mcp.Content{text, &mcp.ImageContent{Data: []byte{1}}}}, false},
		"meta":        {mcp.CallToolResult{Meta: mcp.Meta{"n": large}, StructuredContent: large}, false},
		"a text meta": {mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Meta: mcp.Meta{"n": large}}}}, false},
	} {
		stored, err := OutcomeOf(&test.result, nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, isPlain := plainResult(stored.Result); isPlain != test.isPlain {
			t.Errorf("%s: plain is %t", name, isPlain)
		}
		read, err := (&Task{Result: stored.Result}).ToolResult()
		if err != nil {
			t.Fatal(err)
		}
		if again, _ := OutcomeOf(read, nil); !bytes.Equal(again.Result, stored.Result) {
			t.Errorf("%s: stored %s, and read %s", name, stored.Result, again.Result)
		}
	}
}
