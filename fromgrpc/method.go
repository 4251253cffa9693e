package fromgrpc

import (
	"fmt"
	"net/http"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc/internal/schema"
)

// method is one method of a service, on its way to being a procedure.
type method struct {
	*adapter
	descriptor protoreflect.MethodDescriptor // nil for a function that no known service has
	in, out    protoreflect.MessageType
	path       string // such as /shop.v1.Orders/Get
}

func (m *method) isStream() bool { return m.descriptor != nil && m.descriptor.IsStreamingServer() }

func (m *method) procedure(own mcproc.Options) mcproc.Node {
	options := mcproc.Options{
		mcproc.Schema{Input: schema.Input(m.types, m.in.Descriptor()), Output: schema.Output(m.types, m.out.Descriptor())},
		// protojson writes what the schema says, so a check would only double the cost.
		mcproc.Validation{Output: new(false)},
		mcproc.Opaque(m.encodes),
		mcproc.Use(m.normalize),
	}
	if m.isStream() {
		options = append(options, mcproc.Collect(m.MaxMessages))
	}
	if m.descriptor != nil {
		m.path = fmt.Sprintf("/%s/%s", m.descriptor.Parent().FullName(), m.descriptor.Name())
		options = append(options, m.meta(), m.chosenOptions())
	}
	options = append(options, own, mcproc.Use(keepRequest))
	if m.isStream() {
		return mcproc.NewProcedure(m.stream, options)
	}
	return mcproc.NewProcedure(m.unary, options)
}

// chosenOptions returns what Each gives, as an option that is never nil.
func (m *method) chosenOptions() mcproc.Options {
	if m.Each == nil {
		return nil
	}
	if chosen := m.Each(m.descriptor); chosen != nil {
		return mcproc.Options{chosen}
	}
	return nil
}

func (m *method) meta() mcproc.Meta {
	options, _ := m.types.Options(m.descriptor).Interface().(*descriptorpb.MethodOptions)
	meta := mcproc.Meta{
		Method:      verbOf(options),
		Description: m.types.Comment(m.descriptor),
		Tags:        []string{string(m.descriptor.Parent().Name())},
		Deprecated:  options.GetDeprecated(),
	}
	if meta.Description == "" {
		meta.Description = fmt.Sprintf("Calls %s.", m.descriptor.FullName()) // some clients insist on one
	}
	if meta.Deprecated {
		meta.Description = "Deprecated. " + meta.Description
	}
	return meta
}

// verbOf returns the HTTP method that gives the right hints, or "". A name says
// nothing: GetOrCreate writes.
func verbOf(options *descriptorpb.MethodOptions) string {
	switch options.GetIdempotencyLevel() {
	case descriptorpb.MethodOptions_NO_SIDE_EFFECTS:
		return http.MethodGet
	case descriptorpb.MethodOptions_IDEMPOTENT:
		return http.MethodPut
	}
	rule, _ := proto.GetExtension(options, annotations.E_Http).(*annotations.HttpRule)
	switch rule.GetPattern().(type) {
	case *annotations.HttpRule_Get:
		return http.MethodGet
	case *annotations.HttpRule_Put:
		return http.MethodPut
	case *annotations.HttpRule_Delete:
		return http.MethodDelete
	}
	return ""
}
