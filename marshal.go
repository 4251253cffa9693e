package mcproc

import (
	"context"
	"io"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
	"github.com/mcproc/mcproc/internal/stall"
)

// Marshal encodes an output, an event or an error as encoding/json encodes its
// address, but with e's conversions, without hidden and write-only keys, with nil
// slices and maps as [] and {}, and with HTML unescaped. A panic in a marshaler is
// an error, and so is a value that contains itself. Invalid UTF-8 is replaced, also
// in what a marshaler writes. The first integer beyond 2^53 is logged as a warning.
//
// Each [File] in v is passed to file, with its JSON path and its MIME type
// filled in, and stands as what that returns. If file is nil, a File stands as
// its content in base64.
func (e *Endpoint) Marshal(v any, file func(path []string, f File) (any, error)) (data []byte, err error) {
	ctx, v := stall.Unwrap(v)
	return e.marshal(v, codec.Encoding{File: erasedFile(ctx, file), Rounding: e.roundingWatcher()})
}

// marshal is Marshal with the encoding left to its caller, who may set a limit.
func (e *Endpoint) marshal(v any, how codec.Encoding) (data []byte, err error) {
	defer safe.Recover(&err)
	if e.wire.hasConversions() {
		v = e.wire.asDeclared(v, e.sentType())
		how.ErrorData = e.declaredData
	}
	return e.wire.codec.Marshal(e.wire.codec.Output, v, how)
}

// erasedFile adapts Marshal's file to the codec, which does not know the type File.
func erasedFile(ctx context.Context, file func(path []string, f File) (any, error)) func([]string, any) (any, error) {
	if file == nil {
		return fileContent(ctx)
	}
	return func(path []string, f any) (any, error) { return file(path, f.(File).typed(ctx)) }
}

// roundingWarner is an endpoint as it warns of an integer that JavaScript rounds. It
// waits for such a value, since most 64-bit fields never hold one.
type roundingWarner Endpoint

func (e *Endpoint) roundingWatcher() codec.RoundingWatcher {
	if e.wire.warnedOfRounding.Load() {
		return nil
	}
	return (*roundingWarner)(e)
}

func (w *roundingWarner) MayBeRounded(path issue.Path) {
	const longest = 200
	e := (*Endpoint)(w)
	if e.wire.warnedOfRounding.Swap(true) {
		return
	}
	_ = safe.Do(func() error { // the logger is the user's code, and must not fail the call
		e.log().Warn(`mcproc: the output has an integer beyond 2^53, which JavaScript clients round; `+
			`send it as a string, with ",string" in its json tag or with Convert`,
			"procedure", pathName(e.path), "field", issue.Clip(path.String(), longest))
		return nil
	})
}

// MarshalInput encodes an input as a caller sends it. It is for clients. It is
// like [Endpoint.Marshal], but keeps write-only keys. It keeps read-only ones too,
// since the server drops those that its route does not take.
func (e *Endpoint) MarshalInput(in any) (data []byte, err error) {
	defer safe.Recover(&err)
	in = e.wire.asDeclared(in, e.procedure.in)
	return e.wire.codec.Marshal(e.wire.codec.ClientInput, in, codec.Encoding{File: fileContent(context.Background())})
}

// Unmarshal decodes what [Endpoint.Marshal] wrote into the value that v points
// to. It is for clients: it checks no rules, keeps read-only keys and ignores
// unknown ones.
//
// A [File] is read from a base64 string, or from an object with the keys "name",
// "mimeType" and "data", which is base64.
func (e *Endpoint) Unmarshal(data []byte, v any) (err error) {
	defer safe.Recover(&err)
	return e.wire.codec.Unmarshal(e.wire.codec.ClientOutput, data, v)
}

// declaredData returns the data of an Error as the type that e declares for it.
func (e *Endpoint) declaredData(envelope any) any {
	public := envelope.(Error)
	i := slices.IndexFunc(e.declared, func(spec ErrorSpec) bool { return spec.describes(&public) })
	if i < 0 {
		return public.Data
	}
	return e.wire.asDeclared(public.Data, e.declared[i].DataType)
}

// fileContent lets a File stand as its bytes.
func fileContent(ctx context.Context) func(path []string, f any) (any, error) {
	return func(_ []string, f any) (any, error) { return io.ReadAll(stall.Reader(ctx, f.(File).body())) }
}

// wire is the way in which an endpoint's values travel as JSON.
type wire struct {
	codec *codec.Codec
	// checked is the declared type of the outputs that marshalWithoutBodies gets.
	// Reflection sets it, before any output can be checked.
	checked reflect.Type

	warnedOfRounding atomic.Bool
}

var plainCodec = codec.NewWith(codec.Types{
	File:       reflect.TypeFor[File](),
	Envelope:   reflect.TypeFor[Error](),
	DecodeFile: decodeFile,
})

func newWire(settings []codec.Setting) *wire {
	return &wire{codec: plainCodec.With(settings...)}
}

func (w *wire) hasConversions() bool { return len(w.codec.Output.Wire) > 0 }

// converts reports whether a value of type t travels as another type.
func (w *wire) converts(t reflect.Type) bool {
	return w.codec.Output.Converts(t) || w.codec.Output.Converts(shape.Indirect(t))
}

// asDeclared puts v back into the interface that it was declared as, if that is
// converted. An any has kept only the type of the value inside.
func (w *wire) asDeclared(v any, declared reflect.Type) any {
	if v == nil || declared == nil || declared.Kind() != reflect.Interface || !w.converts(declared) {
		return v
	}
	t := reflect.TypeOf(v)
	if !t.Implements(declared) || w.codec.Output.IsEnvelope(shape.Indirect(t)) {
		return v
	}
	pointer := reflect.New(declared)
	pointer.Elem().Set(reflect.ValueOf(v))
	return pointer.Interface()
}

// marshalErrorData encodes the data of an error, in which a File is a mistake.
func (w *wire) marshalErrorData(v any) ([]byte, error) {
	return w.codec.Marshal(w.codec.Output, v, codec.Encoding{})
}

// marshalWithoutBodies encodes an output for a check. Each File stands as an
// empty string, since its body can be read only once.
func (w *wire) marshalWithoutBodies(v any, limit int64) ([]byte, error) {
	blank := func([]string, any) (any, error) { return "", nil }
	return w.codec.Marshal(w.codec.Output, w.asDeclared(v, w.checked), codec.Encoding{File: blank, Limit: limit})
}
