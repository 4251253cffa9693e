package args

import (
	"reflect"

	"github.com/mcproc/mcproc/internal/shape"
)

// emptyForms holds the empty value of each kind that Go can leave nil. Each is
// as long as null, so that one can be written over the other.
var emptyForms = map[shape.Kind]string{
	shape.List:  `[  ]`,
	shape.Map:   `{  }`,
	shape.Bytes: `""  `,
}

// canBeNil reports whether a Go value of shape s is a slice or a map.
func canBeNil(s *shape.Shape) bool {
	return emptyForms[s.Kind] != "" && s.Type.Kind() != reflect.Array
}

// nilValue takes null for a slice or map that cannot be left out: that is how a Go
// client sends nil. It walks an empty value, which the schema's keywords can
// judge, and restoreNils puts the null back.
func (w *walker) nilValue(n *node) {
	start := len(w.out)
	issuesBefore := len(w.issues)
	empty := emptyForms[n.kind]
	w.within([]byte(empty), func() { w.value(n) })

	// A map whose schema has defaults is not empty, and keeps them.
	isEmpty := len(w.issues) == issuesBefore && len(w.out) == start+len("[]")
	if isEmpty {
		w.out = append(w.out[:start], empty...)
		w.nils = append(w.nils, start)
	}
}

// restoreNils writes null over the stand-ins of nilValue, once the walk is over.
func (w *walker) restoreNils() {
	for _, start := range w.nils {
		copy(w.out[start:], null)
	}
}
