// Package rpc serves a router tree over the oRPC wire protocol, so that oRPC's
// TypeScript client can call a Go service. It also has a typed Go client.
//
// A call is POST /planet/list with {"json": input}, and its reply is
// {"json": output}. An iterator is server-sent events, and files are multipart.
// Procedures whose output is a type of the MCP SDK are left out.
package rpc

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/mcproc/mcproc"
)

// A Dialect is a major version of the oRPC client. They differ in errors and in
// the end of a stream, and each refuses the other's errors.
type Dialect int

// The dialects.
const (
	V1 Dialect = iota // oRPC 1.x, the default
	V2                // oRPC 2.x, from 2.0.0-beta.34
)

// The names of server-sent events.
const (
	eventMessage = "message"
	eventError   = "error"
	eventDone    = "done"  // ends a stream in V1
	eventClose   = "close" // and in V2
)

// dataPart is the multipart part that holds the envelope.
const dataPart = "data"

// envelope is what every body and event is.
type envelope struct {
	JSON json.RawMessage `json:"json,omitzero"`
	// Meta names JavaScript types, such as Date, whose JSON form is all that Go needs.
	Meta json.RawMessage `json:"meta,omitzero"`
	// Maps has the path of each file, whose content is in the part of that index.
	// A step is a string, or from oRPC's own server perhaps a number.
	Maps [][]any `json:"maps,omitzero"`
}

// inlineFile is a file where there are no parts: in an event.
type inlineFile struct {
	Name     string `json:"name"`
	MIMEType string `json:"mimeType"`
	Data     []byte `json:"data"`
}

func routeOf(e *mcproc.Endpoint) string { return escapePath(e.Path()) }

func escapePath(keys []string) string {
	for i, key := range keys {
		keys[i] = url.PathEscape(key)
	}
	return "/" + strings.Join(keys, "/")
}
