package rules

// This file chooses the validators for a shape's dialects.

import (
	"reflect"
	"slices"
	"sync"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/dialect"
	"github.com/mcproc/mcproc/internal/shape"
)

// MaxCheckers is the most that [Checker.All] returns.
const MaxCheckers = 2

// CheckerFor is [NewChecker] for the dialects of a shape. Under Gin's, a second
// checker reads the binding tags. own serves whichever tag it reads, and is never
// changed.
func CheckerFor(s *shape.Shape, own *validator.Validate) *Checker {
	dialects := s.Dialects()
	given := NewChecker(own)
	if len(dialects) == 0 {
		return given
	}

	ownIsGins := dialects.Has(dialect.Gin) && given.tagName == dialect.BindingTag
	first := given
	if own == nil || ownIsGins {
		first = stockChecker(s, "validate")
	}
	first.dialects = dialects
	if !dialects.Has(dialect.Gin) {
		return first
	}

	first.binding = given
	if !ownIsGins {
		first.binding = stockChecker(s, dialect.BindingTag)
	}
	first.binding.dialects = dialects
	first.binding.isGins = true
	return first
}

// All returns c, and the checker of binding tags if there is one. Of, Zero and
// Unreached speak for one checker. The other methods speak for all.
func (c *Checker) All() []*Checker {
	if c.binding == nil {
		return []*Checker{c}
	}
	return []*Checker{c, c.binding}
}

// TagNames returns the tags that hold rules.
func (c *Checker) TagNames() []string {
	var names []string
	for _, each := range c.All() {
		names = append(names, each.tagName)
	}
	return names
}

// OfItems is [Checker.Of] for the first checker that has rules for the items of f.
func (c *Checker) OfItems(f *shape.Field) *Set {
	set := c.Of(f)
	if set.Items == nil && c.binding != nil {
		return c.binding.Of(f)
	}
	return set
}

// stockKind is what sets one stock validator apart from another.
type stockKind struct {
	tagName string
	swag    bool
}

// stocks holds a validator for each stockKind, as each caches the types that it has seen.
var stocks sync.Map

func stockChecker(s *shape.Shape, tagName string) *Checker {
	kind := stockKind{tagName: tagName, swag: s.Dialects().Has(dialect.Swag)}
	if nulls := ruledNulls(s, tagName); len(nulls) > 0 {
		v := kind.build()
		for _, null := range nulls {
			v.RegisterCustomTypeFunc(pointerTo(null.ByDialect), reflect.Zero(null.Type).Interface())
		}
		return newChecker(v)
	}
	v, ok := stocks.Load(kind)
	if !ok {
		v, _ = stocks.LoadOrStore(kind, kind.build())
	}
	return newChecker(v.(*validator.Validate))
}

func (k stockKind) build() *validator.Validate {
	var options []validator.Option
	if k.tagName != dialect.BindingTag { // Gin's ignores "required" on a struct
		options = append(options, validator.WithRequiredStructEnabled())
	}
	v := validator.New(options...)
	v.SetTagName(k.tagName)
	if k.swag {
		v.RegisterAlias("optional", "omitempty")
	}
	return v
}

// ruledNulls returns the shapes of the types like sql.NullString that have rules on them.
func ruledNulls(root *shape.Shape, tagName string) []*shape.Shape {
	if !root.Dialects().Has(dialect.SQL) {
		return nil
	}
	var nulls []*shape.Shape
	eachField(root.Type, func(_ reflect.Type, field reflect.StructField, _ string) bool {
		if field.Tag.Get(tagName) == "" {
			return true
		}
		s := root.Of(innermost(field.Type))
		if s.ByDialect != nil && !slices.Contains(nulls, s) {
			nulls = append(nulls, s)
		}
		return true
	})
	return nulls
}

// isNull reports whether rules see a t through [pointerTo]. Only a stock validator has it.
func (c *Checker) isNull(t reflect.Type) bool {
	_, hasTypeFunc := c.typeFuncs[t]
	return hasTypeFunc && !c.own
}

// pointerTo has rules see a type like sql.NullString as they would a *string.
func pointerTo(null *dialect.Conversion) validator.CustomTypeFunc {
	return func(v reflect.Value) any {
		pointer, _ := null.Encode(v) // it never fails
		return pointer.Interface()
	}
}

// holdsUndived reports whether a t has a list or map that the rules do not enter.
func (s *Set) holdsUndived(t reflect.Type) bool {
	containers := 0
	for layer := range layers(t) {
		if isContainer(layer) {
			containers++
		}
	}
	return containers > s.depth()
}
