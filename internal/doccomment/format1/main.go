// Format1 is a program whose mcproc_docs.go was written by the first release of
// mcprocdoc, with every form of key. That file stands for those in users'
// repositories, so it must never be edited or generated again.
package main

import (
	"github.com/mcproc/mcproc"
	store "github.com/mcproc/mcproc/internal/doccomment/format1/store.v2"
)

func main() { newRouter() }

type input struct {
	Name string `json:"name"` // Of package main.
}

// greet is a function.
func greet(input) {}

func newRouter() mcproc.Node {
	type input struct {
		Name string `json:"local"` // Of a local type.
	}
	return mcproc.Group(mcproc.Router{
		"greet": mcproc.NewFunc(greet, nil),
		"local": mcproc.NewFunc(func(input) {}, nil, mcproc.Meta{Summary: "A func literal."}),
		"put":   mcproc.NewFunc(new(store.Table[store.Order]).Put, nil),
	}, mcprocDocs)
}
