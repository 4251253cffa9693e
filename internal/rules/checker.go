package rules

import (
	"reflect"
	"sync"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/dialect"
	"github.com/mcproc/mcproc/internal/shape"
)

// stock is the validator for services that bring none. Without its option,
// "required" on a struct would be ignored.
var stock = sync.OnceValue(func() *validator.Validate {
	return validator.New(validator.WithRequiredStructEnabled())
})

// builtIns is the registry of a validator on which nothing has been registered.
var builtIns = sync.OnceValue(func() registry {
	r, _ := readRegistry(reflect.ValueOf(stock()).Elem()) // if this fails, so does each checker's own reading
	return r
})

// Checker applies rules with one validator, which reads one tag.
type Checker struct {
	validate *validator.Validate
	own      bool // the service's, which may know more than the tags show

	tagName    string
	tagNameErr error // why tagName is unknown; Vet reports it

	registry
	readable bool // without the registry, no tag has a certain meaning

	// OptionalByDefault says that only a rule or a tag makes a key required.
	OptionalByDefault bool

	// byField maps a *shape.Field to its *Set, for Of. It is filled while a type's
	// schema and plan are made, which is once for each type, and not on each call.
	byField sync.Map

	dialects dialect.List
	binding  *Checker // for Gin's tags, beside this one
	isGins   bool     // like Gin, it checks the structs in a list only under "dive"
}

// NewChecker returns a checker that uses v, or a stock validator if v is nil.
func NewChecker(v *validator.Validate) *Checker {
	if v == nil {
		return newChecker(stock())
	}
	c := newChecker(v)
	c.own = true
	return c
}

func newChecker(v *validator.Validate) *Checker {
	c := &Checker{validate: v}
	state := reflect.ValueOf(c.validate).Elem()
	c.tagName, c.tagNameErr = readTagName(state)
	c.registry, c.readable = readRegistry(state)
	return c
}

// isCustom reports whether the rule of this name runs the service's own code.
func (c *Checker) isCustom(name string) bool {
	if name == "validateFn" {
		return true // it comes with the validator, but calls a method of the value
	}
	own, registered := c.function(name)
	if !registered {
		return c.hasOwnAlias(name)
	}
	builtIn, isBuiltIn := builtIns().function(name)
	return !isBuiltIn || !own.isSameAs(builtIn)
}

// hasOwnAlias is false for the aliases that come with the validator, such as
// iscolor. Those are worded better whole.
func (c *Checker) hasOwnAlias(name string) bool {
	text, ok := c.aliases[name]
	return ok && text != builtIns().aliases[name]
}

// standsIn reports whether the validator checks another value in place of one of
// type t: what a custom type function returns, or a [validator.Valuer].
func (c *Checker) standsIn(t reflect.Type) bool {
	value := shape.Indirect(t)
	if _, ok := c.typeFuncs[value]; ok {
		return true
	}
	valuer := reflect.TypeFor[validator.Valuer]()
	if t.Kind() == reflect.Pointer {
		return reflect.PointerTo(value).Implements(valuer)
	}
	return t.Implements(valuer)
}

// standsInWithin is standsIn for t and all that it holds, down to a struct.
func (c *Checker) standsInWithin(t reflect.Type) bool {
	for layer := range layers(t) {
		if c.standsIn(layer) {
			return true
		}
	}
	return false
}

// ignoresRequiredStruct reports whether the validator was made without
// WithRequiredStructEnabled.
func (c *Checker) ignoresRequiredStruct() bool {
	failed, _ := c.try(reflect.ValueOf(struct{}{}), nil, "required")
	return !failed
}
