package shape

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/fieldtag"
)

// Field is a struct field that encoding/json sees.
type Field struct {
	Name  string
	Go    reflect.StructField   // its Index leads from the outermost struct
	Owner reflect.Type          // the struct that declares it
	Via   []reflect.StructField // the embedded fields above it

	Omittable bool // omitempty or omitzero

	// These are unset in the result of Fields.
	Parent  *Shape // the outermost struct
	Shape   *Shape
	Quoted  bool   // ",string" is in effect
	Literal string // Name as a JSON string

	// Tag is all that is said of the field beside its rules. Whoever describes it
	// reads this, never Go.Tag, since options may add to it.
	Tag      fieldtag.Tag
	TagError error // names a keyword that Tag lacks because it is unknown

	Optional bool // an option says that a caller may leave it out
	Chosen   bool // the Only of a Fields option names it

	CheckedFormat string // a format that a dialect has us enforce

	wantedKey string // the key that a dialect has for it, which may be taken
	doubt     error  // why a dialect's tag has no effect
	named     bool
	options   []string
	omitEmpty bool
	isZero    func(reflect.Value) bool // nil without omitzero
}

func newField(field reflect.StructField, at embedding, name string, options []string) Field {
	f := Field{
		Name:      cmp.Or(name, field.Name),
		Go:        field,
		Owner:     at.owner,
		Via:       at.via,
		named:     name != "",
		options:   options,
		omitEmpty: slices.Contains(options, "omitempty"),
	}
	if slices.Contains(options, "omitzero") {
		f.isZero = zeroTest(field)
	}
	f.Omittable = f.omitEmpty || f.isZero != nil
	return f
}

// In returns the field of a struct value. It reports false if the field lies
// behind an embedded pointer that is nil.
func (f *Field) In(parent reflect.Value) (reflect.Value, bool) {
	if len(f.Go.Index) == 1 {
		return parent.Field(f.Go.Index[0]), true
	}
	v, err := parent.FieldByIndexErr(f.Go.Index)
	return v, err == nil
}

// Omits reports whether omitempty or omitzero leaves the field's value v out.
func (f *Field) Omits(v reflect.Value) bool {
	if f.isZero != nil && f.isZero(v) {
		return true
	}
	return f.omitEmpty && isEmpty(v)
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.String, reflect.Map, reflect.Slice, reflect.Array:
		return v.Len() == 0
	case reflect.Struct, reflect.Func, reflect.Chan, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return false
	}
	return v.IsZero()
}

type zeroer interface{ IsZero() bool }

// zeroTest returns the test of omitzero: the type's own IsZero, if it has one.
func zeroTest(field reflect.StructField) func(reflect.Value) bool {
	switch {
	case !field.IsExported(): // reflection may not call its methods
		return reflect.Value.IsZero
	case implements[zeroer](field.Type):
		return func(v reflect.Value) bool { return holdsNil(v) || v.Interface().(zeroer).IsZero() }
	case implements[zeroer](reflect.PointerTo(field.Type)):
		return func(v reflect.Value) bool { return Addressable(v).Addr().Interface().(zeroer).IsZero() }
	}
	return reflect.Value.IsZero
}

func holdsNil(v reflect.Value) bool {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return !v.IsValid() || (v.Kind() == reflect.Pointer && v.IsNil())
}

// Addressable returns v if it has an address, and else a copy that has one.
func Addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// ParameterTag marks a field that stands for a parameter of a function.
const ParameterTag = `mcproc:"parameter"`

// HoldsParameters reports whether t is the struct of a function's parameters, which
// no user declared, and no message should print.
func HoldsParameters(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() > 0 && (&Field{Go: t.Field(0)}).IsParameter()
}

// IsParameter reports whether f stands for a parameter of a function.
func (f *Field) IsParameter() bool { return strings.HasSuffix(string(f.Go.Tag), ParameterTag) }

// BehindPointer reports whether f is absent while an embedded pointer is nil.
func (f *Field) BehindPointer() bool {
	return slices.ContainsFunc(f.Via, func(via reflect.StructField) bool { return via.Type.Kind() == reflect.Pointer })
}

// settable is false behind an unexported embedded pointer, which no decoder
// can allocate.
func (f *Field) settable() bool {
	return !slices.ContainsFunc(append(slices.Clip(f.Via), f.Go), func(step reflect.StructField) bool {
		return step.Type.Kind() == reflect.Pointer && !step.IsExported()
	})
}

// access joins the tags of f with those of the embedded fields above it.
func (f *Field) access() fieldtag.Access {
	joined := fieldtag.AccessOf(f.Go.Tag)
	for _, via := range f.Via {
		joined = joined.Join(fieldtag.AccessOf(via.Tag))
	}
	return joined
}
