package budget

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestTheLeastSizeIsSureAndClose(t *testing.T) {
	text := strings.Repeat("a<\n\"\x01日", 1000)
	blob := []byte(text)
	meta := mcp.Meta{"k": []string{text}}
	structured, _ := json.Marshal(text)
	for i, result := range []any{
		&mcp.CallToolResult{Meta: meta, StructuredContent: json.RawMessage(structured), Content: []mcp.Content{
			&mcp.TextContent{Text: text, Meta: meta},
			&mcp.ImageContent{Data: blob},
			&mcp.AudioContent{Data: blob},
			&mcp.ResourceLink{Description: text},
			&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{Text: text}},
		}},
		&mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: text, Meta: meta}, {Blob: blob, Text: text}}},
		&mcp.GetPromptResult{Description: text, Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{}}}},
	} {
		encoded, err := json.Marshal(result)
		size := int64(len(encoded))
		if err != nil || surelyExceeds(result, size) || !surelyExceeds(result, size-500) {
			t.Errorf("%d: the estimate is not just under %d bytes (%v)", i, size, err)
		}
	}
}
