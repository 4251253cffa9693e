// Package manual tests the manual: README.md and docs/*.md. Every go block in them must compile, and every link in the
// repository's Markdown must lead somewhere. The Markdown is the only copy of a snippet, and none can opt out.
//
//	go test -C internal/manual                              # everything
//	go test -C internal/manual -run 'TestGoBlocks/^views$'  # docs/views.md
//
// # Whole files
//
// A block with a package clause is type-checked as it is. If its first line is a comment that holds only a file name,
// such as "// notes.go", it is checked with the page's earlier files of that folder, and replaces one of the same name.
//
// # Fragments
//
// Any other block is a fragment: declarations, statements, expressions, or a mix. A page's fragments form one package:
//
//   - Imports, types, functions, methods, var and const go at the top level. So a page declares each name once.
//   - Statements go in a function, in the page's order. They see the variables of earlier blocks, and may declare them
//     again with :=. They may return nothing, an error, or values and then an error.
//   - The packages that imports.go lists need no import.
//   - A variable, an import or a value may go unused. Nothing else is forgiven: "..." is not Go, and a function needs a body.
//
// What a page assumes is declared in its support file, such as testdata/views.go for docs/views.md:
//
//	package page
//
//	import "context"
//
//	var ctx context.Context
//
//	type Planet struct{ Name string }
//
// The page has the imports of its support file too. For a package of the reader's own, as in store.User, write
// testdata/views/store/store.go, and import "github.com/mcproc/mcproc/internal/manual/testdata/views/store".
// For a new third-party package, add it to imports.go and run go mod tidy.
package manual
