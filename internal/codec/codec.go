// Package codec moves values to and from JSON by following their shapes. It
// agrees with encoding/json, except that nil slices and maps are empty, HTML is
// not escaped, names match by case, conversions apply, and only the fields that a
// shape has travel.
//
// A shape is worked out once for each type, and serves as the plan.
package codec

import (
	"reflect"
	"slices"
	"sync"

	"github.com/mcproc/mcproc/internal/shape"
)

// Codec encodes and decodes with a fixed set of conversions. It is safe for
// concurrent use.
type Codec struct {
	// A server decodes an Input and encodes an Output. A client does the reverse.
	Input, Output             *shape.Set
	ClientInput, ClientOutput *shape.Set

	types       Types
	conversions []Conversion
	byType      map[reflect.Type]*functions
	prospects   sync.Map // *shape.Shape to prospect
}

// Types names the types of the package above that travel in a way of their own.
type Types struct {
	File     reflect.Type
	Envelope reflect.Type // see [shape.Options]

	// DecodeFile reads a File from its JSON, for a client.
	DecodeFile func(data []byte) (any, error)
}

// New returns a codec. Of two conversions for one type, the later wins.
func New(conversions ...Conversion) *Codec { return NewWith(Types{}, conversions...) }

// NewWith is like [New], for values that hold special types.
func NewWith(types Types, conversions ...Conversion) *Codec {
	c := &Codec{types: types, conversions: conversions, byType: map[reflect.Type]*functions{}}
	wires := map[reflect.Type]reflect.Type{}
	for _, conversion := range conversions {
		wires[conversion.From] = conversion.Wire
		c.byType[conversion.From] = conversion.functions
	}
	newSet := func(opts shape.Options) *shape.Set {
		opts.Wire = wires
		opts.File = types.File
		opts.Envelope = types.Envelope
		return shape.NewSet(opts)
	}
	c.Input = newSet(shape.Options{Input: true})
	c.Output = newSet(shape.Options{})
	c.ClientInput = newSet(shape.Options{Input: true, Client: true})
	c.ClientOutput = newSet(shape.Options{Client: true})
	return c
}

// With returns a codec that has the conversions of c, and then these.
//
// The procedures of a group ask for the same ones, one after another, and should
// share their shapes. So the last conversion remembers its latest codec, which
// thus lives no longer than the options do.
func (c *Codec) With(conversions ...Conversion) *Codec {
	if len(conversions) == 0 {
		return c
	}
	all := slices.Concat(c.conversions, conversions)
	memory := &all[len(all)-1].latest
	if latest := memory.Load(); latest != nil && latest.base == c && slices.Equal(latest.conversions, all) {
		return latest.Codec
	}
	extended := NewWith(c.types, all...)
	memory.Store(&extension{Codec: extended, base: c})
	return extended
}

// extension is a result of base.With.
type extension struct {
	*Codec
	base *Codec
}
