package codec

import (
	"encoding"
	"errors"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
	"github.com/mcproc/mcproc/internal/wellformed"
)

// legacy holds the options under which the JSON library acts as this package does.
var legacy = json.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	jsontext.EscapeForHTML(false),
	json.MatchCaseInsensitiveNames(false),
)

// byMethod writes a value of an Opaque or Text shape.
func (e *encoder) byMethod(s *shape.Shape, v reflect.Value) error {
	if v.CanAddr() {
		v = v.Addr()
	} else if s.NeedsAddress {
		return e.value(s.Unaddressed(), v, false)
	}
	receiver := v.Interface()
	if s.Kind == shape.Text {
		text, err := marshalText(receiver)
		if err != nil {
			return err
		}
		if !e.fits(len(text)) {
			return ErrTooLarge // before it is copied
		}
		return e.string(string(text), false)
	}
	if _, ok := receiver.(json.MarshalerTo); ok {
		return e.byStreamingMethod(s, receiver)
	}
	data, err := receiver.(json.Marshaler).MarshalJSON()
	if err != nil {
		return err
	}
	return e.foreignJSON(s, data)
}

// foreignJSON writes what a marshaler gave: checked, compact, and valid as UTF-8.
func (e *encoder) foreignJSON(s *shape.Shape, data []byte) (err error) {
	size := len(data)
	if !e.fits(size) {
		size = compactSize(data)
	}
	if err := e.reserve(size); err != nil {
		return err
	}
	start := len(e.out)
	e.out, err = jsontext.AppendFormat(e.out, wellformed.JSON(data), legacy)
	if err != nil {
		return err
	}
	e.watchRounding(e.out[start:]) // such as a big.Int
	if len(s.Imprints) > 0 {
		return checkImprints(s, e.out[start:])
	}
	return nil
}

func marshalText(receiver any) ([]byte, error) {
	if appender, ok := receiver.(encoding.TextAppender); ok {
		return appender.AppendText(nil)
	}
	return receiver.(encoding.TextMarshaler).MarshalText()
}

// byStreamingMethod has the JSON library call MarshalJSONTo. The values that the
// method hands back to the library come here again if they need their shape.
func (e *encoder) byStreamingMethod(s *shape.Shape, receiver any) error {
	parts := handedBack{owner: s}
	hook := json.MarshalToFunc(func(enc *jsontext.Encoder, pointer any) error {
		part, v := parts.claim(pointer)
		if part == nil {
			return errSkipHook
		}
		level := len(e.path)
		for token := range enc.StackPointer().Tokens() {
			e.path = append(e.path, issue.Key(token))
		}
		// In an array, the library still points at the item before this one.
		if kind, written := enc.StackIndex(enc.StackDepth()); kind == '[' {
			e.path = append(e.path[:level+enc.StackDepth()-1], issue.Index(int(written)))
		}
		literal, err := e.capture(func() error { return e.value(part, v, false) })
		if err != nil {
			return final(err)
		}
		e.path = e.path[:level]
		return enc.WriteValue(literal)
	})
	written := limitedWriter{buffer{limit: e.limit, fullBytes: e.fullBytes}}
	defer written.release()
	err := json.MarshalWrite(&written, receiver, legacy, json.WithMarshalers(hook),
		json.FormatNilSliceAsNull(e.NilAsNull), json.FormatNilMapAsNull(e.NilAsNull))
	if err != nil {
		return err
	}
	return e.foreignJSON(s, written.join())
}

// byMethod decodes a value of an Opaque shape.
func (d *decoder) byMethod(s *shape.Shape, v reflect.Value, literal []byte) error {
	receiver := v.Addr().Interface()
	if _, ok := receiver.(json.UnmarshalerFrom); !ok {
		return receiver.(json.Unmarshaler).UnmarshalJSON(literal)
	}
	// As with MarshalJSONTo, what the method hands back to the library comes here.
	parts := handedBack{owner: s}
	hook := json.UnmarshalFromFunc(func(dec *jsontext.Decoder, pointer any) error {
		part, v := parts.claim(pointer)
		if part == nil {
			return errSkipHook
		}
		literal, err := dec.ReadValue()
		if err != nil {
			return err
		}
		return final(d.codec.Decode(part, literal, v, false))
	})
	return json.Unmarshal(literal, receiver, legacy, json.WithUnmarshalers(hook))
}

// handedBack sorts the values that the JSON library shows to a hook.
type handedBack struct {
	owner   *shape.Shape
	started bool
}

// claim returns the shape of what pointer points to, or nil if the library would
// treat it as its shape says. The first value is the owner itself.
func (h *handedBack) claim(pointer any) (*shape.Shape, reflect.Value) {
	v := reflect.ValueOf(pointer).Elem()
	if !h.started {
		h.started = true
		return nil, v
	}
	s := h.owner.Of(v.Type())
	switch s.Kind {
	case shape.Converted, shape.File, shape.Number, shape.Any:
		return s, v
	}
	if s.Err != nil || len(s.Imprints) > 0 || len(s.Hidden) > 0 || len(s.ReadOnly) > 0 {
		return s, v
	}
	return nil, v
}

// final keeps a user's errors.ErrUnsupported from meaning "skip this hook".
func final(err error) error {
	if errors.Is(err, errSkipHook) {
		return errors.New(err.Error())
	}
	return err
}
