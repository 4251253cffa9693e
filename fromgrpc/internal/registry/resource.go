package registry

import (
	"cmp"
	"slices"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// NamePatterns returns the forms of the resource name that a field holds, such as
// projects/{project}/topics/{topic}, or nil. google/api/resource.proto defines the
// options that say so.
func (r *Registry) NamePatterns(field protoreflect.FieldDescriptor) []string {
	if field.Kind() != protoreflect.StringKind {
		return nil
	}
	own := r.resourceOf(field.ContainingMessage())
	if own != nil && string(field.Name()) == cmp.Or(own.GetNameField(), "name") {
		return own.GetPattern()
	}
	options := r.Options(field).Interface()
	wanted := proto.GetExtension(options, annotations.E_ResourceReference).(*annotations.ResourceReference).GetType()
	if wanted == "" || field.ParentFile() == nil {
		return nil
	}

	files := []protoreflect.FileDescriptor{field.ParentFile()}
	for i := range field.ParentFile().Imports().Len() {
		files = append(files, field.ParentFile().Imports().Get(i))
	}
	for _, file := range files {
		resources := r.resourcesIn(file)
		isWanted := func(resource *annotations.ResourceDescriptor) bool { return resource.GetType() == wanted }
		if i := slices.IndexFunc(resources, isWanted); i >= 0 {
			return resources[i].GetPattern()
		}
	}
	return nil
}

// resourceOf returns nil for a message that is no resource.
func (r *Registry) resourceOf(md protoreflect.MessageDescriptor) *annotations.ResourceDescriptor {
	return proto.GetExtension(r.Options(md).Interface(), annotations.E_Resource).(*annotations.ResourceDescriptor)
}

func (r *Registry) resourcesIn(file protoreflect.FileDescriptor) []*annotations.ResourceDescriptor {
	if known, ok := r.resources.Load(file.Path()); ok {
		return known.([]*annotations.ResourceDescriptor)
	}
	options := r.Options(file).Interface()
	resources := proto.GetExtension(options, annotations.E_ResourceDefinition).([]*annotations.ResourceDescriptor)
	for i := range file.Messages().Len() {
		if resource := r.resourceOf(file.Messages().Get(i)); resource != nil {
			resources = append(resources, resource)
		}
	}
	r.resources.Store(file.Path(), resources)
	return resources
}
