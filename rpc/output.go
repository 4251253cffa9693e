package rpc

import (
	"context"
	"io"
	"net/http"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/stall"
	"github.com/mcproc/mcproc/internal/webcall"
)

// output writes the response to one call that succeeds.
type output struct {
	endpoint *mcproc.Endpoint
	dialect  Dialect
	reply    *webcall.Reply

	// value waits until the interceptors have returned: one may yet fail the call.
	value []byte
}

func (o *output) streams() bool { return o.endpoint.EventType() != nil }

// send takes the call's output, or one event of it.
func (o *output) send(ctx context.Context, v any) error {
	// A bare reader has no JSON. As a File it is found like any other.
	if file, ok := o.endpoint.AsFile(stall.Within(ctx, v), o.reply.Header); ok {
		v = file
	}
	if o.streams() {
		return o.sendEvent(ctx, v)
	}

	var files attachments
	value, err := o.endpoint.Marshal(stall.Within(ctx, v), files.add)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		return sendMultipart(ctx, o.reply, value, files)
	}
	o.value = value
	return nil
}

func (o *output) sendEvent(ctx context.Context, v any) error {
	event, err := o.endpoint.Marshal(stall.Within(ctx, v), func(_ []string, file mcproc.File) (any, error) {
		data, err := io.ReadAll(file.Body)
		return inlineFile{Name: file.Name, MIMEType: file.MIMEType, Data: data}, err
	})
	if err != nil {
		return err
	}
	return o.reply.Event(ctx, http.StatusOK, eventMessage, enveloped(event))
}

// finish sends what is left to send.
func (o *output) finish() {
	if o.streams() {
		o.reply.LastEvent(http.StatusOK, o.dialect.lastEvent(), []byte(emptyEnvelope))
		return
	}
	if o.reply.Started() {
		return // the value has been sent with its files
	}
	if o.value == nil || o.endpoint.OutputKind() == mcproc.OutputNone {
		o.reply.JSON(http.StatusOK, []byte(emptyEnvelope))
		return
	}
	o.reply.JSON(http.StatusOK, enveloped(o.value))
}
