// Package fromhttp turns an HTTP service into procedures, with no handler changed:
//
//	router := fromhttp.OpenAPI(engine, swaggerJSON, nil)
//
// Each call is a request to the service's handler, in process and through its own
// middleware. The request has the caller's context values, credentials, Host,
// address and TLS state, so the service decides what that caller may do.
package fromhttp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

// An Operation is one method on one path of a service.
type Operation struct {
	_ [0]func()

	// ID is the document's operationId, which may be empty.
	ID string
	// Method is in capitals. Path is as the document has it, with no base path.
	Method, Path string
	Tags         []string
	Deprecated   bool
}

// Options configure [OpenAPI] and [Route]. The zero value gives the defaults.
type Options struct {
	_ [0]func()

	// BasePath stands before each path. If it is nil, it is the path of the
	// document's basePath or first server. A document's host is never used.
	BasePath *string
	// Filter leaves out the operations for which it returns false.
	Filter func(Operation) bool
	// Each returns an operation's own options, such as a name, hints, scopes or
	// Confirm. It may return nil.
	Each func(Operation) mcproc.Option
	// Headers names the headers that are copied from the caller's request. Nil means
	// Authorization and the document's API-key headers. Use an empty list if the
	// handler is a proxy to another service, which must not get callers' tokens.
	//
	// Forwarded, X-Forwarded-* and X-Real-IP are always copied. If your proxy puts a
	// token in one of them, delete it in Prepare.
	Headers []string
	// Prepare may change each request last, as to add a token on stdio. An error
	// fails the call.
	Prepare func(*http.Request) error
	// AllowSlash reports whether a path parameter may hold "/", as the path of a
	// file does. "." and ".." are refused even then.
	AllowSlash func(op Operation, parameter string) bool
	// OutputSchemas advertises the shape of each reply. It is off by default, since
	// many documents are untrue there, and a reply that does not fit is an error.
	OutputSchemas bool
	// MaxResponseBytes limits a reply of the service. A larger one is
	// PAYLOAD_TOO_LARGE. The default is 16 MiB.
	MaxResponseBytes int64
}

// OpenAPI returns a router with a procedure for each operation of a document, which
// is OpenAPI 2.0, 3.0 or 3.1, in JSON or YAML. opts may be nil.
//
// A procedure's key is its operation id, or else its method and path. Its input is a
// map[string]json.RawMessage, with the parameters on top and the body under "body".
//
// The document is read when the tree loads, which reports any mistake in it. An
// operation that cannot be served is left out, with a warning.
func OpenAPI(h http.Handler, document []byte, opts *Options) mcproc.Node {
	settings := *cmp.Or(opts, &Options{})
	return mcproc.Lazy(func(ctx context.Context) (mcproc.Node, error) {
		read, err := spec.Read(document)
		if err != nil {
			return nil, fmt.Errorf("fromhttp: %w", err)
		}
		s, err := newService(h, settings, read)
		if err != nil {
			return nil, err
		}
		for _, reason := range read.Unread {
			mcproc.LoadLogger(ctx).WarnContext(ctx, "fromhttp: a path is left out", "reason", reason)
		}
		return s.router(ctx, read.Operations), nil
	})
}

func (s *service) router(ctx context.Context, operations []*spec.Operation) mcproc.Router {
	router := mcproc.Router{}
	// Names are given before the filter, so that it cannot change them.
	names := namesOf(operations)
	for i, op := range operations {
		if !s.keeps(publicOperation(op)) {
			continue
		}
		procedure, err := s.procedure(op)
		if err != nil {
			mcproc.LoadLogger(ctx).WarnContext(ctx, "fromhttp: an operation is left out",
				"operation", names[i], "route", op.Method+" "+op.Path, "reason", err)
			continue
		}
		router[names[i]] = procedure
	}
	return router
}

func publicOperation(op *spec.Operation) Operation {
	return Operation{ID: op.ID, Method: op.Method, Path: op.Path, Tags: slices.Clone(op.Tags), Deprecated: op.Deprecated}
}

func (s *service) procedure(op *spec.Operation) (mcproc.Node, error) {
	contract, err := op.Convert(spec.ConvertOptions{Reserved: s.reserved.Has, Output: s.OutputSchemas})
	if err != nil {
		return nil, err
	}
	public := publicOperation(op)
	plan, err := s.plan(public, op.BasePath, contract)
	if err != nil {
		return nil, err
	}
	handler := func(ctx context.Context, arguments map[string]json.RawMessage) (any, error) {
		dropAfterTheCheck(contract.ReadOnly, arguments)
		reply, err := s.call(ctx, plan, arguments)
		if err != nil {
			return nil, err
		}
		if contract.Output != nil && reply.isRedirect() {
			return nil, reply.redirectError() // a text would not fit the schema
		}
		return reply.value(), nil
	}
	// The route is not in Meta.Path: real routes clash there, where REST is served.
	meta := mcproc.Meta{
		Method:      op.Method,
		Summary:     op.Summary,
		Description: describe(op),
		Tags:        op.Tags,
		Deprecated:  op.Deprecated,
	}
	schema := mcproc.Schema{Input: contract.Input, Output: contract.Output}
	return mcproc.NewProcedure(handler, meta, schema, droppingBeforeTheCheck(contract.ReadOnly), s.optionsOf(public), keepCall), nil
}

// describe puts all that a model should know into one text, since it sees no title.
func describe(op *spec.Operation) string {
	var paragraphs []string
	if op.Deprecated {
		paragraphs = append(paragraphs, "Deprecated.")
	}
	if !strings.Contains(op.Description, op.Summary) {
		paragraphs = append(paragraphs, op.Summary)
	}
	if op.Description != "" {
		paragraphs = append(paragraphs, op.Description)
	}
	if op.Summary == "" && op.Description == "" {
		paragraphs = append(paragraphs, op.Method+" "+op.Path)
	}
	return strings.Join(paragraphs, "\n\n")
}
