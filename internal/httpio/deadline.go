package httpio

import (
	"context"
	"net/http"
	"time"
)

// A WriteTimeout is that of the server which took a request, or zero.
//
// net/http counts it over a whole response, which cuts every long stream. What
// it is for is a client that stops reading. So a stream gives it to each write.
type WriteTimeout time.Duration

// WriteTimeoutOf returns the timeout that holds for r.
func WriteTimeoutOf(r *http.Request) WriteTimeout {
	server, ok := r.Context().Value(http.ServerContextKey).(*http.Server)
	if !ok {
		return 0
	}
	return WriteTimeout(server.WriteTimeout)
}

// Renew gives the whole timeout to what is written next. Call it once more when a
// stream ends, for the last bytes, which net/http writes.
func (t WriteTimeout) Renew(w http.ResponseWriter) {
	if t > 0 {
		setDeadline(w, time.Now().Add(time.Duration(t)))
	}
}

// Suspend lifts the deadline between writes. HTTP/2 resets a stream when its
// deadline passes, even if nothing is being written.
func (t WriteTimeout) Suspend(w http.ResponseWriter) {
	if t > 0 {
		setDeadline(w, time.Time{})
	}
}

// writeGrace is how long a write may go on once its call has ended. It lets a
// client that is still reading get the error that follows.
const writeGrace = time.Second

// Interrupt ends a write that is blocked, after a short grace. A write ignores
// contexts: only a deadline ends it.
func Interrupt(w http.ResponseWriter) { setDeadline(w, time.Now().Add(writeGrace)) }

// interruptWhenDone keeps a client that stops reading from holding a call past
// its context.
func interruptWhenDone(ctx context.Context, w http.ResponseWriter) (stop func()) {
	deadlineSet := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(deadlineSet)
		Interrupt(w)
	})
	return func() {
		if !cancel() {
			// It has begun, and must not touch the writer after the handler returns.
			<-deadlineSet
		}
	}
}

func setDeadline(w http.ResponseWriter, deadline time.Time) {
	_ = http.NewResponseController(w).SetWriteDeadline(deadline) // not every writer has deadlines
}
