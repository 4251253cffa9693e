package rules

import (
	"reflect"
	"slices"
	"sync"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/shape"
)

// stock is the validator for services that bring none. Without its option,
// "required" on a struct would be ignored.
var stock = sync.OnceValue(func() *validator.Validate {
	return validator.New(validator.WithRequiredStructEnabled())
})

// Checker applies rules with one validator.
type Checker struct {
	validate *validator.Validate
	own      bool // the service's, which may know more than the tags show

	tagName    string
	tagNameErr error // why tagName is unknown; Vet reports it
}

// NewChecker returns a checker that uses v, or a stock validator if v is nil.
func NewChecker(v *validator.Validate) *Checker {
	if v == nil {
		return &Checker{validate: stock(), tagName: "validate"}
	}
	c := &Checker{validate: v, own: true}
	c.tagName, c.tagNameErr = readTagName(reflect.ValueOf(v).Elem())
	return c
}

// Of returns the rules of a field.
func (c *Checker) Of(field reflect.StructField) *Set { return Parse(field.Tag.Get(c.tagName)) }

// Unreached reports whether a tag on an embedded struct turns f's rules off.
func (c *Checker) Unreached(f *shape.Field) bool {
	return slices.ContainsFunc(f.Via, func(via reflect.StructField) bool { return c.Of(via).Shallow() })
}
