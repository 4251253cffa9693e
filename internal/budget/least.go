package budget

import (
	"encoding/base64"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/codec"
)

// tally adds up a size that a result is sure to reach, with little or no encoding.
type tally struct{ left int64 }

func surelyExceeds(result any, limit int64) bool {
	t := tally{left: limit}
	switch result := result.(type) {
	case *mcp.CallToolResult:
		t.meta(result.Meta)
		for _, content := range result.Content {
			t.content(content)
		}
		if data, ok := result.StructuredContent.(json.RawMessage); ok {
			t.compactJSON(data)
		}
	case *mcp.ReadResourceResult:
		t.meta(result.Meta)
		for _, contents := range result.Contents {
			t.resource(contents)
		}
	case *mcp.GetPromptResult:
		t.meta(result.Meta)
		t.text(result.Description)
		for _, message := range result.Messages {
			t.left -= int64(len(`{"role":"user","content":},`))
			t.content(message.Content)
		}
	}
	return t.left < 0
}

func (t *tally) content(content mcp.Content) {
	t.left -= int64(len(`{"type":"text","text":""}`)) // the shortest kind
	switch c := content.(type) {
	case *mcp.TextContent:
		t.text(c.Text)
		t.meta(c.Meta)
	case *mcp.ImageContent:
		t.blob(c.Data)
		t.meta(c.Meta)
	case *mcp.AudioContent:
		t.blob(c.Data)
		t.meta(c.Meta)
	case *mcp.EmbeddedResource:
		t.resource(c.Resource)
		t.meta(c.Meta)
	case *mcp.ResourceLink:
		t.text(c.URI, c.Name, c.Title, c.Description)
		t.meta(c.Meta)
	}
}

func (t *tally) resource(r *mcp.ResourceContents) {
	if r == nil {
		return
	}
	t.left -= int64(len(`{"uri":"","text":""}`))
	t.text(r.URI, r.MIMEType)
	t.meta(r.Meta)
	if r.Blob != nil {
		t.blob(r.Blob)
	} else {
		t.text(r.Text)
	}
}

func (t *tally) blob(data []byte) { t.left -= int64(base64.StdEncoding.EncodedLen(len(data))) }

func (t *tally) text(texts ...string) {
	for _, text := range texts {
		t.left -= int64(len(text))
		for i := 0; i < len(text) && t.left >= 0; i++ {
			switch c := text[i]; {
			case c == '"', c == '\\', hasShortEscape(c):
				t.left--
			case c < ' ', isHTML(c):
				t.left -= longestEscape - 1
			}
		}
	}
}

func (t *tally) compactJSON(data []byte) {
	t.left -= int64(len(data))
	for _, c := range data {
		if isHTML(c) {
			t.left -= longestEscape - 1
		}
	}
}

func hasShortEscape(c byte) bool {
	return c == '\n' || c == '\r' || c == '\t' || c == '\b' || c == '\f'
}

func isHTML(c byte) bool { return c == '<' || c == '>' || c == '&' }

// plain writes no more of a value than encoding/json would, and can stop early.
var plain = codec.New()

func (t *tally) meta(meta mcp.Meta) {
	if len(meta) == 0 || t.left <= 0 {
		return
	}
	data, err := plain.Marshal(plain.Output, meta, codec.Encoding{Limit: t.left, NilAsNull: true})
	if errors.Is(err, codec.ErrTooLarge) {
		t.left = -1
	}
	t.compactJSON(data) // any other error comes again when the result is measured
}
