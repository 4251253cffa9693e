package codec

import (
	"bytes"
	"encoding/json"
	"reflect"

	jsonv2 "github.com/go-json-experiment/json"
)

// Reshape prepares a message that encoding/json will encode, such as a result of
// the SDK. Each value in an any that would travel otherwise by its shape is replaced
// with its JSON. Reshape changes *message, but nothing that this refers to. If the
// values pass limit bytes, the error is [ErrTooLarge].
func (c *Codec) Reshape(message any, limit int64) error {
	r := reshaper{codec: c, room: limit}
	target := reflect.ValueOf(message).Elem()
	if replacement := r.replace(target); replacement.IsValid() {
		target.Set(replacement)
	}
	return r.err
}

type reshaper struct {
	codec *Codec
	room  int64 // the bytes that further values may take
	depth int
	err   error
}

// unchanged says that a value needs no replacement.
var unchanged reflect.Value

// replace returns a changed copy of v, or unchanged.
func (r *reshaper) replace(v reflect.Value) reflect.Value {
	if r.depth > maxNesting {
		r.err = errTooDeep
	}
	if r.err != nil || isNil(v) {
		return unchanged
	}
	r.depth++
	defer func() { r.depth-- }()

	switch v.Kind() {
	case reflect.Interface:
		if v.NumMethod() == 0 {
			return r.replaceValue(v.Interface())
		}
		return r.replace(v.Elem()) // one of the message's own types
	case reflect.Pointer:
		if elem := r.replace(v.Elem()); elem.IsValid() {
			return copyOf(elem).Addr()
		}
	case reflect.Struct:
		return r.replaceFields(v)
	case reflect.Slice:
		return r.replaceItems(v)
	case reflect.Map:
		return r.replaceEntries(v)
	}
	return unchanged
}

// replaceValue leaves as it is what needs no shape, for middleware that reads it.
func (r *reshaper) replaceValue(v any) reflect.Value {
	if _, isEncoded := v.(json.RawMessage); isEncoded {
		return unchanged
	}
	shaped, err := r.codec.Marshal(r.codec.Output, v, Encoding{NilAsNull: true, Limit: max(r.room, 1)})
	if err != nil {
		r.err = err
		return unchanged
	}
	r.room -= int64(len(shaped))
	if plain, err := jsonv2.Marshal(v, legacy); err == nil && bytes.Equal(plain, shaped) {
		return unchanged
	}
	return reflect.ValueOf(json.RawMessage(shaped))
}

func (r *reshaper) replaceFields(v reflect.Value) reflect.Value {
	copied := unchanged
	for i := range v.NumField() {
		if !v.Field(i).CanInterface() {
			continue
		}
		field := r.replace(v.Field(i))
		if !field.IsValid() {
			continue
		}
		if !copied.IsValid() {
			copied = copyOf(v)
		}
		copied.Field(i).Set(field)
	}
	return copied
}

func (r *reshaper) replaceItems(v reflect.Value) reflect.Value {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		return unchanged
	}
	copied := unchanged
	for i := range v.Len() {
		item := r.replace(v.Index(i))
		if !item.IsValid() {
			continue
		}
		if !copied.IsValid() {
			copied = reflect.AppendSlice(reflect.Zero(v.Type()), v)
		}
		copied.Index(i).Set(item)
	}
	return copied
}

func (r *reshaper) replaceEntries(v reflect.Value) reflect.Value {
	copied := unchanged
	for _, key := range v.MapKeys() {
		entry := r.replace(v.MapIndex(key))
		if !entry.IsValid() {
			continue
		}
		if !copied.IsValid() {
			copied = copyOfMap(v)
		}
		copied.SetMapIndex(key, entry)
	}
	return copied
}

func copyOf(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

func copyOfMap(v reflect.Value) reflect.Value {
	copied := reflect.MakeMapWithSize(v.Type(), v.Len())
	for key, value := range v.Seq2() {
		copied.SetMapIndex(key, value)
	}
	return copied
}
