package schema_test

import (
	"math"
	"math/rand/v2"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
)

// A filler gives messages random values, most of them at the edges of their types.
type filler struct {
	*rand.Rand
	registry *registry.Registry
}

func pick[T any](f filler, choices ...T) T { return choices[f.IntN(len(choices))] }

func (f filler) message(m protoreflect.Message, depth int) {
	md := m.Descriptor()
	if sample := f.wellKnown(md.FullName()); sample != nil {
		must(0, proto.Unmarshal(must(proto.Marshal(sample)), m.Interface()))
		return
	}
	for i := range md.Fields().Len() {
		f.field(m, md.Fields().Get(i), depth)
	}
	for _, extension := range f.registry.Extensions(md) {
		f.field(m, must(f.registry.FindExtensionByName(extension.FullName())).TypeDescriptor(), depth)
	}
}

func (f filler) field(m protoreflect.Message, field protoreflect.FieldDescriptor, depth int) {
	isLeftOut := f.IntN(3) == 0 || (depth <= 0 && field.Message() != nil)
	switch {
	case isLeftOut && field.Cardinality() != protoreflect.Required:
	case field.IsMap():
		entries := m.Mutable(field).Map()
		for range f.IntN(3) {
			entries.Set(f.scalar(field.MapKey()).MapKey(), f.value(field.MapValue(), entries.NewValue(), depth))
		}
	case field.IsList():
		items := m.Mutable(field).List()
		for range 1 + f.IntN(3) {
			items.Append(f.value(field, items.NewElement(), depth))
		}
	default:
		m.Set(field, f.value(field, m.NewField(field), depth))
	}
}

func (f filler) value(field protoreflect.FieldDescriptor, blank protoreflect.Value, depth int) protoreflect.Value {
	if field.Message() == nil {
		return f.scalar(field)
	}
	f.message(blank.Message(), depth-1)
	return blank
}

func (f filler) scalar(field protoreflect.FieldDescriptor) protoreflect.Value {
	small := f.IntN(12)
	float := pick(f, float64(small), -0.1, 1e-7, 1e21, math.MaxFloat32, math.NaN(), math.Inf(1), math.Inf(-1))
	text := pick(f, "", "a", "foo", "null", " 5 ", "[1]", "<é\x00😀>")
	switch field.Kind() {
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(pick(f, true, false))
	case protoreflect.StringKind:
		return protoreflect.ValueOf(text)
	case protoreflect.BytesKind:
		return protoreflect.ValueOf([]byte(text))
	case protoreflect.FloatKind:
		return protoreflect.ValueOf(float32(float))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(float)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOf(pick(f, int32(small), math.MinInt32, math.MaxInt32))
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return protoreflect.ValueOf(pick(f, int64(small), math.MinInt64, math.MaxInt64))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOf(pick(f, uint32(small), math.MaxUint32))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOf(pick(f, uint64(small), math.MaxUint64))
	default:
		return protoreflect.ValueOf(f.enum(field.Enum()))
	}
}

func (f filler) enum(ed protoreflect.EnumDescriptor) protoreflect.EnumNumber {
	known := ed.Values().Get(f.IntN(ed.Values().Len())).Number()
	if ed.IsClosed() || ed.Name() == "NullValue" {
		return known
	}
	return pick(f, known, known, 77, math.MinInt32)
}

// wellKnown returns a sample of a type that not every value of its fields makes valid, or nil.
func (f filler) wellKnown(name protoreflect.FullName) proto.Message {
	switch name {
	case "google.protobuf.Timestamp":
		return &timestamppb.Timestamp{Seconds: pick[int64](f, -62135596800, 0, 253402300799), Nanos: pick[int32](f, 0, 1, 5e8)}
	case "google.protobuf.Duration":
		sign := pick[int32](f, 1, -1)
		seconds := pick[int64](f, 0, 1, 315576000000)
		return &durationpb.Duration{Seconds: int64(sign) * seconds, Nanos: sign * pick[int32](f, 0, 1)}
	case "google.protobuf.FieldMask":
		return &fieldmaskpb.FieldMask{Paths: pick(f, nil, []string{"a"}, []string{"first_name", "home.zip_code"})}
	case "google.protobuf.Value":
		return must(structpb.NewValue(pick[any](f, nil, "", "null", 1.5, true, []any{nil}, map[string]any{"a": nil})))
	case "google.protobuf.Any":
		var nothing proto.Message = &emptypb.Empty{}
		held := pick(f, f.wellKnown("google.protobuf.Duration"), f.wellKnown("google.protobuf.Value"), nothing)
		return pick(f, must(anypb.New(held)), &anypb.Any{})
	}
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
