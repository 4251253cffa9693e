package httpio

import (
	"net/http"
	"strconv"
	"sync"
)

// Reply writes one response. Its status stays open until the first byte.
type Reply struct {
	// Header is the call's own, which joins the response when that starts.
	Header http.Header

	w       http.ResponseWriter
	r       *http.Request
	timeout WriteTimeout

	// writing is held for each write of a body, since comments come from another
	// goroutine. They have stopped before anything else reads these two.
	writing       sync.Mutex
	started       bool
	isEventStream bool

	// wrap turns a failure to write into the transport's error.
	wrap func(error) error
}

// NewReply returns a reply that reports failures to write through wrap.
func NewReply(w http.ResponseWriter, r *http.Request, wrap func(error) error) *Reply {
	return &Reply{Header: http.Header{}, w: w, r: r, timeout: WriteTimeoutOf(r), wrap: wrap}
}

// Started reports whether the status has been sent.
func (p *Reply) Started() bool { return p.started }

// start sends the status and the headers. contentType is empty if no body follows.
func (p *Reply) start(status int, contentType string, own http.Header) {
	p.started = true
	header := p.w.Header()
	for name, values := range own {
		if name == "Set-Cookie" || name == "Vary" { // middleware may have set these too
			values = append(header[name], values...)
		}
		header[name] = values
	}
	header.Del("Content-Type")
	if contentType != "" {
		header.Set("Content-Type", contentType)
	}
	// A browser must not guess that a user's file or text is a page.
	header.Set("X-Content-Type-Options", "nosniff")
	p.w.WriteHeader(status)
}

// JSON sends a whole body, or none if body is nil.
func (p *Reply) JSON(status int, body []byte) {
	// A handler that set these meant them for a file, not for this body.
	p.Header.Del("Content-Length")
	p.Header.Del("Content-Encoding")
	if body == nil || status == http.StatusNoContent {
		p.start(status, "", p.Header)
		return
	}
	contentType := p.Header.Get("Content-Type")
	if !IsJSON(contentType) {
		contentType = "application/json"
	}
	p.Header.Set("Content-Length", strconv.Itoa(len(body)))
	p.start(status, contentType, p.Header)
	_, _ = p.w.Write(body) // the call is over, and the client may be gone
}

// Fail sends an error's JSON: as the response, or as the last event of a stream.
// In the midst of any other body it breaks the connection, so that the part
// which was sent cannot pass for the whole.
func (p *Reply) Fail(status int, body []byte) {
	if !p.started {
		// These describe the output that the call did not give.
		p.Header.Del("Content-Type")
		p.Header.Del("Content-Disposition")
		p.JSON(status, body)
		return
	}
	if p.r.Method == http.MethodHead {
		return // the headers were the whole response
	}
	if p.isEventStream {
		p.LastEvent(status, "error", body)
		return
	}
	// This panic is the only way to make net/http break a connection. Only its
	// server recovers it, so a handler that was called directly must not panic.
	if p.r.Context().Value(http.ServerContextKey) != nil {
		panic(http.ErrAbortHandler)
	}
}
