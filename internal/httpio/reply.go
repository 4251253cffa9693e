package httpio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// errHeadSent ends a stream or download that only a HEAD request asked for.
var errHeadSent = errors.New("the headers were sent")

// Reply writes one response. Its status stays open until the first byte.
type Reply struct {
	// Header is the call's own, which joins the response when that starts.
	Header http.Header

	w       http.ResponseWriter
	r       *http.Request
	started bool
	events  bool

	// wrap turns a failure to write into the transport's error.
	wrap func(error) error
}

// NewReply returns a reply that reports failures to write through wrap.
func NewReply(w http.ResponseWriter, r *http.Request, wrap func(error) error) *Reply {
	return &Reply{Header: http.Header{}, w: w, r: r, wrap: wrap}
}

// Started reports whether the status has been sent.
func (p *Reply) Started() bool { return p.started }

func (p *Reply) start(status int, contentType string) {
	p.started = true
	header := p.w.Header()
	for name, values := range p.Header {
		if name == "Set-Cookie" || name == "Vary" { // middleware may have set these too
			values = append(header[name], values...)
		}
		header[name] = values
	}
	if header.Del("Content-Type"); contentType != "" {
		header.Set("Content-Type", contentType)
	}
	header.Set("X-Content-Type-Options", "nosniff")
	p.w.WriteHeader(status)
}

// JSON sends a whole body, or none if body is nil.
func (p *Reply) JSON(status int, body []byte) {
	p.Header.Del("Content-Length")
	p.Header.Del("Content-Encoding")
	if body == nil || status == http.StatusNoContent {
		p.start(status, "")
		return
	}
	contentType := p.Header.Get("Content-Type")
	if !IsJSON(contentType) {
		contentType = "application/json"
	}
	p.Header.Set("Content-Length", strconv.Itoa(len(body)))
	p.start(status, contentType)
	_, _ = p.w.Write(body) // the call is over, and the client may be gone
}

// Fail sends an error's JSON: as the response, or as the last event of a stream.
// In the midst of any other body it breaks the connection, so that the part
// which was sent cannot pass for the whole.
func (p *Reply) Fail(status int, body []byte) {
	switch {
	case !p.started:
		p.Header.Del("Content-Type")
		p.Header.Del("Content-Disposition")
		p.JSON(status, body)
	case p.r.Method == http.MethodHead:
	case p.events:
		p.LastEvent(status, "error", body)
	case p.r.Context().Value(http.ServerContextKey) != nil:
		panic(http.ErrAbortHandler)
	}
}

// Event sends a server-sent event whose data is one line of JSON.
func (p *Reply) Event(ctx context.Context, status int, name string, data []byte) error {
	if !p.started {
		p.events = true
		p.Header.Del("Content-Length")
		p.Header.Del("Content-Disposition")
		p.Header.Set("Cache-Control", "no-cache")
		p.Header.Set("X-Accel-Buffering", "no")
	}
	_, err := fmt.Fprintf(p.Body(ctx, status, "text/event-stream"), "event: %s\ndata: %s\n\n", name, data)
	return err
}

// LastEvent ends a stream.
func (p *Reply) LastEvent(status int, name string, data []byte) {
	_ = p.Event(p.r.Context(), status, name, data) // the call is over, and the client may be gone
}

// Download streams a file as the whole response.
func (p *Reply) Download(ctx context.Context, status int, name, mimeType string, body io.Reader) error {
	disposition, _, _ := mime.ParseMediaType(p.Header.Get("Content-Disposition")) // absent is the usual case
	if disposition != "inline" {
		disposition = "attachment"
	}
	if name != "" {
		disposition = mime.FormatMediaType(disposition, map[string]string{"filename": FileName(name)})
	}
	p.Header.Set("Content-Disposition", disposition)
	w := p.Body(ctx, status, ContentType(mimeType))
	if _, err := io.Copy(w, body); err != nil || p.started {
		return err
	}
	_, err := w.Write(nil)
	return err
}

// FileName keeps a name from acting as a path on the client.
func FileName(name string) string { return strings.NewReplacer("/", "_", `\`, "_").Replace(name) }

// ContentType returns mimeType if it is fit for a header.
func ContentType(mimeType string) string {
	if _, _, err := mime.ParseMediaType(mimeType); err != nil || strings.ContainsAny(mimeType, "\r\n") {
		return "application/octet-stream"
	}
	return mimeType
}

// Body returns a writer that starts the response, and flushes each write.
func (p *Reply) Body(ctx context.Context, status int, contentType string) io.Writer {
	return &bodyWriter{p, ctx, status, contentType}
}

type bodyWriter struct {
	*Reply
	ctx         context.Context
	status      int
	contentType string
}

func (b *bodyWriter) Write(data []byte) (int, error) {
	if err := b.ctx.Err(); err != nil {
		return 0, err
	}
	if !b.started {
		b.start(b.status, b.contentType)
	}
	if b.r.Method == http.MethodHead {
		return 0, b.wrap(errHeadSent)
	}
	// A client that stops reading must not hold the call past its context.
	control, interrupted := http.NewResponseController(b.w), make(chan struct{})
	stop := context.AfterFunc(b.ctx, func() {
		defer close(interrupted)
		_ = control.SetWriteDeadline(time.Now().Add(time.Second)) // not every writer has deadlines
	})
	n, err := b.w.Write(data)
	if err == nil {
		if err = control.Flush(); errors.Is(err, http.ErrNotSupported) {
			err = nil
		}
	}
	if !stop() {
		<-interrupted
	}
	if err != nil {
		return n, b.wrap(err)
	}
	return n, nil
}
