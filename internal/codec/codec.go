// Package codec moves values to and from JSON by following their shapes. It
// agrees with encoding/json, except that nil slices and maps are empty, HTML is
// not escaped, names match by case, conversions apply, and only the fields that a
// shape has travel.
//
// A shape is worked out once for each type, and serves as the plan.
package codec

import (
	"reflect"
	"sync"

	"github.com/mcproc/mcproc/internal/shape"
)

// Codec encodes and decodes with a fixed list of settings. It is safe for
// concurrent use.
type Codec struct {
	// A server decodes an Input and encodes an Output. A client does the reverse.
	Input, Output             *shape.Set
	ClientInput, ClientOutput *shape.Set

	types     Types
	settings  []Setting
	byType    map[reflect.Type]*functions
	prospects sync.Map // *shape.Shape to prospect
}

// Types names the types of the package above that travel in a way of their own.
type Types struct {
	File     reflect.Type
	Envelope reflect.Type // see [shape.Options]

	// DecodeFile reads a File from its JSON, for a client.
	DecodeFile func(data []byte) (any, error)
}

// New returns a codec. Of two conversions for one type, the later wins.
func New(conversions ...Conversion) *Codec {
	var settings []Setting
	for _, conversion := range conversions {
		settings = append(settings, conversion)
	}
	return NewWith(Types{}, settings...)
}

// NewWith is like [New], for values that hold special types.
func NewWith(types Types, settings ...Setting) *Codec {
	c := &Codec{types: types, settings: settings, byType: map[reflect.Type]*functions{}}
	common := shape.Options{Wire: map[reflect.Type]reflect.Type{}, File: types.File, Envelope: types.Envelope}
	common.Spell = c.spell
	for _, setting := range settings {
		setting.applyTo(c, &common)
	}
	newSet := func(input, client bool) *shape.Set {
		opts := common
		opts.Input = input
		opts.Client = client
		return shape.NewSet(opts)
	}
	c.Input = newSet(true, false)
	c.Output = newSet(false, false)
	c.ClientInput = newSet(true, true)
	c.ClientOutput = newSet(false, true)
	return c
}
