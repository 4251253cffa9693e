package rules

import (
	"errors"
	"reflect"
	"testing"

	"github.com/mcproc/mcproc/internal/shape"
)

// tagged returns a struct whose field V, with the key "v", has the rules. Its
// siblings are the string S and the int N.
func tagged[T any](rules string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{
		{Name: "V", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(`json:"v" validate:"` + rules + `"`)},
		{Name: "S", Type: reflect.TypeFor[string](), Tag: `json:"s"`},
		{Name: "N", Type: reflect.TypeFor[int](), Tag: `json:"n"`},
	})
}

// holding returns a value of tagged, whose V is v.
func holding[T any](v T, rules string) any {
	value := reflect.New(tagged[T](rules)).Elem()
	value.Field(0).Set(reflect.ValueOf(&v).Elem())
	return value.Interface()
}

func shapeOf(t *testing.T, goType reflect.Type, input bool) *shape.Shape {
	t.Helper()
	s, errs := shape.Of(goType, shape.Options{Input: input})
	if len(errs) > 0 {
		t.Fatal(errors.Join(errs...))
	}
	return s
}

// check returns the text of what is wrong with an input, or "".
func check(t *testing.T, c *Checker, input any) string {
	t.Helper()
	value := reflect.ValueOf(input)
	return textOf(c.Plan(shapeOf(t, value.Type(), true)).Check(t.Context(), value))
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// colour is a number that travels as a word.
type colour int

func (c colour) MarshalText() ([]byte, error) { return []byte([]string{"red", "green"}[c]), nil }

type contact struct {
	Email string `json:"email" validate:"email"`
}

func errorsOf(c *Checker, goType reflect.Type) string {
	errs, _ := c.Vet(goType)
	return textOf(errors.Join(errs...))
}

// fieldV returns the field with the key "v" of an input.
func fieldV(t *testing.T, goType reflect.Type) *shape.Field {
	t.Helper()
	return shapeOf(t, goType, true).Field("v")
}
