package mcproc

import (
	"context"
	"io"
	"mime"
	"net/http"
	"reflect"
	"sync"

	"github.com/mcproc/mcproc/internal/media"
	"github.com/mcproc/mcproc/internal/safe"
)

// A File is an output, or a part of one, that is not JSON.
type File struct {
	_ [0]func()

	Name string
	// MIMEType defaults to what the name's extension or the content suggests.
	MIMEType string
	// Body is read once. If it is an [io.Closer] it is closed exactly once, also
	// when it is returned with an error. If the call is cancelled, Close may be
	// called during a Read.
	Body io.Reader
}

func (f File) body() io.Reader {
	if isNil(f.Body) {
		return http.NoBody
	}
	return f.Body
}

// typed returns f with a MIME type and a body.
func (f File) typed() File {
	if f.Body = f.body(); f.MIMEType == "" {
		f.MIMEType, f.Body = media.Detect(f.Name, f.Body)
	}
	return f
}

// AsFile reports whether an output or event is a [File] or a reader, and returns
// it with a MIME type and a body. What it lacks comes from the Content-Type and
// Content-Disposition in header, the call's ResponseHeader.
func (e *Endpoint) AsFile(v any, header http.Header) (File, bool) {
	f, ok := e.untypedFile(v, header)
	if !ok {
		return File{}, false
	}
	return f.typed(), true
}

func (e *Endpoint) untypedFile(v any, header http.Header) (f File, ok bool) {
	if e.kindOfValue(v) != OutputFile {
		return File{}, false
	}
	switch v := v.(type) {
	case File:
		f = v
	case *File:
		f = *v
	case io.Reader:
		f.Body = v
	}
	if f.MIMEType == "" {
		f.MIMEType = header.Get("Content-Type")
	}
	if _, params, err := mime.ParseMediaType(header.Get("Content-Disposition")); err == nil && f.Name == "" {
		f.Name = params["filename"]
	}
	return f, true
}

// closeBodies arranges for each body in v to be closed: by the function that it
// returns, or sooner if ctx ends, to unblock a read.
func (e *Endpoint) closeBodies(ctx context.Context, call Call, v any) (closeNow func()) {
	var files []File
	if f, ok := e.untypedFile(v, nil); ok {
		files = []File{f}
	} else {
		files = e.wire.files.Find(v)
	}
	if len(files) == 0 {
		return func() {}
	}
	closeAll := sync.OnceFunc(func() {
		closed := map[io.Closer]bool{}
		for _, f := range files {
			closer, ok := f.body().(io.Closer)
			if ok && reflect.ValueOf(closer).Comparable() {
				ok, closed[closer] = !closed[closer], true
			}
			if ok {
				e.logPanic(ctx, call, safe.Do(closer.Close)) // a mere error is past mattering
			}
		}
	})
	stop := context.AfterFunc(ctx, closeAll)
	return func() {
		stop()
		closeAll()
	}
}
