// Package openapi serves a router tree as a REST API, and describes it in an
// OpenAPI 3.1 document.
//
// A procedure answers POST at its router keys joined by "/", unless its
// [mcproc.Meta] sets Method or Path. Procedures whose output is a type of the MCP
// SDK are left out. Guards, interceptors, validation and masking are those of
// [mcproc.Endpoint.Invoke], as on every transport.
package openapi

import (
	"encoding/json"
	"log/slog"

	"github.com/mcproc/mcproc"
)

// Options configure [NewHandler] and [Document]. Give both the same. The zero
// value gives the defaults.
type Options struct {
	_ [0]func()

	// Filter leaves out the endpoints for which it returns false.
	Filter func(*mcproc.Endpoint) bool
	// Interceptors run outside those of the tree.
	Interceptors []mcproc.Interceptor
	// Logger gets the errors that are hidden from callers. The default is
	// [slog.Default].
	Logger *slog.Logger
	// MaxBodyBytes limits a request's body; a larger one gets 413. The default is
	// 4 MiB.
	MaxBodyBytes int64
	// AllowedHosts are the values that the Host header may have, with or without a
	// port; any other gets 403. By default any will do. Set it on a server that
	// trusts its network, so that a web page cannot reach it by DNS rebinding.
	AllowedHosts []string

	// Title, Version and Description head the document. The first two default to
	// "API" and "0.0.0".
	Title, Version, Description string
	// Servers are the URLs at which the handler is mounted, such as "/api".
	Servers []string
	// SecurityScheme is an OpenAPI Security Scheme Object, such as
	// {"type":"http","scheme":"bearer"}. The document asks for it on the operations
	// that require scopes, and a 401 names it in WWW-Authenticate. It enforces nothing.
	SecurityScheme json.RawMessage
}
