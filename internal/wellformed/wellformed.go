// Package wellformed replaces invalid UTF-8 in JSON that others wrote. Many clients
// drop a whole message for one such byte, and encoding/json lets a marshaler's through.
package wellformed

import (
	"encoding/json"
	"reflect"
	"unicode/utf8"
)

// JSON replaces each invalid byte with U+FFFD, as is done in a Go string. It returns
// data itself if that has none.
func JSON(data []byte) []byte {
	if utf8.Valid(data) {
		return data
	}
	mended := make([]byte, 0, len(data))
	for _, r := range string(data) {
		mended = utf8.AppendRune(mended, r)
	}
	return mended
}

// Message mends one of the SDK's messages, where a user's JSON can stand wherever
// the type is any. It changes *message, but nothing that this refers to.
func Message(message any) { mend(reflect.ValueOf(message).Elem()) }

// mend replaces what v refers to with a mended copy.
func mend(v reflect.Value) {
	if !v.CanSet() || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			mend(v.Field(i))
		}
	case reflect.Pointer:
		v.Set(mendedCopy(v.Elem()).Addr())
	case reflect.Interface:
		mendInterface(v)
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return
		}
		items := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range v.Len() {
			items.Index(i).Set(mendedCopy(v.Index(i)))
		}
		v.Set(items)
	case reflect.Map:
		entries := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			entries.SetMapIndex(key, mendedCopy(value))
		}
		v.Set(entries)
	}
}

func mendedCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	mend(copied)
	return copied
}

func mendInterface(v reflect.Value) {
	if v.NumMethod() > 0 { // so it holds one of the SDK's own types
		v.Set(mendedCopy(v.Elem()))
		return
	}
	if data, err := json.Marshal(v.Interface()); err == nil && !utf8.Valid(data) {
		v.Set(reflect.ValueOf(json.RawMessage(JSON(data))))
	}
}
