package fromgrpc

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"sync"

	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/mcproc/mcproc"
)

// inMemory speaks gRPC to an HTTP handler in this process. A connection in memory
// would lose the caller's context values, and a direct call the interceptors.
type inMemory struct{ handler http.Handler }

// prefixBytes stand before each message: whether it is compressed, and its length.
const prefixBytes = 5

func (t inMemory) call(ctx context.Context, c *call, receive func(proto.Message) bool) error {
	body, err := proto.MarshalOptions{}.MarshalAppend(make([]byte, prefixBytes), c.request)
	if err != nil {
		return err
	}
	binary.BigEndian.PutUint32(body[1:], uint32(len(body)-prefixBytes))

	ctx, cancel := context.WithCancel(unrouted{ctx})
	defer cancel()
	w := &replyReader{call: c, receive: receive, cancel: cancel, header: http.Header{}}
	defer w.close() // also if the handler panics
	t.handler.ServeHTTP(w, c.httpRequest(ctx, body))
	return w.outcome()
}

func (c *call) httpRequest(ctx context.Context, body []byte) *http.Request {
	c.header.Set("Content-Type", "application/grpc+proto")
	c.header.Set("Te", "trailers")
	request := &http.Request{
		Method:        http.MethodPost,
		URL:           &url.URL{Path: c.path},
		RequestURI:    c.path,
		Proto:         "HTTP/2.0",
		ProtoMajor:    2,
		Header:        c.header,
		Body:          io.NopCloser(bytes.NewReader(body)),
		ContentLength: int64(len(body)),
	}
	request.Host, request.RemoteAddr, request.TLS = c.origin()
	return request.WithContext(ctx)
}

// unrouted hides chi's match of the outer request. If the MCP handler is mounted on
// the same router as the service, chi would route the inner request by it.
type unrouted struct{ context.Context }

func (c unrouted) Value(key any) any {
	if t := reflect.TypeOf(key); t != nil && t.Kind() == reflect.Pointer {
		version, isChi := strings.CutPrefix(t.Elem().PkgPath(), "github.com/go-chi/chi")
		if isChi && !strings.HasSuffix(version, "/middleware") {
			return nil
		}
	}
	return c.Context.Value(key)
}

// replyReader is a ResponseWriter that reads messages as they are written. So a
// stream needs no goroutine of ours, and waits for a caller who is slow.
type replyReader struct {
	*call
	receive func(proto.Message) bool
	cancel  context.CancelFunc
	header  http.Header

	mu      sync.Mutex // a handler may write from any goroutine
	status  int
	pending bytes.Buffer // the start of a message
	stopped error        // why nothing more is read
}

var (
	errEnough = errors.New("fromgrpc: the caller wants no more replies")
	errEnded  = errors.New("fromgrpc: the call has ended")
)

func (w *replyReader) Header() http.Header { return w.header }

// Flush is here because gRPC servers insist on it.
func (w *replyReader) Flush() {}

func (w *replyReader) WriteHeader(status int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.status == 0 && status >= http.StatusOK {
		w.status = status
	}
}

func (w *replyReader) Write(data []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped != nil {
		return 0, w.stopped
	}
	if w.status != http.StatusOK {
		return len(data), nil // the page of some middleware
	}
	w.pending.Write(data)
	w.stopped = w.readMessages()
	if w.stopped != nil {
		w.cancel() // grpc takes no notice of the error
		return 0, w.stopped
	}
	return len(data), nil
}

// readMessages passes on each message that is whole.
func (w *replyReader) readMessages() error {
	for w.pending.Len() >= prefixBytes {
		prefix := w.pending.Bytes()
		size := int64(binary.BigEndian.Uint32(prefix[1:]))
		switch {
		case prefix[0] != 0:
			return fmt.Errorf("fromgrpc: %s: the reply is not gRPC, or is compressed though that was not asked for", w.path)
		case size > w.MaxResponseBytes:
			return errTooLarge
		case int64(w.pending.Len()) < prefixBytes+size:
			return nil
		}
		reply := w.out.New().Interface()
		data := w.pending.Next(prefixBytes + int(size))[prefixBytes:]
		if err := (proto.UnmarshalOptions{Resolver: w.types}).Unmarshal(data, reply); err != nil {
			return fmt.Errorf("fromgrpc: %s: reading a reply: %w", w.path, err)
		}
		if !w.receive(reply) {
			return errEnough
		}
	}
	return nil
}

func (w *replyReader) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = errEnded
}

// trailer also reads a header, where a reply with no message has its status.
func (w *replyReader) trailer(name string) string {
	if values := w.header[http.TrailerPrefix+name]; len(values) > 0 {
		return values[0]
	}
	return w.header.Get(name)
}

// outcome returns the status of the call. One with no status is never a success.
func (w *replyReader) outcome() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped != nil {
		return w.stopped
	}
	code, err := strconv.ParseInt(w.trailer("Grpc-Status"), 10, 32)
	switch {
	case err != nil:
		return w.missingStatus()
	case code != 0:
		return w.failedStatus(int32(code))
	case w.pending.Len() > 0 || w.status > http.StatusOK:
		return fmt.Errorf("fromgrpc: %s: the service broke off its reply", w.path)
	}
	return nil
}

// missingStatus passes on the refusals of HTTP middleware, and masks the rest.
func (w *replyReader) missingStatus() error {
	switch w.status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests:
		return mcproc.NewError(mcproc.CodeForStatus(w.status), "")
	}
	return fmt.Errorf("fromgrpc: %s: the reply has no gRPC status, and the HTTP status %d", w.path, w.status)
}

func (w *replyReader) failedStatus(code int32) error {
	var detailed statuspb.Status
	if data, err := decodeBinary(w.trailer("Grpc-Status-Details-Bin")); err == nil {
		_ = proto.Unmarshal(data, &detailed) // details that cannot be read are left out
	}
	message := w.trailer("Grpc-Message")
	if unescaped, err := url.PathUnescape(message); err == nil {
		message = unescaped
	}
	return status.ErrorProto(&statuspb.Status{Code: code, Message: message, Details: detailed.GetDetails()})
}
