// Package stall lets a call end on time though something that it waits for takes
// no context, such as a Read. What is given up runs on in the background.
package stall

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/mcproc/mcproc/internal/safe"
)

// Start runs f on a goroutine of its own, and gives its error or its panic. The
// goroutine ends even if nobody waits for it.
func Start(f func() error) <-chan error {
	done := make(chan error, 1)
	go func() {
		err := errGoexit // which stands if f never returns
		defer func() { done <- err }()
		err = safe.Do(f)
	}()
	return done
}

var errGoexit = errors.New("mcproc: runtime.Goexit ended a goroutine of the call")

// Reader returns a reader of body whose Read returns as soon as ctx ends.
func Reader(ctx context.Context, body io.Reader) io.Reader {
	switch body.(type) {
	case *bytes.Reader, *bytes.Buffer, *strings.Reader, *reader:
		return body // these never outlast a context
	}
	if ctx.Done() == nil || body == http.NoBody {
		return body
	}
	return &reader{ctx: ctx, body: body}
}

type reader struct {
	ctx  context.Context
	body io.Reader
	// buffer is what body reads into. A Read that was given up may write to it at
	// any later time, so it cannot be the caller's.
	buffer []byte
}

// largestRead bounds the buffer.
const largestRead = 64 << 10

func (r *reader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	size := min(len(p), largestRead)
	if len(r.buffer) < size {
		r.buffer = make([]byte, size)
	}
	var read []byte
	done := Start(func() error {
		n, err := r.body.Read(r.buffer[:size])
		read = r.buffer[:n]
		return err
	})
	select {
	case err := <-done:
		return copy(p, read), err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}

// output is a value with the context of the call that sends it.
type output struct {
	ctx   context.Context
	value any
}

// Within marks an output so that the bodies of its files are read under ctx. It
// is for Endpoint.Marshal and Endpoint.AsFile, which read bodies but were
// released with no context.
func Within(ctx context.Context, value any) any { return output{ctx, value} }

// Unwrap undoes [Within]. Any other value has a context that never ends.
func Unwrap(value any) (context.Context, any) {
	if marked, ok := value.(output); ok {
		return marked.ctx, marked.value
	}
	return context.Background(), value
}
