package schemadoc

import (
	"encoding/json"
	"strconv"
	"strings"
)

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// Resolve returns the part of schema that the unescaped fragment of a reference
// names, by a JSON pointer or an anchor. It returns nil if there is none.
func Resolve(schema json.RawMessage, fragment string) json.RawMessage {
	if fragment == "" {
		return schema
	}
	pointer, isPointer := strings.CutPrefix(fragment, "/")
	if !isPointer {
		return anchored(schema, fragment)
	}
	for token := range strings.SplitSeq(pointer, "/") {
		items := Items(schema)
		if i, err := strconv.Atoi(token); err == nil && 0 <= i && i < len(items) {
			schema = items[i]
		} else {
			schema = Parse(schema).Get(pointerEscapes.Replace(token))
		}
	}
	return schema
}

func anchored(schema json.RawMessage, anchor string) (found json.RawMessage) {
	Edit(schema, func(node Object) Object {
		if node.Text("$anchor") == anchor {
			found = node.JSON()
		}
		return node
	})
	return found
}
