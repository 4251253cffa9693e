package httpio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

var errGone = errors.New("gone")

func replyTo(w http.ResponseWriter, r *http.Request) *Reply {
	return NewReply(w, r, func(err error) error { return fmt.Errorf("%w: %w", errGone, err) })
}

func recorded(method string) (*Reply, *httptest.ResponseRecorder) {
	w := httptest.NewRecorder()
	return replyTo(w, httptest.NewRequest(method, "/", nil)), w
}

// expect checks a response. header holds names and values in turn.
func expect(t *testing.T, w *httptest.ResponseRecorder, status int, body string, header ...string) {
	t.Helper()
	if w.Code != status || w.Body.String() != body {
		t.Errorf("got %d %q, want %d %q", w.Code, w.Body, status, body)
	}
	for i := 0; i < len(header); i += 2 {
		if got := strings.Join(w.Result().Header.Values(header[i]), ", "); got != header[i+1] {
			t.Errorf("%s is %q, want %q", header[i], got, header[i+1])
		}
	}
}

func TestJSONJoinsTheHeaders(t *testing.T) {
	reply, w := recorded(http.MethodPost)
	w.Header().Set("Set-Cookie", "a=1")
	w.Header().Set("Cache-Control", "public")
	reply.Header.Set("Set-Cookie", "b=2")
	reply.Header.Set("Cache-Control", "private")
	reply.Header.Set("Content-Type", "text/html")
	reply.Header.Set("Content-Encoding", "gzip")
	reply.JSON(201, []byte("{}"))
	expect(t, w, 201, "{}", "Set-Cookie", "a=1, b=2", "Cache-Control", "private", "Content-Type", "application/json",
		"Content-Encoding", "", "Content-Length", "2", "X-Content-Type-Options", "nosniff")
	if !reply.Started() {
		t.Error("the reply has not started")
	}
}

func TestNoContentHasNoBody(t *testing.T) {
	reply, w := recorded(http.MethodPost)
	reply.Header.Set("Content-Type", "application/json")
	reply.JSON(204, []byte("{}"))
	expect(t, w, 204, "", "Content-Type", "")
}

func TestDownload(t *testing.T) {
	for _, test := range []struct{ name, mimeType, asked, body, disposition, contentType string }{
		{`../a\b`, "text/csv", "", "1,2", "attachment; filename=.._a_b", "text/csv"},
		{"", "text/csv\r\n", "inline", "1,2", "inline", "application/octet-stream"},
		{"", "no type", "", "", "attachment", "application/octet-stream"},
	} {
		reply, w := recorded(http.MethodGet)
		reply.Header.Set("Content-Disposition", test.asked)
		if err := reply.Download(t.Context(), 201, test.name, test.mimeType, strings.NewReader(test.body)); err != nil {
			t.Fatal(err)
		}
		expect(t, w, 201, test.body, "Content-Disposition", test.disposition, "Content-Type", test.contentType)
	}
}

func TestFailBeforeTheFirstByte(t *testing.T) {
	reply, w := recorded(http.MethodGet)
	err := reply.Download(t.Context(), 200, "a.csv", "text/csv", iotest.ErrReader(io.ErrClosedPipe))
	if !errors.Is(err, io.ErrClosedPipe) || errors.Is(err, errGone) {
		t.Errorf("a failure to read gave %v", err)
	}
	reply.Fail(500, []byte("{}"))
	expect(t, w, 500, "{}", "Content-Disposition", "", "Content-Type", "application/json")
}

func TestFailEndsAStream(t *testing.T) {
	reply, w := recorded(http.MethodGet)
	if err := reply.Event(t.Context(), 200, "message", []byte("1")); err != nil || !w.Flushed {
		t.Errorf("error %v, flushed %v", err, w.Flushed)
	}
	reply.Fail(500, []byte("{}"))
	expect(t, w, 200, "event: message\ndata: 1\n\nevent: error\ndata: {}\n\n", "Content-Type", "text/event-stream")
}

func TestFailBreaksOffADownload(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := replyTo(w, r)
		_ = reply.Download(r.Context(), 200, "", "text/csv", strings.NewReader("half"))
		reply.Fail(500, []byte("{}"))
	}))
	defer server.Close()
	response, err := server.Client().Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); string(body) != "half" || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %q, %v", body, err)
	}
}

func TestHeadEndsAStreamAtItsHeaders(t *testing.T) {
	reply, w := recorded(http.MethodHead)
	if err := reply.Event(t.Context(), 200, "message", []byte("1")); !errors.Is(err, errGone) {
		t.Errorf("got %v", err)
	}
	reply.Fail(500, []byte("{}"))
	expect(t, w, 200, "", "Content-Type", "text/event-stream")
}

func TestNothingIsWrittenAfterTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	reply, _ := recorded(http.MethodGet)
	if err := reply.Event(ctx, 200, "message", nil); !errors.Is(err, context.Canceled) || reply.Started() {
		t.Errorf("error %v, started %v", err, reply.Started())
	}
}

func TestAWriterNeedNotFlush(t *testing.T) {
	w := httptest.NewRecorder()
	reply := replyTo(struct{ http.ResponseWriter }{w}, httptest.NewRequest(http.MethodGet, "/", nil))
	if err := reply.Download(t.Context(), 200, "", "text/csv", strings.NewReader("1")); err != nil {
		t.Error(err)
	}
	expect(t, w, 200, "1")
}

// stalledWriter is a client that has stopped reading. A write ends the call's
// context, and then blocks until there is a deadline.
type stalledWriter struct {
	http.ResponseWriter
	cancel   context.CancelFunc
	deadline chan struct{}
}

func (w stalledWriter) Write([]byte) (int, error) {
	w.cancel()
	select {
	case <-w.deadline:
		return 0, io.ErrClosedPipe
	case <-time.After(10 * time.Second):
		return 0, errors.New("no deadline was set")
	}
}

func (w stalledWriter) SetWriteDeadline(time.Time) error {
	close(w.deadline)
	return nil
}

func TestAStalledWriteEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w := stalledWriter{httptest.NewRecorder(), cancel, make(chan struct{})}
	err := replyTo(w, httptest.NewRequest(http.MethodGet, "/", nil)).Event(ctx, 200, "message", nil)
	if !errors.Is(err, errGone) || !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
