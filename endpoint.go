package mcproc

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	"github.com/mcproc/mcproc/internal/sdk"
	"github.com/mcproc/mcproc/internal/shape"
)

// An Endpoint is a procedure at its place in a tree, with its options merged and
// its types erased. Filters, interceptors and transports work with endpoints.
// It is immutable and safe for concurrent use.
type Endpoint struct {
	_ [0]func()
	config
	procedure *procedure
	path      []string
	event     reflect.Type // nil unless the output is an iterator
	output    OutputKind
	wire      *wire
	chain     Next

	reflected func() *reflection
	forms     sync.Map // the type of an Ask to its *form
}

func newEndpoint(p *procedure, path []string, c config) *Endpoint {
	e := &Endpoint{
		config:    c,
		procedure: p,
		path:      path,
		event:     shape.EventOf(p.out),
		wire:      newWire(c.wireSettings),
	}
	e.output = e.kindOf(e.sentType())
	e.reflected = sync.OnceValue(e.reflect)
	e.chain = e.buildChain()
	return e
}

// Path returns the router keys that lead to e.
func (e *Endpoint) Path() []string { return slices.Clone(e.path) }

// Meta returns the merged metadata. Its Path includes the prefixes of groups.
func (e *Endpoint) Meta() Meta {
	meta := e.meta
	meta.Tags = slices.Clone(meta.Tags)
	return meta
}

// Value returns what the innermost [Value] option set for key, or nil.
func (e *Endpoint) Value(key any) any {
	if key == (shape.SignatureKey{}) {
		return e.signature()
	}
	for _, entry := range slices.Backward(e.values) {
		if entry.key == key {
			return entry.value
		}
	}
	return nil
}

// Is reports whether e's procedure is p. A contract matches its implementations.
func (e *Endpoint) Is(p Node) bool {
	holder, ok := p.(interface{ erased() *procedure })
	if !ok || holder.erased() == nil {
		return false
	}
	return e.procedure.implements(holder.erased()) || holder.erased().implements(e.procedure)
}

// Implemented reports whether e has a handler.
func (e *Endpoint) Implemented() bool { return e.procedure.run != nil }

// InputType returns the procedure's In.
func (e *Endpoint) InputType() reflect.Type { return e.procedure.in }

// OutputType returns the procedure's Out.
func (e *Endpoint) OutputType() reflect.Type { return e.procedure.out }

// EventType returns E if the output is an iter.Seq2[E, error], and else nil.
func (e *Endpoint) EventType() reflect.Type { return e.event }

// OutputKind returns what kind of thing the output is, or each event of a stream.
func (e *Endpoint) OutputKind() OutputKind { return e.output }

// An OutputKind tells a transport what it will be asked to send.
type OutputKind string

// The kinds of output. Later releases may add more.
const (
	OutputNone  OutputKind = "none"  // a struct with no fields
	OutputValue OutputKind = "value" // JSON, perhaps with files inside
	OutputFile  OutputKind = "file"  // a File or a reader
	OutputAny   OutputKind = "any"   // an interface: each value's own type decides
	OutputMCP   OutputKind = "mcp"   // a type of the SDK, for MCP alone
)

// sentType is the type of what Call.Send gets.
func (e *Endpoint) sentType() reflect.Type { return cmp.Or(e.event, e.procedure.out) }

func (e *Endpoint) kindOf(t reflect.Type) OutputKind {
	inner := t
	if t.Kind() == reflect.Slice {
		inner = t.Elem()
	}
	switch {
	case e.wire.converts(t):
		return OutputValue
	case t == reflect.TypeFor[File](), t == reflect.TypeFor[*File](), shape.IsReader(t):
		return OutputFile
	case shape.IsNothing(t), t == reflect.TypeFor[*struct{}]():
		return OutputNone
	case sdk.IsProtocolType(shape.Indirect(inner)):
		return OutputMCP
	case t.Kind() == reflect.Interface:
		return OutputAny
	}
	return OutputValue
}

// kindOfValue classifies one value, which an interceptor may have replaced.
func (e *Endpoint) kindOfValue(v any) OutputKind {
	if isNil(v) {
		return OutputNone
	}
	t := reflect.TypeOf(v)
	if t == e.sentType() {
		return e.output
	}
	// What is returned as a reader is one, whatever else its own type can do.
	if e.output == OutputFile && t.AssignableTo(e.sentType()) {
		return OutputFile
	}
	return e.kindOf(t)
}

// isNil also sees a nil pointer inside the interface.
func isNil(v any) bool {
	if v == nil {
		return true
	}
	value := reflect.ValueOf(v)
	return value.Kind() == reflect.Pointer && value.IsNil()
}
