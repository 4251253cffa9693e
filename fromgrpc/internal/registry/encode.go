package registry

import (
	"encoding/json"
	"errors"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc/fromgrpc/internal/jsonedit"
)

// Encode returns a message as protojson writes it with default values, less its
// secret fields and any DebugInfo in an Any. It is an error if an Any in it is of a
// type that is not known.
func (r *Registry) Encode(m proto.Message) (json.RawMessage, error) {
	const usualSize = 1 << 10
	data, err := r.appendMessage(make([]byte, 0, usualSize), m.ProtoReflect())
	if errors.Is(err, errLeftOut) {
		return json.RawMessage(`{}`), nil
	}
	return data, err
}

// errLeftOut means that a value is not sent at all.
var errLeftOut = errors.New("the value is left out")

// byProtoJSON encodes a message that has a form of its own.
//
// Secrets are cut from the JSON. Cleared in the message, they would come back as
// default values, and the message may be one that the service still holds.
func (r *Registry) byProtoJSON(m proto.Message) (json.RawMessage, error) {
	options := protojson.MarshalOptions{UseProtoNames: r.protoNames, EmitDefaultValues: true, AllowPartial: true, Resolver: r}
	data, err := options.Marshal(m)
	if err != nil {
		return nil, err
	}
	data, err = r.redact(data, m.ProtoReflect().Descriptor())
	if data == nil && err == nil {
		return nil, errLeftOut
	}
	return data, err
}

const (
	anyName       = "google.protobuf.Any"
	debugInfoName = "google.rpc.DebugInfo"
)

// redact returns the JSON of a message without its secret fields.
func (r *Registry) redact(data json.RawMessage, md protoreflect.MessageDescriptor) (json.RawMessage, error) {
	if md == nil || !r.mayHoldSecret(md) {
		return data, nil
	}
	if md.FullName() == anyName {
		return r.redactAny(data)
	}
	return jsonedit.Each(data, func(key string, value json.RawMessage) (json.RawMessage, error) {
		field := r.FieldByKey(md, key)
		switch {
		case field == nil:
			return value, nil // the @type of an Any
		case r.IsSecret(field):
			return nil, nil
		case !field.IsList() && !field.IsMap():
			return r.redact(value, field.Message())
		case field.IsMap():
			field = field.MapValue()
		}
		return jsonedit.Each(value, func(_ string, item json.RawMessage) (json.RawMessage, error) {
			return r.redact(item, field.Message())
		})
	})
}

// redactAny returns nil for a DebugInfo, which comes with the status inside an operation or a batch.
func (r *Registry) redactAny(data json.RawMessage) (json.RawMessage, error) {
	var members map[string]json.RawMessage // not a struct, which would take "@TYPE" too
	var url string
	if err := json.Unmarshal(data, &members); err != nil || len(members) == 0 {
		return data, err
	}
	if err := json.Unmarshal(members["@type"], &url); err != nil {
		return nil, err
	}
	held, err := r.FindMessageByURL(url)
	if err != nil {
		return nil, err
	}
	if held.Descriptor().FullName() == debugInfoName {
		return nil, nil
	}
	if held.Descriptor().FullName() != anyName {
		return r.redact(data, held.Descriptor())
	}
	return jsonedit.Each(data, func(key string, value json.RawMessage) (json.RawMessage, error) {
		if key == "value" {
			return r.redactAny(value)
		}
		return value, nil
	})
}

// FieldByKey returns the field or extension that has a key in either spelling, or nil.
func (r *Registry) FieldByKey(md protoreflect.MessageDescriptor, key string) protoreflect.FieldDescriptor {
	if name, isExtension := strings.CutPrefix(key, "["); isExtension {
		extension, err := r.FindExtensionByName(protoreflect.FullName(strings.TrimSuffix(name, "]")))
		if err == nil && extension.TypeDescriptor().ContainingMessage().FullName() == md.FullName() {
			return extension.TypeDescriptor()
		}
	}
	inUse := md.Fields().ByJSONName(key)
	other := md.Fields().ByTextName(key)
	if inUse == nil || (r.protoNames && other != nil) {
		return other
	}
	return inUse
}

// mayHoldSecret spares most messages a second pass over their JSON.
func (r *Registry) mayHoldSecret(md protoreflect.MessageDescriptor) bool {
	if known, ok := r.secretive.Load(md); ok {
		return known.(bool)
	}
	found := false
	for part := range Reached(md) {
		found = found || part.FullName() == anyName || part.ExtensionRanges().Len() > 0
		for i := range part.Fields().Len() {
			found = found || r.IsSecret(part.Fields().Get(i))
		}
	}
	r.secretive.Store(md, found)
	return found
}

// MayHoldBytes reports whether a message leads to a bytes field, or may do so by an extension.
func (r *Registry) MayHoldBytes(md protoreflect.MessageDescriptor) bool {
	if known, ok := r.binary.Load(md); ok {
		return known.(bool)
	}
	found := false
	for part := range Reached(md) {
		found = found || part.ExtensionRanges().Len() > 0
		for i := range part.Fields().Len() {
			found = found || part.Fields().Get(i).Kind() == protoreflect.BytesKind
		}
	}
	r.binary.Store(md, found)
	return found
}

// Reached returns the set of the messages, and of all that their fields lead to.
func Reached(roots ...protoreflect.MessageDescriptor) map[protoreflect.MessageDescriptor]bool {
	reached := map[protoreflect.MessageDescriptor]bool{}
	for queue := roots; len(queue) > 0; queue = queue[1:] {
		md := queue[0]
		if md == nil || reached[md] {
			continue
		}
		reached[md] = true
		for i := range md.Fields().Len() {
			queue = append(queue, md.Fields().Get(i).Message())
		}
	}
	return reached
}
