package mcproc

import (
	"cmp"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/doccomment"
)

// Docs is an option that describes procedures and fields by their Go doc
// comments. The command mcprocdoc writes one, as the variable mcprocDocs:
//
//	//go:generate go tool mcprocdoc
//
//	root := mcproc.Group(router, mcprocDocs)
//
// A handler's comment is the default of [Meta].Description, and a field's comment
// is its description unless a tag or an option gives one. Several Docs add up,
// and the later wins a conflict. The maps must not change once they are in use.
//
// A generated file means the same to every later release. The manual's page on
// doc comments gives the form of the keys.
type Docs struct {
	_ [0]func()

	// Main is the import path of the package that keys call "main". Tests know
	// that package by its path, and a program does not.
	Main string
	// Comments holds text by owner and then by name: the functions of a package,
	// and the methods and fields of a type.
	Comments map[string]map[string]string
	// Constants holds the values of each named type's constants, as text. A description
	// lists them, but other values are still taken; to refuse those, use [Enum].
	Constants map[string][]string
}

func (d Docs) apply(c *config) error {
	index := &doccomment.Index{Main: d.Main, Comments: d.Comments, Constants: d.Constants}
	c.docs = appended(c.docs, index)
	c.wireSettings = appended(c.wireSettings, codec.Adjust(index.AddTo))
	return nil
}

// describeHandler makes the handler's comment the description, if there is none.
func (c *config) describeHandler(handler any) {
	var comment string
	for _, index := range c.docs {
		override(&comment, index.OfFunc(handler))
	}
	c.meta.Description = cmp.Or(c.meta.Description, comment)
}
