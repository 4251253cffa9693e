package probe

import (
	"encoding/json"
	"errors"
	"reflect"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// subject is what samples are tried on: a type, or one key of a struct.
type subject struct {
	t reflect.Type

	field  *shape.Field  // nil for the type as a whole
	unsent reflect.Value // the field as the method leaves it if its key is absent
}

// trial is what became of one sample.
type trial struct {
	sample string
	value  reflect.Value
	err    error

	// read is set if the sample was accepted and left a trace. Some methods accept
	// everything, and ignore what they cannot use.
	read bool
}

func (s subject) try(sample string) trial {
	if s.field == nil {
		value, err := unmarshal(s.t, sample)
		return trial{sample: sample, value: value, err: err, read: err == nil && !isBlank(value)}
	}
	parent, err := unmarshal(s.t, member(s.field.Name, sample))
	value := fieldOf(parent, s.field)
	return trial{sample: sample, value: value, err: err, read: err == nil && !isBlank(value) && !equal(value, s.unsent)}
}

func (s subject) tryAll(samples []string) []trial {
	trials := make([]trial, len(samples))
	for i, sample := range samples {
		trials[i] = s.try(sample)
	}
	return trials
}

// isOfWrongType reports whether the JSON library refused the sample for its type.
func (t trial) isOfWrongType() bool {
	_, byStandard := errors.AsType[*json.UnmarshalTypeError](t.err)
	_, byLibrary := errors.AsType[*jsonv1.UnmarshalTypeError](t.err)
	return byStandard || byLibrary
}

// unmarshal decodes a sample into a fresh value.
func unmarshal(t reflect.Type, sample string) (reflect.Value, error) {
	fresh := reflect.New(t)
	err := safe.Do(func() error {
		return jsonv2.Unmarshal([]byte(sample), fresh.Interface(), jsonv1.DefaultOptionsV1())
	})
	return fresh.Elem(), err
}

// write returns the JSON of a value, or "" if it has none.
func write(v reflect.Value) string {
	var data []byte
	err := safe.Do(func() (err error) {
		data, err = jsonv1.Marshal(shape.Addressable(v).Addr().Interface())
		return err
	})
	if err != nil {
		return ""
	}
	return string(data)
}

// fieldOf returns a field of a struct, which is zero behind a nil pointer.
func fieldOf(parent reflect.Value, f *shape.Field) reflect.Value {
	value, ok := f.In(parent)
	if !ok || !value.CanInterface() {
		return reflect.Zero(f.Go.Type)
	}
	return value
}

func isBlank(v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len() == 0
	}
	return v.IsZero()
}

func equal(a, b reflect.Value) bool { return reflect.DeepEqual(a.Interface(), b.Interface()) }

// member returns an object with one key.
func member(name, value string) string {
	key, _ := json.Marshal(name) // a string always encodes
	return "{" + string(key) + ":" + value + "}"
}
