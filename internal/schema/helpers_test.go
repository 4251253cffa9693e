package schema

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
)

// field returns a struct whose one field has the tag, and the key "v".
func field[T any](tag string) reflect.Type {
	if !strings.Contains(tag, `json:"`) {
		tag += ` json:"v"`
	}
	return reflect.StructOf([]reflect.StructField{{Name: "V", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(tag)}})
}

func shapeOf(t *testing.T, goType reflect.Type, opts shape.Options) *shape.Shape {
	t.Helper()
	s, errs := shape.Of(goType, opts)
	if len(errs) > 0 {
		t.Fatal(errors.Join(errs...))
	}
	return s
}

// inputOf leaves structs open, which keeps the wanted schemas short.
func inputOf(t *testing.T, goType reflect.Type) Result {
	t.Helper()
	return Input(shapeOf(t, goType, shape.Options{Input: true}), rules.NewChecker(nil), true)
}

func outputOf(t *testing.T, goType reflect.Type) Result {
	t.Helper()
	return Output(shapeOf(t, goType, shape.Options{}))
}

// document returns the schema of a result, which must be sound.
func document(t *testing.T, result Result) json.RawMessage {
	t.Helper()
	_, err := Compile(result.JSON)
	if err := errors.Join(err, errors.Join(result.Errors...)); err != nil {
		t.Error(err)
	}
	return result.JSON
}

// propertyV returns the schema of the key "v".
func propertyV(t *testing.T, result Result) json.RawMessage {
	t.Helper()
	return schemadoc.Parse(document(t, result)).Properties().Get("v")
}

func wantJSON(t *testing.T, subject any, got json.RawMessage, want string) {
	t.Helper()
	var gotValue, wantValue any
	err := errors.Join(json.Unmarshal(got, &gotValue), json.Unmarshal([]byte(want), &wantValue))
	if err != nil || !reflect.DeepEqual(gotValue, wantValue) {
		t.Errorf("%v:\n got %s\nwant %s\n%v", subject, got, want, err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}
