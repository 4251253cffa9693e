package fieldtag

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Access says which ways a field may not travel.
type Access struct {
	Hidden    bool // neither taken nor sent
	ReadOnly  bool // sent, never taken
	WriteOnly bool // taken, never sent
}

// AccessOf returns what a field's tags say of the ways that it travels.
func AccessOf(tags reflect.StructTag) Access {
	first, _, _ := strings.Cut(tags.Get("jsonschema"), ",")
	tag, _ := Parse(tags) // a faulty tag is reported where its schema is built
	return Access{
		Hidden:    first == "-",
		ReadOnly:  tag.isTrue("readOnly"),
		WriteOnly: tag.isTrue("writeOnly"),
	}
}

func (t Tag) isTrue(flag string) bool {
	return slices.ContainsFunc(t.Keywords, func(k Keyword) bool {
		value, _ := strconv.ParseBool(k.Value)
		return k.Name == flag && value
	})
}
