package portable

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/mcproc/mcproc/internal/schemadoc"
)

const emptyString = `""`

// withoutEmptyMembers takes "" out of the enums of optional keys, as Gemini rejects
// it. A service lists it in a oneof rule to say that the key is optional.
func withoutEmptyMembers(schema json.RawMessage) json.RawMessage {
	if !bytes.Contains(schema, []byte(emptyString+",")) && !bytes.Contains(schema, []byte(emptyString+"]")) {
		return schema
	}
	return schemadoc.Edit(schema, func(node schemadoc.Object) schemadoc.Object {
		properties := node.Properties()
		if properties == nil {
			return node
		}
		required := node.Required()
		for i, property := range properties {
			if !slices.Contains(required, property.Name) {
				properties[i].Value = withoutEmptyMember(property.Value)
			}
		}
		return node.With("properties", properties.JSON())
	})
}

func withoutEmptyMember(schema json.RawMessage) json.RawMessage {
	node := schemadoc.Parse(schema)
	members := schemadoc.Items(node.Get("enum"))
	others := slices.DeleteFunc(slices.Clone(members), isEmptyString)
	if len(others) == len(members) || len(others) == 0 {
		return schema
	}
	if isEmptyString(node.Get("default")) {
		node = node.Without("default") // it would be outside the enum
	}
	return node.With("enum", schemadoc.List(others...)).JSON()
}

func isEmptyString(value json.RawMessage) bool { return string(value) == emptyString }
