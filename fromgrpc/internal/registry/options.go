package registry

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// Comment returns the comment on a declaration, or "". Generated code keeps none, so
// it comes from the descriptor set. It is matched by full name, since one file has
// other paths under other build tools.
func (r *Registry) Comment(d protoreflect.Descriptor) string {
	if twin, err := r.files.FindDescriptorByName(d.FullName()); err == nil {
		d = twin
	}
	if d.ParentFile() == nil {
		return ""
	}
	location := d.ParentFile().SourceLocations().ByDescriptor(d)
	var lines []string
	for line := range strings.Lines(cmp.Or(location.LeadingComments, location.TrailingComments)) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "buf:lint:") && line != "*" {
			lines = append(lines, line)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Options returns the options of a declaration, with every known extension as a
// field. They are read anew, since a parsed set holds its extensions as unknown
// bytes or as dynamic messages, on which proto.GetExtension panics.
func (r *Registry) Options(d protoreflect.Descriptor) protoreflect.Message {
	options := d.Options().ProtoReflect().Type().New()
	// Faulty options would have failed the building of the descriptor.
	data, _ := proto.MarshalOptions{AllowPartial: true}.Marshal(d.Options())
	_ = proto.UnmarshalOptions{AllowPartial: true, Resolver: r}.Unmarshal(data, options.Interface())
	return options
}

// behaviour is what a field's options say of the ways that it travels.
type behaviour struct{ outputOnly, required, secret bool }

func (r *Registry) behaviourOf(field protoreflect.FieldDescriptor) behaviour {
	if known, ok := r.behaviours.Load(field); ok {
		return known.(behaviour)
	}
	var b behaviour
	if options, ok := r.Options(field).Interface().(*descriptorpb.FieldOptions); ok {
		stated := proto.GetExtension(options, annotations.E_FieldBehavior).([]annotations.FieldBehavior)
		b.outputOnly = slices.Contains(stated, annotations.FieldBehavior_OUTPUT_ONLY)
		b.required = slices.Contains(stated, annotations.FieldBehavior_REQUIRED)
		b.secret = slices.Contains(stated, annotations.FieldBehavior_INPUT_ONLY) || options.GetDebugRedact()
	}
	r.behaviours.Store(field, b)
	return b
}

// IsOutputOnly reports whether a field is sent, and never taken.
func (r *Registry) IsOutputOnly(field protoreflect.FieldDescriptor) bool {
	return r.behaviourOf(field).outputOnly
}

// IsRequired reports whether a field's behaviour is REQUIRED.
func (r *Registry) IsRequired(field protoreflect.FieldDescriptor) bool {
	return r.behaviourOf(field).required
}

// IsSecret reports whether a field is never sent: it is INPUT_ONLY, or has debug_redact.
func (r *Registry) IsSecret(field protoreflect.FieldDescriptor) bool {
	return r.behaviourOf(field).secret
}
