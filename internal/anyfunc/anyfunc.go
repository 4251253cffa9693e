// Package anyfunc gives any function the form of a handler: one input, one output
// and an error.
package anyfunc

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/mcproc/mcproc/internal/shape"
)

var (
	contextType = reflect.TypeFor[context.Context]()
	errorType   = reflect.TypeFor[error]()
	nothing     = reflect.TypeFor[struct{}]()
)

// A Func is a function with the types that it has as a handler.
type Func struct {
	In, Out reflect.Type

	fn           reflect.Value
	takesContext bool
	spreads      bool // the fields of In are the parameters
	returnsOut   bool
	returnsError bool
}

// Adapt returns fn as a handler whose input has the keys in names.
func Adapt(fn any, names []string) (*Func, error) {
	f := &Func{fn: reflect.ValueOf(fn)}
	if f.fn.Kind() != reflect.Func {
		return nil, fmt.Errorf("got a %T; pass a function", fn)
	}
	if f.fn.IsNil() {
		return nil, errors.New("the function is nil; pass one")
	}
	if err := errors.Join(f.readParameters(names), f.readResults()); err != nil {
		return nil, fmt.Errorf("%v: %w", f.fn.Type(), err)
	}
	return f, nil
}

func (f *Func) readParameters(names []string) (err error) {
	parameters := slices.Collect(f.fn.Type().Ins())
	if len(parameters) > 0 && parameters[0] == contextType {
		f.takesContext = true
		parameters = parameters[1:]
	}
	for _, parameter := range parameters {
		if parameter.Implements(contextType) {
			return fmt.Errorf("it takes a %v; only a context.Context can be given, as the first parameter", parameter)
		}
	}
	if names == nil && len(parameters) == 1 && shape.Indirect(parameters[0]).Kind() == reflect.Struct {
		f.In = parameters[0]
		return nil
	}
	if len(names) != len(parameters) {
		return fmt.Errorf("it has %d parameters beside any context, but params names %d; name each one", len(parameters), len(names))
	}
	f.spreads = true
	f.In, err = structOf(names, parameters, f.fn.Type().IsVariadic())
	return err
}

// structOf returns a struct with a field for each parameter.
func structOf(names []string, parameters []reflect.Type, isVariadic bool) (reflect.Type, error) {
	var fields []reflect.StructField
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("params has %q twice; give each parameter its own name", name)
		}
		options := "," // which lets "-" be a name
		if isVariadic && i == len(names)-1 {
			options = ",omitempty"
		}
		field := reflect.StructField{
			Name: "Parameter" + strconv.Itoa(i+1),
			Type: parameters[i],
			Tag:  reflect.StructTag("json:" + strconv.Quote(name+options) + " " + shape.ParameterTag),
		}
		if alone := reflect.StructOf([]reflect.StructField{field}); shape.Fields(alone)[0].Name != name {
			return nil, fmt.Errorf("params has %q, which cannot be a key; use a name with no comma, quote or backslash", name)
		}
		fields = append(fields, field)
	}
	return reflect.StructOf(fields), nil
}

func (f *Func) readResults() error {
	results := slices.Collect(f.fn.Type().Outs())
	if last := len(results) - 1; last >= 0 && isError(results[last]) {
		f.returnsError = true
		results = results[:last]
	}
	if len(results) > 1 || slices.Contains(results, errorType) {
		return errors.New("it must return (Out, error), Out, error or nothing; wrap it in a function that does")
	}
	f.Out = nothing
	if len(results) == 1 {
		f.returnsOut = true
		f.Out = results[0]
	}
	return nil
}

// isError is true of a service's own *AppError too, and of a list of errors. Taken
// for an output, that would be sent whole, as a success.
func isError(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Interface, reflect.Pointer, reflect.Slice, reflect.Map: // those that can be nil
		return t.Implements(errorType)
	}
	return false
}

// Call runs the function. in is a pointer to an In.
func (f *Func) Call(ctx context.Context, in any) (out any, err error) {
	call := f.fn.Call
	if f.fn.Type().IsVariadic() {
		call = f.fn.CallSlice
	}
	results := call(f.arguments(ctx, reflect.ValueOf(in).Elem()))

	out = struct{}{}
	if f.returnsOut {
		out = results[0].Interface()
	}
	if f.returnsError && !results[len(results)-1].IsNil() {
		err = results[len(results)-1].Interface().(error)
	}
	return out, err
}

func (f *Func) arguments(ctx context.Context, in reflect.Value) []reflect.Value {
	arguments := make([]reflect.Value, 0, f.fn.Type().NumIn())
	if f.takesContext {
		arguments = append(arguments, reflect.ValueOf(ctx))
	}
	if !f.spreads {
		return append(arguments, in)
	}
	for i := range in.NumField() {
		arguments = append(arguments, in.Field(i))
	}
	return arguments
}
