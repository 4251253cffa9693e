package mcproc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/codec"
)

// Schema holds hand-written JSON Schemas, each of which replaces the reflected
// one. They keep all their keywords, and are enforced, but for format, which is a
// hint. In a tool's schema, a format or pattern that clients would reject is said
// in the description instead. A reference must point inside its own document.
//
// A schema hides nothing: use [Fields] for that. Keys that do not travel are taken
// out of it.
type Schema struct {
	_ [0]func()

	// Input describes In. If it is not an object, a tool takes it under "input".
	Input json.RawMessage
	// Output describes Out, or each event of a stream.
	Output json.RawMessage
}

func (s Schema) apply(c *config) error {
	overrideList(&c.schema.Input, s.Input)
	overrideList(&c.schema.Output, s.Output)
	return nil
}

// Validation adjusts how input and output are checked.
type Validation struct {
	_ [0]func()

	// Validator is the service's own, with its custom rules and its tag name. It
	// must be fully set up before the tree loads.
	Validator *validator.Validate
	// Strict turns off every coercion of JSON input, but for whole numbers
	// written as 5.0.
	Strict *bool
	// IgnoreUnknown drops keys that a struct does not have, where the default is
	// to refuse them. The schema of such a struct is open.
	IgnoreUnknown *bool
	// Output checks each output against its schema and its validate tags. If it
	// is unset, only a hand-written output schema is checked. A failure is an
	// internal error.
	Output *bool
	// OptionalByDefault makes a key required only if a rule or jsonschema:"required"
	// says so. If it is unset, [DialectGin] and [DialectSwag] turn it on.
	OptionalByDefault *bool
}

func (v Validation) apply(c *config) error {
	override(&c.validation.Validator, v.Validator)
	overrideFlag(&c.validation.Strict, v.Strict)
	overrideFlag(&c.validation.IgnoreUnknown, v.IgnoreUnknown)
	overrideFlag(&c.validation.Output, v.Output)
	overrideFlag(&c.validation.OptionalByDefault, v.OptionalByDefault)
	return nil
}

// Convert makes T travel as Wire in schemas, input, output and error data, on
// every transport. The validate rules of such a field apply to T.
//
// The conversion of T also holds for *T, and that of *T for T. That of an
// interface with methods also holds for each type that implements it, unless the
// type has a Convert or JSON or text methods of its own. Wire itself is exempt: it
// may be a redacted copy of T, embed T, or hold the types of an interface. Any
// other struct that embeds a converted type is a load error.
//
// The functions see only values that a handler, a caller or a default gave. An
// error from decode refuses the input. The caller sees its message only if it is
// an [*Error].
func Convert[T, Wire any](encode func(T) (Wire, error), decode func(Wire) (T, error)) Option {
	conversion := codec.Convert(encode, decode)
	return optionFunc(func(c *config) error {
		switch {
		case encode == nil || decode == nil:
			return fmt.Errorf("a function in the Convert of %v is nil; pass both", conversion.From)
		case conversion.From == conversion.Wire:
			return fmt.Errorf("the Convert of %v gives the same type; convert to another", conversion.From)
		}
		c.wireSettings = appended(c.wireSettings, codec.Setting(conversion))
		return nil
	})
}

// Schemas returns the schemas of e's input and output, reflecting its types on
// first use. The error lists every type and tag that is at fault.
//
// Input describes In itself, with no "input" key around it. Output describes a
// non-nil Out, or each event, as [Endpoint.Marshal] writes it by default; it is
// nil unless the kind is [OutputValue] or the schema is hand-written.
func (e *Endpoint) Schemas() (Schema, error) {
	r := e.reflected()
	if len(r.mistakes) > 0 {
		return Schema{}, errors.Join(mistakesAt(e.path, r.mistakes)...)
	}
	return Schema{Input: bytes.Clone(r.input), Output: bytes.Clone(r.output)}, nil
}
