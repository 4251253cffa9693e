package registry

import (
	"cmp"
	"encoding/base64"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// protojson works out a message's keys anew for every value, which would be most of
// the cost of a call. So plain messages are written here, and the rest are left to it. A
// property test holds the two to the same JSON.

// A layout is how the values of one message type are written.
type layout struct {
	isPlain bool         // it is no well-known type, and can have no extension
	fields  []keyedField // those that are sent
}

type keyedField struct {
	protoreflect.FieldDescriptor
	key []byte // quoted, with its colon
}

func (r *Registry) layoutOf(md protoreflect.MessageDescriptor) *layout {
	if known, ok := r.layouts.Load(md); ok {
		return known.(*layout)
	}
	l := &layout{isPlain: md.FullName().Parent() != "google.protobuf" && md.ExtensionRanges().Len() == 0}
	for i := range md.Fields().Len() {
		if field := md.Fields().Get(i); !r.IsSecret(field) {
			l.fields = append(l.fields, keyedField{field, append(appendString(nil, r.Key(field)), ':')})
		}
	}
	r.layouts.Store(md, l)
	return l
}

func (r *Registry) appendMessage(out []byte, m protoreflect.Message) (_ []byte, err error) {
	l := r.layoutOf(m.Descriptor())
	if !l.isPlain {
		data, err := r.byProtoJSON(m.Interface())
		return append(out, data...), err
	}
	out = append(out, '{')
	for _, field := range l.fields {
		if field.HasPresence() && !m.Has(field.FieldDescriptor) {
			continue
		}
		start := len(out)
		out = append(separated(out), field.key...)
		value := m.Get(field.FieldDescriptor)
		switch {
		case field.IsList():
			out, err = r.appendList(out, field.FieldDescriptor, value.List())
		case field.IsMap():
			out, err = r.appendMap(out, field.FieldDescriptor, value.Map())
		default:
			out, err = r.appendValue(out, field.FieldDescriptor, value)
		}
		out, err = unlessLeftOut(out, start, err)
		if err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

// unlessLeftOut takes back the member that begins at start, if its value is not sent.
func unlessLeftOut(out []byte, start int, err error) ([]byte, error) {
	if errors.Is(err, errLeftOut) {
		return out[:start], nil
	}
	return out, err
}

// separated adds a comma, unless an object or a list has just begun.
func separated(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}

func (r *Registry) appendList(out []byte, field protoreflect.FieldDescriptor, list protoreflect.List) (_ []byte, err error) {
	out = append(out, '[')
	for i := range list.Len() {
		start := len(out)
		out, err = r.appendValue(separated(out), field, list.Get(i))
		out, err = unlessLeftOut(out, start, err)
		if err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}

func (r *Registry) appendMap(out []byte, field protoreflect.FieldDescriptor, entries protoreflect.Map) (_ []byte, err error) {
	var keys []protoreflect.MapKey
	for key := range entries.Range {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, compareKeys)
	out = append(out, '{')
	for _, key := range keys {
		start := len(out)
		out = append(appendString(separated(out), key.String()), ':')
		out, err = r.appendValue(out, field.MapValue(), entries.Get(key))
		out, err = unlessLeftOut(out, start, err)
		if err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func compareKeys(a, b protoreflect.MapKey) int {
	switch a.Interface().(type) {
	case int32, int64:
		return cmp.Compare(a.Int(), b.Int())
	case uint32, uint64:
		return cmp.Compare(a.Uint(), b.Uint())
	}
	return cmp.Compare(a.String(), b.String())
}

func (r *Registry) appendValue(out []byte, field protoreflect.FieldDescriptor, v protoreflect.Value) ([]byte, error) {
	switch field.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return r.appendMessage(out, v.Message())
	case protoreflect.StringKind:
		return appendString(out, v.String()), nil
	case protoreflect.BoolKind:
		return strconv.AppendBool(out, v.Bool()), nil
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return strconv.AppendInt(out, v.Int(), 10), nil
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return strconv.AppendUint(out, v.Uint(), 10), nil
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return append(strconv.AppendInt(append(out, '"'), v.Int(), 10), '"'), nil
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return append(strconv.AppendUint(append(out, '"'), v.Uint(), 10), '"'), nil
	case protoreflect.FloatKind:
		return appendFloat(out, v.Float(), 32), nil
	case protoreflect.DoubleKind:
		return appendFloat(out, v.Float(), 64), nil
	case protoreflect.BytesKind:
		return append(base64.StdEncoding.AppendEncode(append(out, '"'), v.Bytes()), '"'), nil
	}
	return appendEnum(out, field.Enum(), v.Enum()), nil
}

func appendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // it replaces bad UTF-8, which proto2 allows
	return out
}

func appendFloat(out []byte, f float64, bits int) []byte {
	switch {
	case math.IsNaN(f):
		return append(out, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(out, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(out, `"-Infinity"`...)
	}
	return jsontext.AppendFloat(out, f, bits)
}

func appendEnum(out []byte, enum protoreflect.EnumDescriptor, number protoreflect.EnumNumber) []byte {
	if enum.FullName() == "google.protobuf.NullValue" {
		return append(out, "null"...)
	}
	if named := enum.Values().ByNumber(number); named != nil {
		return appendString(out, string(named.Name()))
	}
	return strconv.AppendInt(out, int64(number), 10)
}
