// Package rpc serves a router tree over the oRPC wire protocol, so that oRPC's
// TypeScript client can call a Go service. It also has a typed Go client.
//
// A call is POST /planet/list with {"json": input}, and its reply is
// {"json": output}. An iterator is server-sent events, and files are multipart.
// Procedures whose output is a type of the MCP SDK are left out.
package rpc

// A Dialect is a major version of the oRPC client. They differ in errors and in
// the end of a stream, and each refuses the other's errors.
type Dialect int

// The dialects.
const (
	V1 Dialect = iota // oRPC 1.x, the default
	V2                // oRPC 2.x, from 2.0.0-beta.34
)
