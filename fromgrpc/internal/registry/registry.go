// Package registry knows the protobuf types of one router: those that are linked
// into the program, and those of a descriptor set.
package registry

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

// A Registry finds descriptors and types, and is a resolver for protojson. What is
// linked in goes first, since that is what a service in this process was built
// with. It is safe for concurrent use.
type Registry struct {
	protoNames bool
	files      *protoregistry.Files // of the descriptor set
	types      *dynamicpb.Types

	behaviours sync.Map // protoreflect.FieldDescriptor to behaviour
	layouts    sync.Map // protoreflect.MessageDescriptor to *layout
	resources  sync.Map // the path of a file to its []*annotations.ResourceDescriptor
	secretive  sync.Map // protoreflect.MessageDescriptor to bool
	binary     sync.Map // the same
}

// New returns a registry. descriptorSet is a FileDescriptorSet, and may be empty.
func New(descriptorSet []byte, protoNames bool) (*Registry, error) {
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(descriptorSet, &set); err != nil {
		return nil, fmt.Errorf("Descriptors is not a FileDescriptorSet in binary form: %w", err) //nolint:staticcheck // a field's name
	}
	files := new(protoregistry.Files)
	b := setBuilder{files: files, unbuilt: map[string]*descriptorpb.FileDescriptorProto{}}
	for _, file := range set.GetFile() {
		b.unbuilt[file.GetName()] = file
	}
	for _, file := range set.GetFile() {
		if err := b.build(file.GetName()); err != nil {
			return nil, fmt.Errorf("the descriptor of %s: %w; build the set with its imports", file.GetName(), err)
		}
	}
	return &Registry{protoNames: protoNames, files: files, types: dynamicpb.NewTypes(files)}, nil
}

// setBuilder builds the files of a set in any order. A set that was written without
// its imports takes them from the program.
type setBuilder struct {
	files   *protoregistry.Files
	unbuilt map[string]*descriptorpb.FileDescriptorProto
}

func (b setBuilder) build(path string) error {
	source := b.unbuilt[path]
	if source == nil {
		return nil
	}
	delete(b.unbuilt, path)
	for _, imported := range source.GetDependency() {
		if err := b.build(imported); err != nil {
			return err
		}
	}
	file, err := protodesc.NewFile(source, b)
	if err != nil {
		return err
	}
	return b.files.RegisterFile(file)
}

func (b setBuilder) FindFileByPath(path string) (protoreflect.FileDescriptor, error) {
	return firstFound(path, b.files.FindFileByPath, protoregistry.GlobalFiles.FindFileByPath)
}

func (b setBuilder) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	return firstFound(name, b.files.FindDescriptorByName, protoregistry.GlobalFiles.FindDescriptorByName)
}

func firstFound[K, V any](key K, first, second func(K) (V, error)) (V, error) {
	found, err := first(key)
	if errors.Is(err, protoregistry.NotFound) {
		return second(key)
	}
	return found, err
}

// Service returns the service with a full name, such as "shop.v1.Orders". Connect's
// form of it, between slashes, will do too.
func (r *Registry) Service(name string) (protoreflect.ServiceDescriptor, error) {
	fullName := protoreflect.FullName(strings.Trim(name, "/"))
	found, _ := firstFound(fullName, protoregistry.GlobalFiles.FindDescriptorByName, r.files.FindDescriptorByName)
	service, ok := found.(protoreflect.ServiceDescriptor)
	if !ok {
		return nil, fmt.Errorf("the service %q is not known; give its full name, and import its generated package or set Descriptors", name)
	}
	return service, nil
}

// NewMessage returns an empty message, of the generated type if md is its descriptor.
func (r *Registry) NewMessage(md protoreflect.MessageDescriptor) proto.Message {
	linked, err := protoregistry.GlobalTypes.FindMessageByName(md.FullName())
	if err == nil && linked.Descriptor() == md {
		return linked.New().Interface()
	}
	return dynamicpb.NewMessage(md)
}

// Key returns the key of a field in JSON.
func (r *Registry) Key(field protoreflect.FieldDescriptor) string {
	if r.protoNames {
		return field.TextName()
	}
	return field.JSONName()
}

// FindMessageByName is part of a resolver.
func (r *Registry) FindMessageByName(name protoreflect.FullName) (protoreflect.MessageType, error) {
	return firstFound(name, protoregistry.GlobalTypes.FindMessageByName, r.types.FindMessageByName)
}

// FindMessageByURL is part of a resolver. It fetches nothing.
func (r *Registry) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	return firstFound(url, protoregistry.GlobalTypes.FindMessageByURL, r.types.FindMessageByURL)
}

// FindExtensionByName is part of a resolver.
func (r *Registry) FindExtensionByName(name protoreflect.FullName) (protoreflect.ExtensionType, error) {
	return firstFound(name, protoregistry.GlobalTypes.FindExtensionByName, r.types.FindExtensionByName)
}

// FindExtensionByNumber is part of a resolver.
func (r *Registry) FindExtensionByNumber(
	message protoreflect.FullName, number protoreflect.FieldNumber,
) (protoreflect.ExtensionType, error) {
	if linked, err := protoregistry.GlobalTypes.FindExtensionByNumber(message, number); err == nil {
		return linked, nil
	}
	return r.types.FindExtensionByNumber(message, number)
}

// Extensions returns the known extensions of a message.
func (r *Registry) Extensions(md protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	if md.ExtensionRanges().Len() == 0 {
		return nil
	}
	byNumber := map[protoreflect.FieldNumber]protoreflect.FieldDescriptor{}
	var gather func(scope declarations)
	gather = func(scope declarations) {
		for i := range scope.Extensions().Len() {
			if field := scope.Extensions().Get(i); field.ContainingMessage().FullName() == md.FullName() {
				byNumber[field.Number()] = field
			}
		}
		for i := range scope.Messages().Len() {
			gather(scope.Messages().Get(i))
		}
	}
	for file := range r.files.RangeFiles {
		gather(file)
	}
	protoregistry.GlobalTypes.RangeExtensionsByMessage(md.FullName(), func(linked protoreflect.ExtensionType) bool {
		byNumber[linked.TypeDescriptor().Number()] = linked.TypeDescriptor()
		return true
	})
	return slices.SortedFunc(maps.Values(byNumber), func(a, b protoreflect.FieldDescriptor) int {
		return cmp.Compare(a.Number(), b.Number())
	})
}

// declarations is a file or a message.
type declarations interface {
	Messages() protoreflect.MessageDescriptors
	Extensions() protoreflect.ExtensionDescriptors
}
