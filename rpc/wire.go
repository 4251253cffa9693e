package rpc

import (
	"encoding/json"
	"fmt"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/webcall"
)

// The names of server-sent events.
const (
	eventMessage = "message"
	eventError   = "error"
	eventDone    = "done"  // ends a stream in V1
	eventClose   = "close" // and in V2
)

func (d Dialect) lastEvent() string {
	if d == V1 {
		return eventDone
	}
	return eventClose
}

// envelope is what every body and event is.
type envelope struct {
	JSON json.RawMessage `json:"json,omitzero"`
	// Meta says which values have a JavaScript type that JSON lacks. See meta.go.
	Meta json.RawMessage `json:"meta,omitzero"`
	// Maps has the path of each file, whose content is in the part of that index.
	// A step is a string, or from oRPC's own server perhaps a number.
	Maps [][]any `json:"maps,omitzero"`
}

// emptyEnvelope is how oRPC writes JavaScript's undefined.
const emptyEnvelope = "{}"

func enveloped(value []byte) []byte { return fmt.Appendf(nil, `{"json":%s}`, value) }

// errorEnvelope is the envelope of an error.
type errorEnvelope struct {
	JSON struct {
		*mcproc.Error
		Status int `json:"status,omitempty"`
	} `json:"json"`
}

// errorForm puts e in its envelope, with the status that V1 needs and V2 refuses.
func (d Dialect) errorForm(e *mcproc.Error) any {
	var form errorEnvelope
	form.JSON.Error = e
	if d == V1 {
		form.JSON.Status = e.Status
	}
	return form
}

// inlineFile is a file where there are no parts: in an event. It is also a form
// that [mcproc.Endpoint.Unmarshal] reads.
type inlineFile struct {
	Name     string `json:"name"`
	MIMEType string `json:"mimeType"`
	Data     []byte `json:"data"`
}

func routeOf(e *mcproc.Endpoint) string { return webcall.Route(e.Path()) }
