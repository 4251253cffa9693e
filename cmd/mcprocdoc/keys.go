package main

import (
	"go/ast"
	"go/types"
	"strings"
)

// The keys made here are stored in users' files, and mcproc makes the same ones by
// reflection. Their form can never change.

func packageKey(pkg *types.Package) string {
	if pkg.Name() == "main" {
		return "main"
	}
	return pkg.Path()
}

func typeKey(t *types.Named) string { return packageKey(t.Obj().Pkg()) + "." + t.Obj().Name() }

// structKey returns the owner of the fields of t, whose underlying type is fields.
func structKey(t types.Type, fields *types.Struct) string {
	named, ok := t.(*types.Named)
	switch {
	case !ok:
		return outline(fields)
	case isLocal(named):
		return typeKey(named) + " " + outline(fields)
	}
	return typeKey(named)
}

// isLocal reports whether t is declared in a function, so that its name may not be unique.
func isLocal(t *types.Named) bool { return t.Obj().Parent() != t.Obj().Pkg().Scope() }

// packageLevelTwin returns the fields of a package-level type that the run time
// cannot tell from the local type t, or nil.
func packageLevelTwin(t *types.Named, fields *types.Struct) *types.Struct {
	namesake, ok := t.Obj().Pkg().Scope().Lookup(t.Obj().Name()).(*types.TypeName)
	if !ok || !isLocal(t) {
		return nil
	}
	twin, ok := namesake.Type().Underlying().(*types.Struct)
	if !ok || outline(twin) != outline(fields) {
		return nil
	}
	return twin
}

// outline names a struct by its fields and their tags: struct{ID json:"id"; Name}.
func outline(t *types.Struct) string {
	var fields []string
	for i := range t.NumFields() {
		fields = append(fields, strings.TrimSpace(t.Field(i).Name()+" "+t.Tag(i)))
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

// funcKey returns the owner under which the run time knows fn, when e names it.
// It returns "" for a method of an interface that has no name.
func funcKey(fn *types.Func, e expression) string {
	if fn.Signature().Recv() == nil {
		return packageKey(fn.Pkg())
	}
	receiver := receiverOf(fn)
	if selector, ok := bare(e.Expr).(*ast.SelectorExpr); ok {
		receiver = boundReceiver(e.info.Selections[selector])
	}
	if receiver == nil {
		return ""
	}
	return typeKey(receiver)
}

// boundReceiver returns the type that a selected method is bound to. A promoted
// method is bound to the embedded field, but an interface has its embedded methods
// as its own.
func boundReceiver(selection *types.Selection) *types.Named {
	t := selection.Recv()
	if selection.Kind() == types.MethodVal {
		path := selection.Index()
		for _, i := range path[:len(path)-1] {
			t = indirect(t).Underlying().(*types.Struct).Field(i).Type()
		}
	}
	named, _ := indirect(t).(*types.Named)
	return named
}

// receiverOf returns the type that declares a method, or nil.
func receiverOf(fn *types.Func) *types.Named {
	receiver := fn.Signature().Recv()
	if receiver == nil {
		return nil
	}
	named, _ := indirect(receiver.Type()).(*types.Named)
	return named
}

func indirect(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return types.Unalias(t)
}
