package mcproctest

import (
	"bytes"
	"errors"
	"net/url"
	"path"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

// firstFile returns a file with no name for an image or audio, which has none.
func firstFile(result *mcp.CallToolResult) (mcproc.File, error) {
	for _, content := range result.Content {
		switch c := content.(type) {
		case *mcp.ImageContent:
			return mcproc.File{MIMEType: c.MIMEType, Body: bytes.NewReader(c.Data)}, nil
		case *mcp.AudioContent:
			return mcproc.File{MIMEType: c.MIMEType, Body: bytes.NewReader(c.Data)}, nil
		case *mcp.EmbeddedResource:
			name, err := url.PathUnescape(path.Base(c.Resource.URI))
			// A resource has either text or a blob.
			data := append([]byte(c.Resource.Text), c.Resource.Blob...)
			return mcproc.File{Name: name, MIMEType: c.Resource.MIMEType, Body: bytes.NewReader(data)}, err
		}
	}
	return mcproc.File{}, errors.New("the result holds no file")
}
