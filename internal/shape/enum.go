package shape

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/mcproc/mcproc/internal/safe"
)

// membersOf is nil for outputs, which may hold a value that has since been retired.
func (set *Set) membersOf(t reflect.Type) []reflect.Value {
	if !set.checksInput() {
		return nil
	}
	return set.Enums[t]
}

// SpelledMembers returns the JSON of each of s.Members.
func (s *Shape) SpelledMembers() ([]json.RawMessage, error) {
	var literals []json.RawMessage
	for _, member := range s.Members {
		literal, ok := s.set.Spell(member)
		if !ok {
			return nil, fmt.Errorf("the Enum of %v has the member %v, which no JSON decodes to; "+
				"remove it, or give the type methods that read what they write", s.Type, member)
		}
		literals = appendNew(literals, literal)
	}
	return literals, nil
}

// KnownValues returns the JSON of the values that a type's Values method or its
// constants name. There may be others.
func (s *Shape) KnownValues() []json.RawMessage {
	isScalar := slices.Contains([]Kind{Opaque, Text, Int, Uint, Float, String}, s.Kind)
	if !isScalar || s.Type.PkgPath() == "" || s.set == nil || s.set.Spell == nil {
		return nil
	}
	values := listedValues(s.Type)
	if values == nil && s.set.Constants != nil {
		for _, constant := range s.set.Constants(s.Type) {
			values = append(values, reflect.ValueOf(constant))
		}
	}
	var literals []json.RawMessage
	for _, value := range values {
		if literal, ok := s.set.Spell(value); ok {
			literals = appendNew(literals, literal)
		}
	}
	return literals
}

// listedValues calls the method Values, as the AWS SDK, ent and enumer write it. It
// returns values of the type itself, or their names.
func listedValues(t reflect.Type) []reflect.Value {
	method := reflect.New(t).MethodByName("Values")
	if !method.IsValid() || method.Type().NumIn() != 0 || method.Type().NumOut() != 1 {
		return nil
	}
	list := method.Type().Out(0)
	if list.Kind() != reflect.Slice || (list.Elem() != t && list.Elem() != reflect.TypeFor[string]()) {
		return nil
	}
	values, _ := safe.Get(func() (values []reflect.Value) { // a method that panics lists none
		for _, value := range method.Call(nil)[0].Seq2() {
			values = append(values, value)
		}
		return values
	})
	return values
}

func appendNew(literals []json.RawMessage, literal json.RawMessage) []json.RawMessage {
	if slices.ContainsFunc(literals, func(other json.RawMessage) bool { return string(other) == string(literal) }) {
		return literals
	}
	return append(literals, literal)
}
