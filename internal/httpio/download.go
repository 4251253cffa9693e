package httpio

import (
	"context"
	"io"
	"mime"
	"strings"
)

// Download streams a file as the whole response.
func (p *Reply) Download(ctx context.Context, status int, name, mimeType string, body io.Reader) error {
	p.Header.Set("Content-Disposition", p.disposition(name))
	w := p.Body(ctx, status, ContentType(mimeType))
	if _, err := io.Copy(w, body); err != nil {
		return err
	}
	if p.started {
		return nil
	}
	// The file was empty, so nothing has sent the headers yet.
	_, err := w.Write(nil)
	return err
}

// disposition makes a file an attachment, unless the handler asked for "inline".
func (p *Reply) disposition(name string) string {
	kind, _, _ := mime.ParseMediaType(p.Header.Get("Content-Disposition")) // absent is the usual case
	if kind != "inline" {
		kind = "attachment"
	}
	if name == "" {
		return kind
	}
	return mime.FormatMediaType(kind, map[string]string{"filename": FileName(name)})
}

// FileName keeps a name from acting as a path on the client.
func FileName(name string) string {
	return strings.NewReplacer("/", "_", `\`, "_").Replace(name)
}

// ContentType returns mimeType if it is fit for a header.
func ContentType(mimeType string) string {
	_, _, err := mime.ParseMediaType(mimeType)
	// The parser takes a line break for a space, but in a header it starts another.
	if err != nil || strings.ContainsAny(mimeType, "\r\n") {
		return "application/octet-stream"
	}
	return mimeType
}
