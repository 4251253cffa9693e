package mcproc

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/shape"
	"github.com/mcproc/mcproc/internal/warning"
)

// Fields says which fields of the struct T travel, and which way, with no change
// to T. It is an [Option], and is usually set on the root [Group]:
//
//	mcproc.Fields[User]{Hide: []string{"PasswordHash"}, ReadOnly: []string{"ID"}}
//
// It holds wherever a T stands: by value or pointer, in lists, maps and
// interfaces, embedded, in error data and events, on every transport, and under a
// hand-written [Schema]. Several add up, and none can show what another hides.
// It cannot hold in what your code has already made of a T, such as a map, a
// json.RawMessage or another struct.
//
// The names are those of Go fields, promoted ones too. The name of an embedded
// struct stands for all its fields. An unknown name is a load error. So is
// withholding a field of a T that marshals itself, or that lies inside a type that
// does; for a value that is first met in an interface, that is a masked error.
type Fields[T any] struct {
	_ [0]func()

	// Only, unless it is nil, hides every other field, also one that is added later.
	Only []string
	// Hide names fields that are neither taken nor sent. To a caller, such a key is
	// unknown.
	Hide []string
	// ReadOnly names fields that are sent and never taken, such as an id. Such a key
	// is dropped from an input, unless the procedure's path or URI template names it.
	ReadOnly []string
	// WriteOnly names fields that are taken and never sent, such as a password.
	WriteOnly []string
	// Optional names fields that a caller may leave out, if their rules allow that.
	Optional []string
	// Describe gives descriptions, which replace those of tags and doc comments.
	Describe map[string]string
}

func (f Fields[T]) apply(c *config) error {
	policy, err := shape.NewPolicy(reflect.TypeFor[T](), shape.FieldNames{
		Only:      f.Only,
		Hide:      f.Hide,
		ReadOnly:  f.ReadOnly,
		WriteOnly: f.WriteOnly,
		Optional:  f.Optional,
		Describe:  f.Describe,
	})
	if err != nil {
		return err
	}
	c.wireSettings = appended(c.wireSettings, codec.Adjust(policy.AddTo))
	return nil
}

// futileOptionals warns of each key that Fields makes optional, but a rule requires.
func futileOptionals(input *shape.Shape, checker *rules.Checker) (warnings []warning.Warning) {
	input.EachOptional(func(f *shape.Field, path string) {
		if !f.Tag.Has("default") && checker.Zero(f) == rules.Fails {
			warnings = append(warnings, warning.OfInput(path,
				"Fields makes it optional, but its rules refuse the zero value, so it stays required"))
		}
	})
	return warnings
}

// warnOfIdleFields warns of each type whose Fields has no effect, which suggests
// that it names another type than the one that travels. Procedures that this
// registrar leaves out count too, since another may serve them.
func (l *loader) warnOfIdleFields(endpoints []*Endpoint) {
	settled := map[reflect.Type]bool{}
	for _, e := range endpoints {
		for _, t := range e.wire.codec.Output.PolicyTypes() {
			settled[t] = settled[t] || e.mayCarry(t)
		}
	}
	for _, e := range endpoints {
		for _, t := range e.wire.codec.Output.PolicyTypes() {
			if !settled[t] {
				l.warn(e, warning.New("no procedure under Fields[%v] declares that type in its input, output or errors; "+
					"check the type, and the group that the option is on", t))
			}
			settled[t] = true
		}
	}
}

// mayCarry reports whether the struct t can stand in what e declares.
func (e *Endpoint) mayCarry(t reflect.Type) bool {
	if e.output == OutputMCP {
		return true
	}
	carriers := []*shape.Shape{e.wire.codec.Input.Of(e.procedure.in)}
	if e.output != OutputFile {
		carriers = append(carriers, e.wire.codec.Output.Of(e.sentType()))
	}
	for _, spec := range e.declared {
		if spec.DataType != nil {
			carriers = append(carriers, e.wire.codec.Output.Of(spec.DataType))
		}
	}
	return slices.ContainsFunc(carriers, func(s *shape.Shape) bool { return s.MayCarry(t) })
}

// Opaque is for an adapter that encodes values itself and returns raw JSON, as
// fromgrpc does with protobuf messages. Other code does not need it.
//
// [Fields] cannot hide anything in such JSON. With Opaque, a Fields of a type for which
// encodes returns true is a load error, so nobody relies on it to keep a secret.
func Opaque(encodes func(reflect.Type) bool) Option {
	return optionFunc(func(c *config) error {
		if encodes == nil {
			return errors.New("the function of Opaque is nil; pass one, or remove the option")
		}
		c.opaque = appended(c.opaque, encodes)
		return nil
	})
}

// opaqueMistakes returns an error for each Fields that e's adapter would ignore.
func (e *Endpoint) opaqueMistakes() (mistakes []error) {
	for _, encodes := range e.opaque {
		for _, t := range e.wire.codec.Output.PolicyTypes() {
			if encodes(t) {
				mistakes = append(mistakes, fmt.Errorf("cannot hold for %v, which the procedure encodes by itself; "+
					"hide the field where it is declared, as a protobuf field with debug_redact or OUTPUT_ONLY", t))
			}
		}
	}
	return mistakes
}
