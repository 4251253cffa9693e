package fromgrpc

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
)

// encodes reports whether a Go struct is a message that m may send or take, or the
// member of a oneof in one.
func (m *method) encodes(t reflect.Type) bool {
	message := descriptorOf(t)
	member := oneofTag(t)
	if message == nil && member == "" {
		return false
	}
	for reached := range registry.Reached(m.in.Descriptor(), m.out.Descriptor()) {
		holdsAnyMessage := reached.FullName() == "google.protobuf.Any" || reached.ExtensionRanges().Len() > 0
		isIt := message != nil && message.FullName() == reached.FullName()
		if holdsAnyMessage || isIt || hasMember(reached, member) {
			return true
		}
	}
	return false
}

// descriptorOf returns nil unless t is a generated message. A struct that embeds one
// has its methods, but is the service's own.
func descriptorOf(t reflect.Type) protoreflect.MessageDescriptor {
	message, ok := reflect.TypeAssert[proto.Message](reflect.New(t))
	if !ok || slices.ContainsFunc(reflect.VisibleFields(t), func(field reflect.StructField) bool { return field.Anonymous }) {
		return nil
	}
	return message.ProtoReflect().Descriptor()
}

// oneofTag returns the tag in the generated struct of a oneof's member, or "".
func oneofTag(t reflect.Type) string {
	if t.NumField() != 1 {
		return ""
	}
	if tag := t.Field(0).Tag.Get("protobuf"); strings.Contains(tag, ",oneof") {
		return tag
	}
	return ""
}

// hasMember goes by the number and the name in a tag such as "bytes,2,opt,name=card,oneof".
func hasMember(md protoreflect.MessageDescriptor, tag string) bool {
	for i := range md.Fields().Len() {
		field := md.Fields().Get(i)
		if field.ContainingOneof() != nil && strings.Contains(tag, fmt.Sprintf(",%d,opt,name=%s,", field.Number(), field.TextName())) {
			return true
		}
	}
	return false
}
