package rules

// This file holds all that leans on ways of the validator which it does not
// promise to keep. Each has a test in validator_test.go that fails if they
// change, and each says what happens until then.

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// readTagName returns the name of the tag that a [validator.Validate] reads.
// SetTagName has no getter, and Gin's validator reads "binding".
//
// If the private field goes, the load fails: a guess would leave the service's
// rules unvetted and out of its schemas.
func readTagName(validate reflect.Value) (string, error) {
	name, ok := readPrivate[string](validate, "tagName")
	if !ok {
		return "", errors.New("the tag name of Validation.Validator cannot be read; " +
			"use the version of go-playground/validator that mcproc requires")
	}
	return name, nil
}

// registry is what has been registered on a validator. Each part can change what
// a tag means, and none has a getter. The maps are the validator's own.
type registry struct {
	aliases   map[string]string
	mapRules  map[reflect.Type]map[string]string // by Go name; they replace a field's tag
	typeFuncs map[reflect.Type]validator.CustomTypeFunc
	functions reflect.Value // a map of a private type; see function

	found *sync.Map // the functions that have been read, by name
}

// readRegistry reads the registry of a [validator.Validate].
//
// If a private field changes it reports false. No rule is then advertised, and
// the validator alone judges each call.
func readRegistry(validate reflect.Value) (registry, bool) {
	aliases, hasAliases := readPrivate[map[string]string](validate, "aliases")
	mapRules, hasMapRules := readPrivate[map[reflect.Type]map[string]string](validate, "rules")
	typeFuncs, hasTypeFuncs := readPrivate[map[reflect.Type]validator.CustomTypeFunc](validate, "customFuncs")
	functions := validate.FieldByName("validations")
	if !hasAliases || !hasMapRules || !hasTypeFuncs || !holdsFunctions(functions) {
		return registry{}, false
	}
	r := registry{aliases: aliases, mapRules: mapRules, typeFuncs: typeFuncs, functions: unlock(functions), found: &sync.Map{}}
	return r, true
}

func readPrivate[T any](owner reflect.Value, name string) (value T, ok bool) {
	field := owner.FieldByName(name)
	if !field.IsValid() {
		return value, false
	}
	return reflect.TypeAssert[T](unlock(field))
}

// unlock lets reflection read a private field, which must have an address.
func unlock(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// function is a rule as the validator keeps it. The two types have one layout.
type function struct {
	fn                 validator.FuncCtx
	runValidationOnNil bool
}

// holdsFunctions reports whether v maps names to a twin of function.
func holdsFunctions(v reflect.Value) bool {
	if v.Kind() != reflect.Map || v.Type().Key() != reflect.TypeFor[string]() {
		return false
	}
	theirs := v.Type().Elem()
	ours := reflect.TypeFor[function]()
	if theirs.Kind() != reflect.Struct || theirs.NumField() != ours.NumField() {
		return false
	}
	for i := range ours.NumField() {
		if theirs.Field(i).Name != ours.Field(i).Name || theirs.Field(i).Type != ours.Field(i).Type {
			return false
		}
	}
	return true
}

// function returns the rule that is registered under a name.
func (r registry) function(name string) (function, bool) {
	if !r.functions.IsValid() {
		return function{}, false
	}
	if known, ok := r.found.Load(name); ok {
		return known.(function), true
	}
	entry := r.functions.MapIndex(reflect.ValueOf(name))
	if !entry.IsValid() {
		return function{}, false
	}
	read := *(*function)(shape.Addressable(entry).Addr().UnsafePointer())
	r.found.Store(name, read)
	return read, true
}

// isSameAs reports whether f is still the built-in rule that a new validator has
// under its name. A service may register its own "max" or "email" over it.
//
// The validator wraps each rule in a closure that captures only the rule. Go lays
// that out as two words: the wrapper's code, and the rule. The second is read only
// if the first is the built-in's, so the closure is known to have it.
//
// If two validators stop agreeing here, every rule counts as the service's own,
// and none becomes a keyword.
func (f function) isSameAs(builtIn function) bool {
	if reflect.ValueOf(f.fn).Pointer() != reflect.ValueOf(builtIn.fn).Pointer() {
		return false
	}
	return f.wrapped() == builtIn.wrapped()
}

func (f function) wrapped() uintptr {
	type closure struct {
		_        uintptr // the code
		captured uintptr
	}
	return (*(**closure)(unsafe.Pointer(&f.fn))).captured
}

// knows reports whether v can parse a tag. It has no method for that, but panics
// at a fault. After omitempty nothing runs on nil, so the tag is only parsed.
//
// If a rule did run, its failure or panic would fail the load.
func knows(v *validator.Validate, tag string) bool {
	return safe.Do(func() error { return v.Var(nil, "omitempty,"+tag) }) == nil
}

// try runs tag on a value, as if it were a field of a zero owner. The error is a
// panic, which is how the validator says that a rule does not fit a type.
//
// What it finds only informs the load and the schema. Every call is still
// checked by the validator itself.
func (c *Checker) try(value reflect.Value, owner reflect.Type, tag string) (failed bool, err error) {
	return safe.Get(func() bool {
		if isRecord(shape.Indirect(value.Type())) {
			// Without a key the validator ignores a struct's tag. With one it would
			// go on to the struct's fields, but for nostructlevel.
			return c.validate.VarWithKey("value", value.Interface(), tag+",nostructlevel") != nil
		}
		// The other value is where a rule such as gtfield looks for its sibling.
		return c.validate.VarWithValue(value.Interface(), reflect.Zero(owner).Interface(), tag) != nil
	})
}

// errMisfit is a panic of the validator's own code. It is how a built-in rule
// meets a value that it does not apply to, such as a number under ne=none.
var errMisfit = errors.New("a built-in rule does not apply to the value")

// guard runs the validator, and turns a panic into errMisfit or a [safe.Panic].
// Such panics have no type, and many texts, so it goes by where they were raised.
//
// If that cannot be told, the call is still refused, as an internal error.
func guard(validate func() error) (err error) {
	defer safe.Recover(&err)
	defer func() {
		switch value := recover(); {
		case value == nil:
		case raisedByValidator():
			err = errMisfit
		default:
			panic(value) // the stack still shows where it began
		}
	}()
	return validate()
}

// raisedByValidator reports whether the panic in progress began in the validator,
// or in the runtime or reflect on its behalf. A deferred function must call it.
func raisedByValidator() bool {
	const ownFrames = 3 // Callers, this function and the deferred one
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || !actsForItsCaller(frame.Function) {
			return strings.HasPrefix(frame.Function, reflect.TypeFor[validator.Validate]().PkgPath()+".")
		}
	}
}

// actsForItsCaller goes by a function's full name. The last two are a type's
// hash and equality, which the compiler writes.
func actsForItsCaller(function string) bool {
	for _, prefix := range []string{"runtime.", "reflect.", "internal/", "type:.hash.", "type:.eq."} {
		if strings.HasPrefix(function, prefix) {
			return true
		}
	}
	return false
}

// namespaceIn returns where in a struct of type root a namespace lies, in Go
// names: "To[1].Email". The validator gives no path but this text, and starts it
// with the name of the type, if there is one.
//
// A namespace that cannot be followed is reported at the last place that could.
func namespaceIn(root reflect.Type, namespace string) string {
	return strings.TrimPrefix(namespace, root.Name()+".")
}

// keyInNamespace spells a map's key as the validator does between brackets.
func keyInNamespace(key reflect.Value) string { return fmt.Sprint(key) }
