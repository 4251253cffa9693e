package mcproc

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"reflect"
	"sync"

	"github.com/mcproc/mcproc/internal/media"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/stall"
)

// A File is an output, or a part of one, that is not JSON.
type File struct {
	_ [0]func()

	Name string
	// MIMEType defaults to what the name's extension or the content suggests.
	MIMEType string
	// Body is read once. If it is an [io.Closer], it is closed exactly once, also
	// when the handler returns it with an error. If the call is cancelled, Close may
	// be called while a Read is still blocked.
	//
	// It is not closed in two places: inside a type that marshals itself, and behind
	// an interface in a field that is not sent.
	Body io.Reader
}

func (f File) body() io.Reader {
	if isNil(f.Body) {
		return http.NoBody
	}
	return f.Body
}

// typed returns f with a MIME type, and a body that cannot outlast ctx.
func (f File) typed(ctx context.Context) File {
	f.Body = stall.Reader(ctx, f.body())
	if f.MIMEType == "" {
		f.MIMEType, f.Body = media.Detect(f.Name, f.Body)
	}
	return f
}

// AsFile reports whether an output or event is a [File] or a reader, and returns
// it with a MIME type and a body. What it lacks comes from the Content-Type and
// Content-Disposition in header, the call's ResponseHeader.
func (e *Endpoint) AsFile(v any, header http.Header) (File, bool) {
	ctx, v := stall.Unwrap(v)
	f, ok := e.untypedFile(v, header)
	if !ok {
		return File{}, false
	}
	return f.typed(ctx), true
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
	files, err := e.filesIn(v)
	e.logPanic(ctx, call, err)
	if len(files) == 0 {
		return func() {}
	}
	closeAll := sync.OnceFunc(func() {
		for _, closer := range closersOf(files) {
			e.logPanic(ctx, call, safe.Do(closer.Close)) // a mere error is past mattering
		}
	})
	stop := context.AfterFunc(ctx, closeAll)
	return func() {
		stop()
		closeAll()
	}
}

// filesIn returns the files of an output, even those found before a panic.
func (e *Endpoint) filesIn(v any) (files []File, err error) {
	if f, ok := e.untypedFile(v, nil); ok {
		return []File{f}, nil
	}
	if raw := asRawResult(v); raw != nil {
		v = []any{raw.StructuredContent, raw.Meta} // the search enters no type that marshals itself
	}
	found, err := e.wire.codec.FindFiles(v)
	for _, f := range found {
		files = append(files, f.(File))
	}
	return files, err
}

// closersOf returns each body that needs closing once, even if files share it.
func closersOf(files []File) []io.Closer {
	var closers []io.Closer
	seen := map[io.Closer]bool{}
	for _, f := range files {
		closer, ok := f.body().(io.Closer)
		if !ok {
			continue
		}
		if reflect.ValueOf(closer).Comparable() { // any other key would panic
			if seen[closer] {
				continue
			}
			seen[closer] = true
		}
		closers = append(closers, closer)
	}
	return closers
}

// decodeFile reads a File from base64, or from an object that also names it.
func decodeFile(data []byte) (any, error) {
	var sent struct {
		Name     string `json:"name"`
		MIMEType string `json:"mimeType"`
		Data     []byte `json:"data"`
	}
	var target any = &sent
	if bytes.HasPrefix(data, []byte(`"`)) {
		target = &sent.Data
	}
	err := json.Unmarshal(data, target)
	return File{Name: sent.Name, MIMEType: sent.MIMEType, Body: bytes.NewReader(sent.Data)}, err
}
