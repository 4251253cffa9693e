package input

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

const (
	anyName   = "google.protobuf.Any"
	maskName  = "google.protobuf.FieldMask"
	valueName = "google.protobuf.Value"
	nullName  = "google.protobuf.NullValue"

	typeKey  = "@type" // of an Any
	valueKey = "value" // of an Any that holds a type with a JSON form of its own
)

// A form is how protojson writes a value that is neither an enum nor an object of fields.
type form struct {
	// sample is a message with this form. Whether a value fits is for protojson to say, by reading it into one.
	sample proto.Message
	// advice reads on from "must be".
	advice string
	// repair, if set, returns the string that a loosely written value stands for.
	repair func(literal []byte) (string, bool)
}

var (
	emptyForm  = &form{sample: new(emptypb.Empty), advice: "an empty object"}
	boolForm   = &form{sample: new(wrapperspb.BoolValue), advice: "true or false"}
	stringForm = &form{sample: new(wrapperspb.StringValue), advice: "a string"}
	bytesForm  = &form{sample: new(wrapperspb.BytesValue), advice: `a string in base64, such as "aGk=" for "hi"`}
	floatForm  = &form{sample: new(wrapperspb.FloatValue), advice: "a number from -3.4e38 to 3.4e38"}
	doubleForm = &form{sample: new(wrapperspb.DoubleValue), advice: "a number from -1.79e308 to 1.79e308"}
	int32Form  = &form{sample: new(wrapperspb.Int32Value), advice: "a whole number from -2147483648 to 2147483647"}
	uint32Form = &form{sample: new(wrapperspb.UInt32Value), advice: "a whole number from 0 to 4294967295"}
	int64Form  = &form{
		sample: new(wrapperspb.Int64Value),
		advice: "a whole number from -9223372036854775808 to 9223372036854775807",
		repair: looseInteger,
	}
	uint64Form = &form{
		sample: new(wrapperspb.UInt64Value),
		advice: "a whole number from 0 to 18446744073709551615",
		repair: looseInteger,
	}
)

var kindForms = map[protoreflect.Kind]*form{
	protoreflect.BoolKind:     boolForm,
	protoreflect.StringKind:   stringForm,
	protoreflect.BytesKind:    bytesForm,
	protoreflect.FloatKind:    floatForm,
	protoreflect.DoubleKind:   doubleForm,
	protoreflect.Int32Kind:    int32Form,
	protoreflect.Sint32Kind:   int32Form,
	protoreflect.Sfixed32Kind: int32Form,
	protoreflect.Uint32Kind:   uint32Form,
	protoreflect.Fixed32Kind:  uint32Form,
	protoreflect.Int64Kind:    int64Form,
	protoreflect.Sint64Kind:   int64Form,
	protoreflect.Sfixed64Kind: int64Form,
	protoreflect.Uint64Kind:   uint64Form,
	protoreflect.Fixed64Kind:  uint64Form,
}

var messageForms = map[protoreflect.FullName]*form{
	"google.protobuf.BoolValue":   boolForm,
	"google.protobuf.StringValue": stringForm,
	"google.protobuf.BytesValue":  bytesForm,
	"google.protobuf.FloatValue":  floatForm,
	"google.protobuf.DoubleValue": doubleForm,
	"google.protobuf.Int32Value":  int32Form,
	"google.protobuf.UInt32Value": uint32Form,
	"google.protobuf.Int64Value":  int64Form,
	"google.protobuf.UInt64Value": uint64Form,
	"google.protobuf.Timestamp": {
		sample: new(timestamppb.Timestamp),
		advice: `a date and time in the years 1 to 9999, such as "2026-03-01T10:00:00Z"`,
		repair: looseTimestamp,
	},
	"google.protobuf.Duration": {
		sample: new(durationpb.Duration),
		advice: `a duration of at most 10,000 years, such as "1.5s" or "1h30m"`,
		repair: looseDuration,
	},
	maskName: {
		sample: new(fieldmaskpb.FieldMask),
		advice: `field names with commas between them, such as "title,author.displayName"`,
		repair: looseMask,
	},
	"google.protobuf.Struct":    {sample: new(structpb.Struct), advice: "an object" + withDoubles},
	"google.protobuf.ListValue": {sample: new(structpb.ListValue), advice: "an array" + withDoubles},
	valueName:                   {sample: new(structpb.Value), advice: "a value" + withDoubles},
}

const withDoubles = " with no number beyond 1.79e308"

// isBoxed reports whether an Any holds such a message under valueKey, and not as its own keys.
func isBoxed(md protoreflect.MessageDescriptor) bool {
	return messageForms[md.FullName()] != nil || md.FullName() == anyName
}
