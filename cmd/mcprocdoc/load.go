package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"
)

// A program is the package to document and all that it imports, with their source.
type program struct {
	target   *packages.Package
	packages map[*types.Package]*packages.Package
}

// load reads the package in dir. It never looks at the generated file, which may
// be missing, or too stale to compile.
func load(dir string) (*program, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory; name the directory of one package", dir)
	}
	named, err := loadPackage(dir, packages.NeedName, "//go:build ignore\n\npackage ignored\n")
	if err != nil {
		return nil, err
	}
	if named.Name == "" {
		return nil, fmt.Errorf("%s holds no Go package: %w", dir, joinErrors(named.Errors))
	}

	stub := fmt.Sprintf("package %s\n\nimport %q\n\nvar mcprocDocs mcproc.Docs\n", named.Name, mcprocPath)
	target, err := loadPackage(dir, packages.LoadAllSyntax|packages.NeedModule, stub)
	if err != nil {
		return nil, err
	}

	prog := &program{target: target, packages: map[*types.Package]*packages.Package{}}
	var faults []packages.Error
	for pkg := range packages.Postorder([]*packages.Package{target}) {
		prog.packages[pkg.Types] = pkg
		for _, fault := range pkg.Errors {
			// Without their function bodies, other packages have unused imports.
			if pkg == target || fault.Kind != packages.TypeError {
				faults = append(faults, fault)
			}
		}
	}
	if len(faults) > 0 {
		return nil, fmt.Errorf("package %s does not compile:\n%w", target.PkgPath, joinErrors(faults))
	}
	return prog, nil
}

// loadPackage loads the package in dir as if its generated file had that content.
func loadPackage(dir string, mode packages.LoadMode, generated string) (*packages.Package, error) {
	loaded, err := packages.Load(&packages.Config{
		Mode:    mode,
		Dir:     dir,
		Overlay: map[string][]byte{filepath.Join(dir, outputName): []byte(generated)},
		ParseFile: func(fset *token.FileSet, name string, source []byte) (*ast.File, error) {
			file, err := parser.ParseFile(fset, name, source, parser.ParseComments|parser.SkipObjectResolution)
			if err == nil && filepath.Dir(name) != dir && !importsMcproc(file) {
				dropBodies(file)
			}
			return file, err
		},
	}, ".")
	if err != nil {
		return nil, err
	}
	if len(loaded) != 1 {
		return nil, fmt.Errorf("%s holds no Go package; is it inside a module?", dir)
	}
	return loaded[0], nil
}

func importsMcproc(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		return within(path, mcprocPath)
	})
}

// within reports whether an import path is root, or lies below it.
func within(path, root string) bool { return path == root || strings.HasPrefix(path, root+"/") }

// dropBodies spares the type checker most of its work.
func dropBodies(file *ast.File) {
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			fn.Body = nil
		}
	}
}

func joinErrors(faults []packages.Error) error {
	const mostShown = 10
	var errs []error
	for _, fault := range faults[:min(len(faults), mostShown)] {
		errs = append(errs, fault)
	}
	return errors.Join(errs...)
}

// isStandard reports whether pkg is of the standard library.
func (p *program) isStandard(pkg *types.Package) bool {
	loaded := p.packages[pkg]
	return loaded == nil || loaded.Module == nil
}

// declaration returns the innermost function, field or variable declaration
// around the name of obj, or nil.
func (p *program) declaration(obj types.Object) ast.Node {
	pkg := p.packages[obj.Pkg()]
	if pkg == nil {
		return nil
	}
	for _, file := range pkg.Syntax {
		if obj.Pos() < file.FileStart || obj.Pos() >= file.FileEnd {
			continue
		}
		enclosing, _ := astutil.PathEnclosingInterval(file, obj.Pos(), obj.Pos()+1)
		for _, node := range enclosing {
			switch node.(type) {
			case *ast.FuncDecl, *ast.Field, *ast.ValueSpec:
				return node
			}
		}
	}
	return nil
}

// comments returns what is written above a function or a field, and then what is
// written beside it.
func (p *program) comments(obj types.Object) []string {
	switch node := p.declaration(obj).(type) {
	case *ast.FuncDecl:
		return []string{node.Doc.Text()}
	case *ast.Field:
		return []string{node.Doc.Text(), node.Comment.Text()}
	}
	return nil
}
