package manual

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"os"
	"os/exec"
	"strings"
)

// A library finds compiled packages in the build cache.
type library struct {
	packages map[string]compiledPackage // by import path
	implied  []string                   // the paths in imports.go
}

// A compiledPackage is what go list says of one.
type compiledPackage struct {
	ImportPath string
	Name       string
	Export     string // the file that describes its types
	Error      *struct{ Err string }
}

// loadLibrary compiles the packages of imports.go, with one run of the go command.
func loadLibrary() (*library, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "imports.go", nil, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	l := &library{packages: map[string]compiledPackage{}}
	for _, spec := range file.Imports {
		l.implied = append(l.implied, importPath(spec))
	}
	return l, l.compile(l.implied...)
}

func importPath(spec *ast.ImportSpec) string {
	return strings.Trim(spec.Path.Value, "\"`")
}

func (l *library) compile(paths ...string) error {
	var stderr bytes.Buffer
	list := exec.Command("go", "list", "-e", "-export", "-json=ImportPath,Name,Export,Error", "--")
	list.Args = append(list.Args, paths...)
	list.Stderr = &stderr
	output, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w: %s", err, &stderr)
	}
	decoder := json.NewDecoder(bytes.NewReader(output))
	for decoder.More() {
		var compiled compiledPackage
		if err := decoder.Decode(&compiled); err != nil {
			return err
		}
		l.packages[compiled.ImportPath] = compiled
	}
	return nil
}

// find returns a package, and compiles it first if it is new.
func (l *library) find(path string) (compiledPackage, error) {
	if _, known := l.packages[path]; !known {
		if err := l.compile(path); err != nil {
			return compiledPackage{}, err
		}
	}
	compiled := l.packages[path]
	if compiled.Error != nil {
		return compiled, errors.New(compiled.Error.Err)
	}
	return compiled, nil
}

// open is the lookup function of an importer.
func (l *library) open(path string) (io.ReadCloser, error) {
	compiled, err := l.find(path)
	if err != nil {
		return nil, err
	}
	return os.Open(compiled.Export)
}

// nameOf returns the name that an import declares.
func (l *library) nameOf(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	compiled, _ := l.find(importPath(spec)) // the type checker reports a bad import, with its line
	return compiled.Name
}
