package rpc

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strconv"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/httpio"
)

// reply writes the response to one call.
type reply struct {
	*httpio.Reply
	dialect  Dialect
	endpoint *mcproc.Endpoint

	// value waits until the interceptors have returned: one may yet fail the call.
	value []byte
}

func enveloped(value []byte) []byte { return fmt.Appendf(nil, `{"json":%s}`, value) }

func (p *reply) send(ctx context.Context, v any) error {
	if file, ok := p.endpoint.AsFile(v, p.Header); ok {
		v = file
	}
	if p.endpoint.EventType() != nil {
		event, err := p.endpoint.Marshal(v, func(_ []string, f mcproc.File) (any, error) {
			data, err := io.ReadAll(f.Body)
			return inlineFile{f.Name, f.MIMEType, data}, err
		})
		if err != nil {
			return err
		}
		return p.Event(ctx, http.StatusOK, eventMessage, enveloped(event))
	}
	var files []mcproc.File
	var paths [][]string
	value, err := p.endpoint.Marshal(v, func(path []string, f mcproc.File) (any, error) {
		files, paths = append(files, f), append(paths, append([]string{}, path...))
		return struct{}{}, nil // as JSON.stringify writes a Blob
	})
	if err != nil || len(files) == 0 {
		p.value = value
		return err
	}
	return p.sendFiles(ctx, value, paths, files)
}

func (p *reply) sendFiles(ctx context.Context, value []byte, paths [][]string, files []mcproc.File) error {
	maps, _ := json.Marshal(paths) // strings always encode
	for _, name := range []string{"Content-Disposition", "Content-Length", "Content-Encoding"} {
		p.Header.Del(name) // they speak of one file, not of the form
	}
	// The buffer keeps the status open if a small file fails to read.
	body := bufio.NewWriter(nil)
	form := multipart.NewWriter(body)
	body.Reset(p.Body(ctx, http.StatusOK, form.FormDataContentType()))
	if err := form.WriteField(dataPart, fmt.Sprintf(`{"json":%s,"maps":%s}`, value, maps)); err != nil {
		return err
	}
	for i, f := range files {
		part, err := form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(strconv.Itoa(i), cmp.Or(httpio.FileName(f.Name), "blob"))},
			"Content-Type":        {httpio.ContentType(f.MIMEType)},
		})
		if err == nil {
			_, err = io.Copy(part, f.Body)
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(form.Close(), body.Flush())
}

func (p *reply) finish(err error) {
	switch {
	case err != nil:
		public := p.endpoint.PublicError(err)
		if body, err := p.endpoint.Marshal(p.wireError(public), nil); err == nil {
			p.Fail(public.Status, enveloped(body))
		} else {
			p.refuse(&httpio.Refusal{Status: http.StatusInternalServerError, Code: string(mcproc.CodeInternal)})
		}
	case p.endpoint.EventType() != nil && p.dialect == V1:
		p.LastEvent(http.StatusOK, eventDone, []byte("{}"))
	case p.endpoint.EventType() != nil:
		p.LastEvent(http.StatusOK, eventClose, []byte("{}"))
	case p.Started():
	case p.value == nil || p.endpoint.OutputKind() == mcproc.OutputNone:
		p.JSON(http.StatusOK, []byte("{}")) // undefined
	default:
		p.JSON(http.StatusOK, enveloped(p.value))
	}
}

func (p *reply) refuse(refusal *httpio.Refusal) {
	e := mcproc.NewError(mcproc.Code(refusal.Code), refusal.Message)
	e.Status = refusal.Status
	body, _ := json.Marshal(p.wireError(e)) // with no data it cannot fail
	p.Fail(e.Status, enveloped(body))
}

// wireError is an error's JSON, with the status that V1 needs and V2 refuses.
type wireError struct {
	*mcproc.Error
	Status int `json:"status,omitempty"`
}

func (p *reply) wireError(e *mcproc.Error) wireError {
	if p.dialect == V1 {
		return wireError{e, e.Status}
	}
	return wireError{Error: e}
}
