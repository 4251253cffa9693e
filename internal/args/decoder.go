// Package args turns a caller's arguments into a checked Go value.
//
// One pass over the JSON parses it strictly, coerces it, fills in defaults and
// enforces the schema's plain keywords, stopping at twenty issues. A node with
// any other keyword also goes to the full JSON Schema validator. What the pass
// writes is then decoded, and the validate rules run.
package args

import (
	"bytes"
	"context"
	"encoding/json"
	"net/url"
	"reflect"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schema"
	"github.com/mcproc/mcproc/internal/schemacheck"
	"github.com/mcproc/mcproc/internal/shape"
)

// WrapperKey is the argument that holds an input which is not an object.
const WrapperKey = "input"

// Options describe the Go side of a schema.
type Options struct {
	Shape *shape.Shape
	Codec *codec.Codec
	Rules *rules.Checker

	Strict      bool // no coercion
	DropUnknown bool // of a struct's keys
	HandWritten bool // the schema was not reflected from Shape

	// Explain returns what a caller may be told of an unmarshaler's error.
	Explain func(error) (string, bool)
}

// Decoder checks and decodes the arguments of one procedure.
type Decoder struct {
	opts  Options
	root  *node
	rules *rules.Plan
	costs costs

	hidesMembers bool // see members.go

	judges sync.Map // *shape.Shape to *judge
}

// NewDecoder prepares a decoder, and finds defaults that break their own rules.
func NewDecoder(document json.RawMessage, opts Options) (*Decoder, []error) {
	compiled, err := compile(document)
	if err != nil {
		return nil, []error{err}
	}
	d := &Decoder{opts: opts, costs: costsOf(opts.Shape), hidesMembers: mayHideMembers(opts)}
	p := planner{Decoder: d, nodes: map[nodeKey]*node{}}
	d.root = p.node(compiled, opts.Shape, "")
	p.finish()
	d.rules = opts.Rules.Plan(opts.Shape)
	return d, p.errs
}

// TakesObject reports whether the input is an object, not one wrapped value.
func (d *Decoder) TakesObject() bool { return d.root.types == typeObject }

// Optional reports whether an input that is not an object may be left out.
func (d *Decoder) Optional() bool {
	return d.opts.Shape.Kind == shape.Pointer || d.root.resolved().types == 0
}

// Decode fills the value that target points to. params win over input, and are
// always coerced. An [issue.List] means bad input. Any other error is that of ctx,
// or a panic in the service's code.
func (d *Decoder) Decode(ctx context.Context, input []byte, params url.Values, target any) error {
	return d.DecodeKeeping(ctx, input, params, target, nil)
}

// DecodeKeeping is [Decoder.Decode], and also stores the JSON that it decoded in
// *checked, unless that is nil.
func (d *Decoder) DecodeKeeping(
	ctx context.Context, input []byte, params url.Values, target any, checked *json.RawMessage,
) (err error) {
	defer safe.Recover(&err)
	defer d.concealWriteOnly(&err)
	w := newWalker(ctx, d, !d.opts.Strict)
	defer w.release()
	w.check(input, params)
	if w.err() == nil && w.lacksDefaults() {
		w = d.withAllDefaults(ctx, w, input, params) // too large for the pool, so not released
	}
	if err := w.err(); err != nil {
		return err
	}

	value := reflect.ValueOf(target).Elem()
	decoded := w.out
	err = w.decode(value)
	if hasRefusal(err) && !d.opts.HandWritten {
		repaired := d.withRepairs(ctx, w, input, params)
		defer repaired.release()
		if err := repaired.err(); err != nil {
			return err
		}
		if !bytes.Equal(repaired.out, w.out) {
			value.SetZero()
			decoded = repaired.out
			err = repaired.decode(value)
		}
	}
	if err == nil {
		err = d.checkGuidedMembers(decoded)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return d.locate(err).Err()
	}
	if checked != nil {
		*checked = bytes.Clone(decoded) // the walker goes back to its pool
	}
	return d.rules.Check(ctx, value)
}

// decode fills a value from what the walk has written.
func (w *walker) decode(value reflect.Value) error {
	if len(w.out) == 0 {
		return nil
	}
	return w.opts.Codec.DecodeUntilDone(w.ctx, w.opts.Shape, w.out, value)
}

// check walks an input, and holds it to the limits on what decoding it may cost.
func (w *walker) check(input []byte, params url.Values) {
	w.root(input, params)
	if w.rules.Dives() && w.pathBytes > pathBytesAllowed(len(w.out)) {
		w.halt("has too many values below long or deeply nested keys; shorten the keys, or send fewer items")
	}
	if w.err() == nil {
		w.restoreNils()
		w.measure()
	}
}

// decodeAlone decodes one value as it would be in a field of the given shape. The
// value reaches any Convert function inside, so it must not be a made-up one.
func (d *Decoder) decodeAlone(s *shape.Shape, quoted bool, literal []byte) (reflect.Value, error) {
	value := reflect.New(s.Type).Elem()
	return value, d.opts.Codec.Decode(s, literal, value, quoted)
}

// pathBytesAllowed keeps the validator's work in proportion to the input. One
// long key above a long list would otherwise cost their product.
func pathBytesAllowed(inputBytes int) int64 { return 16<<20 + 32*int64(inputBytes) }

// Unwrap returns what stands under [WrapperKey] in a tool's arguments. Its
// issues have paths from the arguments' root.
func (d *Decoder) Unwrap(arguments []byte) (json.RawMessage, error) {
	wrapper := &node{types: typeObject, closed: !d.opts.DropUnknown, extra: openNode}
	wrapper.addProperty(&property{name: WrapperKey, node: openNode})
	w := newWalker(context.Background(), &Decoder{root: wrapper}, !d.opts.Strict)
	defer w.release()
	w.root(arguments, nil)
	if err := w.issues.Err(); err != nil {
		return nil, err
	}
	var members map[string]json.RawMessage
	err := json.Unmarshal(w.out, &members)
	return members[WrapperKey], err
}

// Choices returns the values that an argument may take, if they can be listed.
func (d *Decoder) Choices(argument string) []string {
	n := d.root
	if d.TakesObject() {
		p := n.byName[argument]
		if p == nil {
			return nil
		}
		n = p.node
	} else if argument != WrapperKey {
		return nil
	}
	n = n.resolved()
	if n.types == typeArray {
		n = n.items.resolved()
	}
	if n.types == typeBoolean {
		return []string{"true", "false"}
	}
	return n.enum
}

// Fits returns an [issue.List] if data, as it stands, breaks a schema. It gives up
// when ctx ends.
type Fits func(ctx context.Context, data []byte) error

// NewFits prepares the check of results against a schema.
func NewFits(document json.RawMessage) (Fits, error) {
	compiled, err := compile(document)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, data []byte) (err error) {
		defer safe.Recover(&err)
		var issues issue.List
		if err := validate(ctx, compiled, data, nil, &issues); err != nil {
			return err
		}
		return issues.Err()
	}, nil
}

func compile(document json.RawMessage) (*jsonschema.Schema, error) {
	if err := schemacheck.Supported(); err != nil {
		return nil, err
	}
	return schema.Compile(document)
}
