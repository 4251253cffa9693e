package codec

import (
	"bytes"
	"encoding"
	"encoding/base64"
	"encoding/json"
	"reflect"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/shape"
)

// leaf decodes a value that is read in one piece.
func (d *decoder) leaf(s *shape.Shape, v reflect.Value, literal jsontext.Value, quoted bool) error {
	kind := literal.Kind()
	switch {
	case s.Kind == shape.Opaque:
		return d.byMethod(s, v, literal)
	case s.Kind == shape.File:
		file, err := d.codec.types.DecodeFile(literal)
		v.Set(reflect.ValueOf(file))
		return err
	case kind == 'n':
		// As in encoding/json, null changes only what can be nil.
		if s.Kind != shape.Text && (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) {
			v.SetZero()
		}
		return nil
	case quoted && kind != '"':
		return errMismatch
	case quoted:
		return setQuoted(s, v, unquote(literal))
	case kind == '"':
		return setFromString(s, v, unquote(literal))
	}
	return setScalar(s, v, literal)
}

// setQuoted sets v from the text of a string that holds a scalar's JSON.
func setQuoted(s *shape.Shape, v reflect.Value, text []byte) error {
	if string(text) == "null" {
		return nil
	}
	if s.Kind != shape.String {
		return setScalar(s, v, text)
	}
	inner, err := jsontext.AppendUnquote(nil, text)
	if err == nil {
		v.SetString(string(inner))
	}
	return err
}

// setFromString sets v from the text of a JSON string.
func setFromString(s *shape.Shape, v reflect.Value, text []byte) error {
	switch s.Kind {
	case shape.String:
		v.SetString(string(text))
		return nil
	case shape.Text, shape.Time:
		return v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText(text)
	case shape.Number:
		return setScalar(s, v, text)
	case shape.Bytes:
		data, err := base64.StdEncoding.AppendDecode([]byte{}, text)
		if err == nil {
			v.SetBytes(data)
		}
		return err
	}
	return errMismatch
}

// setScalar sets v from a number or a boolean.
func setScalar(s *shape.Shape, v reflect.Value, text []byte) error {
	switch s.Kind {
	case shape.Bool:
		if string(text) != "true" && string(text) != "false" {
			return errMismatch
		}
		v.SetBool(string(text) == "true")
	case shape.Int:
		n, err := strconv.ParseInt(string(text), 10, s.Type.Bits())
		if err != nil {
			return err
		}
		v.SetInt(n)
	case shape.Uint:
		n, err := strconv.ParseUint(string(text), 10, s.Type.Bits())
		if err != nil {
			return err
		}
		v.SetUint(n)
	case shape.Float:
		f, err := strconv.ParseFloat(string(text), s.Type.Bits())
		if err != nil {
			return err
		}
		v.SetFloat(f)
	case shape.Number:
		if !isNumber(string(text)) {
			return errMismatch
		}
		v.SetString(string(text))
	default:
		return errMismatch
	}
	return nil
}

// unquote returns the text of a valid JSON string. It may share its memory.
func unquote(literal []byte) []byte {
	text := literal[1 : len(literal)-1]
	if bytes.IndexByte(text, '\\') >= 0 || !utf8.Valid(text) {
		text, _ = jsontext.AppendUnquote(nil, literal) // bad UTF-8 is replaced
	}
	return text
}

// untyped decodes the next value as encoding/json does into an any.
func (d *decoder) untyped() (any, error) {
	switch d.in.PeekKind() {
	case '{':
		return d.untypedObject()
	case '[':
		return d.untypedArray()
	}
	literal, err := d.in.ReadValue()
	if err != nil {
		return nil, err
	}
	switch literal.Kind() {
	case '"':
		return string(unquote(literal)), nil
	case '0':
		return untypedNumber(literal), nil
	case 'n':
		return nil, nil
	}
	return literal.Kind() == 't', nil
}

func (d *decoder) untypedObject() (any, error) {
	object := map[string]any{}
	d.begin()
	for d.in.PeekKind() != '}' {
		key, err := d.in.ReadValue()
		if err != nil {
			return nil, err
		}
		name := string(unquote(key))
		object[name], err = d.untyped()
		if err != nil {
			return nil, err
		}
	}
	return object, d.end()
}

func (d *decoder) untypedArray() (any, error) {
	array := []any{}
	d.begin()
	for d.in.PeekKind() != ']' {
		item, err := d.untyped()
		if err != nil {
			return nil, err
		}
		array = append(array, item)
	}
	return array, d.end()
}

// untypedNumber gives a float64, as encoding/json does, unless that would change
// the digits of a whole number or overflow.
func untypedNumber(literal []byte) any {
	const alwaysExactDigits = 15
	f, err := strconv.ParseFloat(string(literal), 64)
	if err != nil {
		return json.Number(literal)
	}
	isLongInteger := len(literal) > alwaysExactDigits && !bytes.ContainsAny(literal, ".eE")
	if isLongInteger && strconv.FormatFloat(f, 'f', -1, 64) != string(literal) {
		return json.Number(literal)
	}
	return f
}
