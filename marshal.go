package mcproc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// Marshal encodes v as encoding/json encodes its address, but with e's
// conversions, with nil slices and maps as [] and {}, and with HTML unescaped. A
// panic in a marshaler is an error.
//
// Each [File] in v is passed to file, with its JSON path and its MIME type
// filled in, and stands as what that returns. If file is nil, a File stands as
// its content in base64.
func (e *Endpoint) Marshal(v any, file func(path []string, f File) (any, error)) (data []byte, err error) {
	defer safe.Recover(&err)
	if data, ok := e.wire.direct.Load().Marshal(v); ok {
		return data, nil
	}
	// Few values hold files, and without them the encoder's plan can be cached.
	if data, err = e.wire.codec.Marshal(v); !errors.Is(err, errHoldsFile) {
		return data, err
	}
	return codec.MarshalReplacing(e.wire.codec, v, func(path []string, f File) (any, error) {
		if file == nil {
			return io.ReadAll(f.body())
		}
		return file(path, f.typed())
	})
}

// MarshalInput encodes an input as a caller sends it. It is for clients: it is
// like [Endpoint.Marshal], but keeps write-only keys.
func (e *Endpoint) MarshalInput(in any) ([]byte, error) { return e.Marshal(in, nil) }

// Unmarshal decodes what [Endpoint.Marshal] wrote into the value that v points
// to. It is for clients: it checks no rules and ignores unknown keys.
//
// A [File] is read from a base64 string, or from an object with the keys "name",
// "mimeType" and "data", which is base64.
func (e *Endpoint) Unmarshal(data []byte, v any) (err error) {
	defer safe.Recover(&err)
	return e.wire.codec.Unmarshal(data, v)
}

// wire is the way in which an endpoint's values travel as JSON.
type wire struct {
	conversions []codec.Conversion
	codec       *codec.Codec
	direct      atomic.Pointer[codec.Direct] // set by reflection, if the output allows
	files       shape.Finder[File]
}

func newWire(conversions []codec.Conversion) *wire {
	return &wire{conversions: conversions, codec: newCodec(conversions)}
}

// converts reports whether a value of type t travels as another type.
func (w *wire) converts(t reflect.Type) bool {
	return slices.ContainsFunc(w.conversions, func(c codec.Conversion) bool { return c.From == t || c.From == shape.Indirect(t) })
}

// marshalErrorData encodes the data of an error, in which a File is a mistake.
func (w *wire) marshalErrorData(v any) ([]byte, error) { return w.codec.Marshal(v) }

// marshalWithoutBodies encodes an output for a check. Each File stands as an
// empty string, since its body can be read only once.
func (w *wire) marshalWithoutBodies(v any) ([]byte, error) {
	return codec.MarshalReplacing(w.codec, v, func([]string, File) (any, error) { return "", nil })
}

// marshalStructured encodes the structured content of a result that a handler
// built itself. Nil slices and maps stay null there, as the SDK writes them.
func (w *wire) marshalStructured(v any) ([]byte, error) { return json.Marshal(v) }

var errHoldsFile = errors.New("mcproc: the value holds a file")

var plainCodec = sync.OnceValue(func() *codec.Codec { return codec.New(fileConversion()) })

func newCodec(conversions []codec.Conversion) *codec.Codec {
	if len(conversions) == 0 {
		return plainCodec()
	}
	return codec.New(append([]codec.Conversion{fileConversion()}, conversions...)...)
}

func fileConversion() codec.Conversion {
	return codec.Convert(func(File) (json.RawMessage, error) { return nil, errHoldsFile }, decodeFile)
}

func decodeFile(data json.RawMessage) (File, error) {
	var wire struct {
		Name     string `json:"name"`
		MIMEType string `json:"mimeType"`
		Data     []byte `json:"data"`
	}
	var target any = &wire
	if bytes.HasPrefix(data, []byte(`"`)) {
		target = &wire.Data
	}
	err := json.Unmarshal(data, target)
	return File{Name: wire.Name, MIMEType: wire.MIMEType, Body: bytes.NewReader(wire.Data)}, err
}
