package schema

import (
	"iter"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// A typeSet is a set of JSON Schema's types.
type typeSet uint8

const (
	typeString typeSet = 1 << iota
	typeInteger
	typeNumber
	typeBoolean
	typeObject
	typeArray
	typeNull
)

var typeNames = map[typeSet]string{
	typeString: "string", typeInteger: "integer", typeNumber: "number",
	typeBoolean: "boolean", typeObject: "object", typeArray: "array",
}

// typesByName also has the names that documents use by mistake. A number may be an integer.
var typesByName = map[string]typeSet{
	"string": typeString, "file": typeString,
	"integer": typeInteger, "int": typeInteger, "long": typeInteger,
	"number": typeNumber | typeInteger, "float": typeNumber | typeInteger, "double": typeNumber | typeInteger,
	"boolean": typeBoolean, "bool": typeBoolean,
	"object": typeObject, "array": typeArray, "null": typeNull,
}

// The extensions of Kubernetes that widen a schema.
const (
	intOrString      = "x-kubernetes-int-or-string"
	keepsUnknownKeys = "x-kubernetes-preserve-unknown-fields"
)

// typesOf returns the types that a node names.
func typesOf(node *tree.Node) typeSet {
	if node.Get("format").Text() == "int-or-string" || node.Get(intOrString).IsTrue() {
		return typeString | typeInteger
	}
	named := node.Get("type")
	if named == nil {
		return 0
	}
	if named.Kind() != tree.List {
		return typeNamed(named)
	}
	var types typeSet
	for _, name := range named.Items() {
		types |= typeNamed(name)
	}
	return types
}

func typeNamed(name *tree.Node) typeSet {
	if name.Kind() == tree.Null {
		return typeNull // YAML's null, with the quotes forgotten
	}
	return typesByName[strings.ToLower(name.Text())]
}

// each yields the types one by one, less null. Integer is left out beside number.
func (t typeSet) each() iter.Seq[typeSet] {
	if t&typeNumber != 0 {
		t &^= typeInteger
	}
	return func(yield func(typeSet) bool) {
		for one := typeString; one < typeNull; one <<= 1 {
			if t&one != 0 && !yield(one) {
				return
			}
		}
	}
}

// types returns the types that the parts agree on, less null. Where they contradict
// each other the document is wrong, and either will do.
func (s *shape) types() typeSet {
	if s.only != 0 {
		return s.only
	}
	var agreed typeSet
	for _, p := range s.parts {
		named := typesOf(p.node) &^ typeNull
		if agreed&named != 0 {
			agreed &= named
		} else {
			agreed |= named
		}
	}
	if agreed != 0 {
		return agreed
	}
	return s.impliedTypes()
}

// impliedTypes returns what the keywords of a schema with no type plainly mean.
func (s *shape) impliedTypes() typeSet {
	switch {
	case s.has("properties", "additionalProperties", "patternProperties"):
		return typeObject
	case s.has("items", "prefixItems"):
		return typeArray
	case s.saysFile():
		return typeString
	}
	var types typeSet
	for _, member := range s.members() {
		types |= typeOfValue(member)
	}
	return types
}

func typeOfValue(value *tree.Node) typeSet {
	switch value.Kind() {
	case tree.String:
		return typeString
	case tree.Bool:
		return typeBoolean
	case tree.List:
		return typeArray
	case tree.Object:
		return typeObject
	case tree.Number:
		if strings.ContainsAny(value.Number(), ".eE") {
			return typeNumber
		}
		return typeInteger
	default:
		return 0
	}
}
