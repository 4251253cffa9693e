package fromhttp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/mcproc/mcproc"
)

// record serves a request in process, and returns the whole reply.
func record(h http.Handler, request *http.Request, limit int64) (*reply, error) {
	call := request.Context()
	ctx, cancel := context.WithCancel(call)
	defer cancel()
	w := &recorder{ctx: ctx, cancel: cancel, header: http.Header{}, limit: limit}
	aborted := serve(h, w, request.WithContext(ctx))

	w.mu.Lock()
	defer w.mu.Unlock()
	// Gin sends nothing more once it has tried to take the connection.
	aborted = aborted || (w.wantedConnection && w.reply.status == 0)
	w.start(http.StatusOK)
	w.reply.route = request.Method + " " + request.URL.Path
	if request.Method == http.MethodHead {
		w.reply.body = nil // as net/http drops it
	}
	switch {
	case call.Err() != nil:
		return nil, call.Err() // a stream that was stopped is not whole
	case w.reply.status >= http.StatusBadRequest:
		// The start of an error is all that is passed on.
	case w.overflowed:
		return nil, mcproc.NewError(mcproc.CodePayloadTooLarge, fmt.Sprintf(
			"The call ran, but the service's reply is over the limit of %d bytes. Narrow the call.", limit))
	case aborted || (request.Method != http.MethodHead && w.reply.isCutShort()):
		return nil, fmt.Errorf("fromhttp: %s: the service broke off its reply", w.reply.route)
	}
	return new(w.reply), nil
}

// serve reports whether the handler gave up on its reply, which it does by a panic.
// Any other panic goes on, to be logged and masked like any handler's.
func serve(h http.Handler, w http.ResponseWriter, request *http.Request) (aborted bool) {
	defer func() {
		recovered := recover()
		aborted = recovered == http.ErrAbortHandler //nolint:errorlint // net/http compares it so
		if recovered != nil && !aborted {
			panic(recovered)
		}
	}()
	h.ServeHTTP(w, request)
	return false
}

// recorder is a ResponseWriter that keeps a bounded reply.
type recorder struct {
	ctx    context.Context
	cancel context.CancelFunc
	header http.Header
	limit  int64

	mu               sync.Mutex // a handler may leave a goroutine that writes
	reply            reply
	overflowed       bool
	wantedConnection bool
}

var errTooLarge = errors.New("fromhttp: the reply is over the limit")

func (w *recorder) Header() http.Header { return w.header }

func (w *recorder) WriteHeader(status int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if status >= http.StatusOK { // the others come before the real one
		w.start(status)
	}
}

// start fixes the status and the header, as sending them would.
func (w *recorder) start(status int) {
	if w.reply.status == 0 {
		w.reply.status = status
		w.reply.header = w.header.Clone()
	}
}

func (w *recorder) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	w.start(http.StatusOK)
	room := w.limit - int64(len(w.reply.body))
	if int64(len(data)) > room {
		w.overflowed = true
		w.cancel() // so that an endless stream ends, even if it ignores the error
		return 0, errTooLarge
	}
	w.reply.body = append(w.reply.body, data...)
	return len(data), nil
}

// Flush and CloseNotify are here because routers assert them without a check.
func (w *recorder) Flush() { w.WriteHeader(http.StatusOK) }

func (w *recorder) CloseNotify() <-chan bool {
	gone := make(chan bool, 1)
	context.AfterFunc(w.ctx, func() { gone <- true })
	return gone
}

// The deadlines have no connection to bound. A handler that streams commonly sets
// them, and gives up if it cannot.
func (*recorder) SetReadDeadline(time.Time) error  { return nil }
func (*recorder) SetWriteDeadline(time.Time) error { return nil }

// Hijack fails, as there is no connection.
func (w *recorder) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.wantedConnection = true
	return nil, nil, http.ErrNotSupported
}

// isCutShort reports whether the body is shorter than its header says.
func (r *reply) isCutShort() bool {
	promised, err := strconv.Atoi(r.header.Get("Content-Length"))
	return err == nil && len(r.body) < promised && r.status != http.StatusNotModified
}
