package fromgrpc_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
)

// A protoSyntax is what sets one syntax's kinds.proto apart.
type protoSyntax struct {
	name   string
	header string
	label  string // of a field that is not repeated
	own    string // declarations in the message that only this syntax has
}

var everySyntax = []protoSyntax{
	{name: "proto2", header: `syntax = "proto2";`, label: "optional", own: `
		required int64 must_have = 1;
		optional int32 with_default = 2 [default = 7];
		optional Level level_default = 3 [default = HIGH];
		optional group One_Group = 4 { required string in_group = 1; }
		repeated group ManyGroup = 5 { optional fixed64 in_group = 1; }
		extensions 900 to 999;
		extend All { optional Level more_level = 900; repeated int64 more_longs = 901; optional Part more_part = 902; }`},
	{name: "proto3", header: `syntax = "proto3";`, own: `
		optional int32 maybe_int = 1;
		optional string maybe_text = 2;
		optional Level maybe_level = 3;
		optional google.protobuf.NullValue maybe_null = 4;`},
	{name: "editions", header: `edition = "2023";`, own: `
		int64 must_have = 1 [features.field_presence = LEGACY_REQUIRED];
		double no_presence = 2 [features.field_presence = IMPLICIT];
		Part delimited_part = 3 [features.message_encoding = DELIMITED];
		message LikeGroup { string in_group = 1; }
		LikeGroup likegroup = 4 [features.message_encoding = DELIMITED];
		enum Closed { option features.enum_type = CLOSED; FIRST = 1; SECOND = 2; }
		repeated Closed closed_list = 5 [features.repeated_field_encoding = EXPANDED];
		extensions 900 to 999;
		extend All { google.protobuf.Timestamp more_time = 900; }`},
}

// source returns a file whose message All has every type alone, in a list, in a map and in a oneof.
func (s protoSyntax) source() string {
	keyTypes := strings.Fields("int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool string")
	types := slices.Concat(keyTypes, strings.Fields("float double bytes Level Part All"))
	for name := range strings.FieldsSeq(`Any Duration Empty FieldMask Struct Value ListValue NullValue Timestamp
		BoolValue StringValue BytesValue FloatValue DoubleValue Int32Value Int64Value UInt32Value UInt64Value`) {
		types = append(types, "google.protobuf."+name)
	}

	var imports, fields, choices strings.Builder
	for file := range strings.FieldsSeq("any duration empty field_mask struct timestamp wrappers") {
		fmt.Fprintf(&imports, "import \"google/protobuf/%s.proto\";\n", file)
	}
	for i, typ := range types {
		name := strings.ToLower(strings.TrimPrefix(typ, "google.protobuf."))
		fmt.Fprintf(&fields, "%s %s one_%s = %d;\n", s.label, typ, name, 100+i)
		fmt.Fprintf(&fields, "repeated %s list_of_%s = %d;\n", typ, name, 200+i)
		fmt.Fprintf(&fields, "map<%s, %s> map_of_%s = %d;\n", keyTypes[i%len(keyTypes)], typ, name, 300+i)
		fmt.Fprintf(&choices, "oneof choice_%[2]s { %[1]s either_%[2]s = %[3]d; bool or_%[2]s = %[4]d; }\n", typ, name, 400+i, 500+i)
	}
	return fmt.Sprintf(`%[1]s package kinds; %[2]s
		enum Level { option allow_alias = true; NONE = 0; LOW = 1; HIGH = 2; TOP = 2; BELOW = -1; }
		message Part {
			%[3]s string renamed = 1 [json_name = "Other name"];
			%[3]s int64 line_1 = 2;
			%[3]s Part inner_part = 3;
			map<string, string> labels = 4;
		}
		message All { %[4]s %[5]s %[6]s }
		service Mirror { rpc Echo(All) returns (All); }`, s.header, &imports, s.label, s.own, &fields, &choices)
}

// randomMessages makes messages that protojson can write, rich in edge values.
type randomMessages struct {
	*rand.Rand
	types *registry.Registry
}

func pickOne[T any](r randomMessages, from ...T) T { return from[r.IntN(len(from))] }

// deepestRandom is the depth at which a message gets only the fields that it must have.
const deepestRandom = 4

func (r randomMessages) message(md protoreflect.MessageDescriptor, depth int) *dynamicpb.Message {
	m := dynamicpb.NewMessage(md)
	if r.fillWellKnown(m, depth) {
		return m
	}
	fields := r.types.Extensions(md)
	for i, field := range fields {
		extension, _ := r.types.FindExtensionByName(field.FullName())
		fields[i] = extension.TypeDescriptor()
	}
	for i := range md.Fields().Len() {
		fields = append(fields, md.Fields().Get(i))
	}
	oneIn := 2
	if len(fields) > 10 {
		oneIn = 4 + 30*depth // or a large message would grow without end
	}
	for _, field := range fields {
		isChosen := depth < deepestRandom && r.IntN(oneIn) == 0
		if isChosen || field.Cardinality() == protoreflect.Required {
			r.fill(m, field, depth+1)
		}
	}
	return m
}

func (r randomMessages) fill(m protoreflect.Message, field protoreflect.FieldDescriptor, depth int) {
	switch {
	case field.IsMap():
		for range 1 + r.IntN(2) {
			m.Mutable(field).Map().Set(r.value(field.MapKey(), depth).MapKey(), r.value(field.MapValue(), depth))
		}
	case field.IsList():
		for range 1 + r.IntN(2) {
			m.Mutable(field).List().Append(r.value(field, depth))
		}
	default:
		m.Set(field, r.value(field, depth))
	}
}

func (r randomMessages) value(field protoreflect.FieldDescriptor, depth int) protoreflect.Value {
	switch {
	case field.Message() != nil:
		return protoreflect.ValueOfMessage(r.message(field.Message(), depth))
	case field.Enum() != nil:
		return protoreflect.ValueOfEnum(r.enum(field.Enum()))
	}
	return protoreflect.ValueOf(r.scalar(field.Kind()))
}

func (r randomMessages) enum(enum protoreflect.EnumDescriptor) protoreflect.EnumNumber {
	if !enum.IsClosed() && enum.Name() != "NullValue" && r.IntN(4) == 0 {
		return pickOne[protoreflect.EnumNumber](r, 99, math.MinInt32, math.MaxInt32)
	}
	return enum.Values().Get(r.IntN(enum.Values().Len())).Number()
}

func (r randomMessages) scalar(kind protoreflect.Kind) any {
	switch kind {
	case protoreflect.BoolKind:
		return r.IntN(2) == 0
	case protoreflect.StringKind:
		return r.text()
	case protoreflect.BytesKind:
		return pickOne(r, []byte{}, []byte{0xfb, 0xff}, []byte{0x9e, 0xe9, 0x65}, []byte(r.text())) // the third is "null"
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return pickOne(r, 0, -1, math.MinInt32, math.MaxInt32, r.Int32())
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return pickOne(r, 0, math.MaxUint32, r.Uint32())
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return pickOne(r, 0, -1, math.MinInt64, math.MaxInt64, 1<<53+1, r.Int64())
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return pickOne(r, 0, math.MaxUint64, r.Uint64())
	case protoreflect.FloatKind:
		return pickOne(r, math.MaxFloat32, math.SmallestNonzeroFloat32, r.Float32(), float32(r.nonFinite()), 0)
	default:
		return pickOne(r, r.finite(), r.finite(), r.nonFinite())
	}
}

// text favours strings that a lenient reader might take for something else.
func (r randomMessages) text() string {
	return pickOne(r, "", " ", "null", "true", "5", " 05 ", "1e999", "NaN", "[1]", `{"a_b":1}`, "2026-03-01", "5m", "low",
		"@type", "value", "one_all", "$ref", "a\"\\\n\x00<&>\u2028", "é世😀")
}

func (r randomMessages) finite() float64 {
	return pickOne(r, 0, math.Copysign(0, -1), 5, 1e21, 1<<63, -math.MaxFloat64, math.SmallestNonzeroFloat64, r.NormFloat64())
}

func (r randomMessages) nonFinite() float64 { return pickOne(r, math.NaN(), math.Inf(1), math.Inf(-1)) }

// fillWellKnown fills a message that not every value is valid for, and reports whether m is one.
func (r randomMessages) fillWellKnown(m protoreflect.Message, depth int) bool {
	fields := m.Descriptor().Fields()
	set := func(name protoreflect.Name, value any) { m.Set(fields.ByName(name), protoreflect.ValueOf(value)) }
	nanos := pickOne(r, 0, 1, 500_000_000, 999_999_999, r.Int32N(1e9))
	switch m.Descriptor().FullName() {
	case "google.protobuf.Timestamp":
		set("seconds", pickOne(r, 0, -62135596800, 253402300799, r.Int64N(4e9)))
		set("nanos", nanos)
	case "google.protobuf.Duration":
		sign := pickOne[int32](r, 1, -1)
		set("seconds", int64(sign)*pickOne(r, 0, 315576000000, r.Int64N(1e6)))
		set("nanos", sign*nanos)
	case "google.protobuf.FieldMask":
		for range r.IntN(3) {
			path := pickOne(r, "title", "one_part.inner_part", "line1", "null", "_hidden")
			m.Mutable(fields.ByName("paths")).List().Append(protoreflect.ValueOfString(path))
		}
	case "google.protobuf.Value":
		r.fill(m, fields.Get(r.IntN(fields.Len())), depth+1)
		if m.Has(fields.ByName("number_value")) {
			set("number_value", r.finite())
		}
	case "google.protobuf.Any":
		if depth < deepestRandom && r.IntN(8) > 0 {
			name := r.heldName()
			held, _ := r.types.FindMessageByName(protoreflect.FullName(name))
			wire, _ := proto.Marshal(r.message(held.Descriptor(), depth+1))
			set("type_url", "type.googleapis.com/"+name)
			set("value", wire)
		}
	default:
		return false
	}
	return true
}

func (r randomMessages) heldName() string {
	wellKnown := pickOne(r, "Any", "Empty", "Value", "Struct", "Timestamp", "Duration", "FieldMask", "Int64Value", "StringValue")
	return pickOne(r, "kinds.All", "kinds.Part", "google.protobuf."+wellKnown, "google.protobuf."+wellKnown)
}
