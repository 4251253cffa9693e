package shape_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/mcproc/mcproc/internal/shape"
)

type (
	Account struct {
		ID       int    `json:"id" jsonschema:"readOnly"`
		Password string `json:"password" jsonschema:"writeOnly"`
		Hash     string `json:"hash" jsonschema:"-"`
		Boss     *Account
	}
	Public  struct{ Account }
	Wrapper struct{ Account }

	named    interface{ Name() string }
	byValue  struct{}
	byTarget struct{}
	stamp    struct{ At time.Time }
	tagged   struct {
		Kind  string
		Value byValue
	}
	sealed[T any] struct{ value T }
	endless       *endless
)

func (byValue) Name() string                     { return "" }
func (*byTarget) Name() string                   { return "" }
func (stamp) Name() string                       { return "" }
func (stamp) MarshalText() ([]byte, error)       { return nil, nil }
func (s sealed[T]) MarshalJSON() ([]byte, error) { return fmt.Append(nil, s.value), nil }

func converting[T, Wire any]() shape.Options {
	return shape.Options{Wire: map[reflect.Type]reflect.Type{reflect.TypeFor[T](): reflect.TypeFor[Wire]()}}
}

func of[T any](opts shape.Options) *shape.Shape { return shape.NewSet(opts).Of(reflect.TypeFor[T]()) }

func keys(s *shape.Shape) string {
	var names []string
	for _, f := range s.Wire().Fields {
		names = append(names, f.Name)
	}
	return strings.Join(names, " ")
}

func TestWhichKeysTravel(t *testing.T) {
	routed := of[*Account](shape.Options{Input: true}).WithRoute([]string{"id", "hash"})
	for _, test := range []struct {
		name  string
		shape *shape.Shape
		want  string
	}{
		{"output", of[Account](shape.Options{}), "id Boss"},
		{"input", of[Account](shape.Options{Input: true}), "password Boss"},
		{"client's output", of[Account](shape.Options{Client: true}), "id Boss"},
		{"client's input", of[Account](shape.Options{Input: true, Client: true}), "id password Boss"},
		{"routed root", routed, "id password Boss"},
		{"below a routed root", routed.Wire().Field("Boss").Shape, "password Boss"},
	} {
		if got := keys(test.shape); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestWhichTypesAreConverted(t *testing.T) {
	redacting := of[*Account](converting[*Account, Account]())
	union := of[named](converting[named, tagged]())
	for _, test := range []struct {
		name  string
		shape *shape.Shape
		want  shape.Kind
	}{
		{"T by *T", of[Account](converting[*Account, string]()), shape.Converted},
		{"*T by T", of[*Account](converting[Account, string]()).Elem, shape.Converted},
		{"a redacted copy", redacting.Elem, shape.Struct},
		{"inside a redacted copy", redacting.Elem.Field("Boss").Shape, shape.Converted},
		{"an implementation", of[byValue](converting[named, string]()), shape.Converted},
		{"one by address", of[byTarget](converting[named, string]()), shape.Converted},
		{"one with methods", of[stamp](converting[named, string]()), shape.Text},
		{"one inside the Wire", union.Elem.Field("Value").Shape, shape.Struct},
		{"one in an any inside the Wire", union.Elem.Of(reflect.TypeFor[byValue]()), shape.Struct},
		{"the empty interface", of[byValue](converting[any, string]()), shape.Struct},
		{"a list of converted bytes", of[[]grade](converting[grade, string]()), shape.List},
	} {
		if test.shape.Kind != test.want {
			t.Errorf("%s: got kind %d, want %d", test.name, test.shape.Kind, test.want)
		}
	}
}

type grade uint8

func TestErrorsAndWarnings(t *testing.T) {
	type channels struct{ A, B chan int }
	for _, test := range []struct {
		name  string
		shape *shape.Shape
		want  string // "" for no report
	}{
		{"a Wire that embeds", of[Account](converting[Account, Public]()), ""},
		{"another that embeds", of[Wrapper](converting[*Account, Public]()), "make it a named field"},
		{"each field", of[channels](shape.Options{}), `field "B": JSON cannot carry chan int`},
		{"a pointer to itself", of[endless](shape.Options{}), "leads back to itself"},
		{"a tag in a marshaler", of[sealed[Account]](shape.Options{}), "the jsonschema tag of shape_test.Account.Password"},
		{"a Convert in a marshaler", of[stamp](converting[time.Time, int]()), "the Convert of time.Time"},
		{"a marshaler with neither", of[stamp](converting[int64, string]()), ""},
	} {
		got := ""
		for _, w := range test.shape.Warnings() {
			got += w.Text + "\n"
		}
		if err := errors.Join(test.shape.Errors()...); err != nil {
			got += err.Error()
		}
		if !strings.Contains(got, test.want) || (test.want == "" && got != "") {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
