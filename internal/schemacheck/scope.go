package schemacheck

import (
	"errors"
	"reflect"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// scope lists the resources, innermost first, that the check has passed through
// and that can redirect a $dynamicRef or a $recursiveRef. For most schemas it is
// nil. Equal scopes share a pointer, so a verdict holds for all of them.
type scope struct {
	resource *jsonschema.Schema
	outer    *scope
}

// widen returns the scope that holds inside s.
func (c *checker) widen(outer *scope, s *jsonschema.Schema) *scope {
	resource := resourceOf(s)
	if resource == nil {
		return outer // s was not made by the compiler
	}
	redirects := resource.RecursiveAnchor || !dynamicAnchorsOf(resource).IsNil()
	if !redirects || outer.has(resource) {
		return outer
	}
	wider := scope{resource: resource, outer: outer}
	if c.scopes == nil {
		c.scopes = map[scope]*scope{}
	}
	if c.scopes[wider] == nil {
		c.scopes[wider] = new(wider)
	}
	return c.scopes[wider]
}

func (s *scope) has(resource *jsonschema.Schema) bool {
	return s != nil && (s.resource == resource || s.outer.has(resource))
}

// recursiveTarget returns where the schema's $recursiveRef leads, or nil.
func (v *visit) recursiveTarget() *jsonschema.Schema {
	target := v.schema.RecursiveRef
	if target == nil || !target.RecursiveAnchor {
		return target
	}
	for s := v.at.scope; s != nil; s = s.outer {
		if s.resource.RecursiveAnchor {
			target = s.resource
		}
	}
	return target
}

// dynamicTarget returns where the schema's $dynamicRef leads, or nil.
func (v *visit) dynamicTarget() *jsonschema.Schema {
	ref := v.schema.DynamicRef
	if ref == nil {
		return nil
	}
	target := ref.Ref
	if ref.Anchor == "" || target.DynamicAnchor != ref.Anchor {
		return target
	}
	for s := v.at.scope; s != nil; s = s.outer {
		if anchored := dynamicAnchorsOf(s.resource).MapIndex(reflect.ValueOf(ref.Anchor)); anchored.IsValid() {
			target = schemaIn(anchored)
		}
	}
	return target
}

// The compiler does not export which resource a schema belongs to, nor the dynamic
// anchors of a resource, so they are read by reflection.
var (
	resourceField       = privateField[*jsonschema.Schema]("resource")
	dynamicAnchorsField = privateField[map[string]*jsonschema.Schema]("dynamicAnchors")
)

// missing stands for a field that has changed its name or its type.
const missing = -1

func privateField[T any](name string) int {
	field, ok := reflect.TypeFor[jsonschema.Schema]().FieldByName(name)
	if !ok || field.Type != reflect.TypeFor[T]() {
		return missing
	}
	return field.Index[0]
}

// Supported returns an error if the compiler that the program was built with keeps
// its schemas in another way. Nothing can be checked then.
func Supported() error {
	if resourceField == missing || dynamicAnchorsField == missing {
		return errors.New("this version of santhosh-tekuri/jsonschema is not supported; " +
			"upgrade mcproc, or go back to the version in its go.mod")
	}
	return nil
}

func resourceOf(s *jsonschema.Schema) *jsonschema.Schema {
	return schemaIn(reflect.ValueOf(s).Elem().Field(resourceField))
}

func dynamicAnchorsOf(resource *jsonschema.Schema) reflect.Value {
	return reflect.ValueOf(resource).Elem().Field(dynamicAnchorsField)
}

func schemaIn(private reflect.Value) *jsonschema.Schema {
	return (*jsonschema.Schema)(private.UnsafePointer())
}
