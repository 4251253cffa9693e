package main

import (
	"cmp"
	"fmt"
	"go/constant"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// sdkPath is the MCP SDK. Its types, like mcproc's own, have a meaning and no schema.
const sdkPath = "github.com/modelcontextprotocol/go-sdk"

// docs is the content of a generated file.
type docs struct {
	comments  map[string]map[string]string // by owner and name; "" where there is none
	constants map[string][]string
	warnings  []string
}

// A recorder gathers docs from handlers and the types that they reach.
type recorder struct {
	docs
	prog *program
	uses *uses
	seen map[types.Type]bool
}

func record(prog *program, uses *uses) docs {
	r := &recorder{
		docs: docs{comments: map[string]map[string]string{}, constants: map[string][]string{}},
		prog: prog,
		uses: uses,
		seen: map[types.Type]bool{},
	}
	uses.eachSource(r.addHandler)
	for _, t := range uses.types {
		r.addType(t)
	}
	return r.docs
}

func (r *recorder) addHandler(e expression) {
	t := e.info.TypeOf(e.Expr)
	if t == nil {
		return
	}
	if signature, ok := t.Underlying().(*types.Signature); ok {
		r.addSignature(signature)
	}
	fn, ok := objectOf(e.Expr, e.info).(*types.Func)
	if !ok || r.prog.isStandard(fn.Pkg()) {
		return
	}
	if owner := funcKey(fn, e); owner != "" {
		r.addComment(owner, fn, describe(r.prog.comments(fn), fn.Name()))
	}
}

func (r *recorder) addSignature(signature *types.Signature) {
	for param := range signature.Params().Variables() {
		r.addType(param.Type())
	}
	for result := range signature.Results().Variables() {
		r.addType(result.Type())
	}
}

func (r *recorder) addType(t types.Type) {
	t = types.Unalias(t)
	if r.seen[t] {
		return
	}
	r.seen[t] = true

	switch t := t.(type) {
	case *types.TypeParam:
		for _, argument := range r.uses.typeArguments[t] {
			r.addType(argument)
		}
	case *types.Named:
		r.addNamed(t)
	case *types.Struct:
		r.addFields(structKey(t, t), t)
	case *types.Signature: // an iterator
		r.addSignature(t)
	case *types.Map:
		r.addType(t.Key())
		r.addType(t.Elem())
	case interface{ Elem() types.Type }:
		r.addType(t.Elem())
	}
}

func (r *recorder) addNamed(t *types.Named) {
	pkg := t.Obj().Pkg()
	// The standard library's comments would make the file depend on the Go version.
	if r.prog.isStandard(pkg) || pkg.Path() == mcprocPath || within(pkg.Path(), sdkPath) {
		for argument := range t.TypeArgs().Types() {
			r.addType(argument)
		}
		return
	}
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		r.addFields(structKey(t, underlying), underlying)
		if twin := packageLevelTwin(t, underlying); twin != nil {
			r.addFields(structKey(t, underlying), twin)
		}
	case *types.Basic:
		r.addConstants(t)
	default:
		r.addType(underlying)
	}
}

func (r *recorder) addFields(owner string, fields *types.Struct) {
	for i := range fields.NumFields() {
		field := fields.Field(i)
		tag := reflect.StructTag(fields.Tag(i))
		_, isStruct := indirect(field.Type()).Underlying().(*types.Struct)
		embedsStruct := field.Embedded() && isStruct
		hidden := tag.Get("json") == "-" || tag.Get("jsonschema") == "-"
		if hidden || (!field.Exported() && !embedsStruct) {
			continue
		}
		key, _, _ := strings.Cut(tag.Get("json"), ",")
		dissolves := embedsStruct && key == ""
		if !dissolves && !r.prog.isStandard(field.Pkg()) {
			r.addComment(owner, field, describe(r.prog.comments(field), field.Name(), key))
		}
		if _, isFunc := field.Type().Underlying().(*types.Signature); !isFunc {
			r.addType(field.Type())
		}
	}
}

// addComment records text, unless the run time could not tell whose it is.
func (r *recorder) addComment(owner string, obj types.Object, text string) {
	if r.comments[owner] == nil {
		r.comments[owner] = map[string]string{}
	}
	earlier, exists := r.comments[owner][obj.Name()]
	if exists && earlier != text {
		r.warnings = append(r.warnings, fmt.Sprintf(
			"%v: %s gets no description, since a struct with the same fields has another comment; give each a name of its own",
			r.prog.target.Fset.Position(obj.Pos()), obj.Name()))
		text = ""
	}
	r.comments[owner][obj.Name()] = text
}

// addConstants records the exported constants of t, in the order of their source.
func (r *recorder) addConstants(t *types.Named) {
	scope := t.Obj().Pkg().Scope()
	var constants []*types.Const
	for _, name := range scope.Names() {
		declared, ok := scope.Lookup(name).(*types.Const)
		if ok && declared.Exported() && types.Identical(declared.Type(), t) {
			constants = append(constants, declared)
		}
	}
	// Files are parsed in parallel, so a Pos alone gives no stable order.
	slices.SortFunc(constants, func(a, b *types.Const) int {
		fileA := r.prog.target.Fset.Position(a.Pos()).Filename
		fileB := r.prog.target.Fset.Position(b.Pos()).Filename
		return cmp.Or(cmp.Compare(fileA, fileB), cmp.Compare(a.Pos(), b.Pos()))
	})

	key := typeKey(t)
	for _, declared := range constants {
		text, ok := constantText(declared.Val())
		if ok && !slices.Contains(r.constants[key], text) {
			r.constants[key] = append(r.constants[key], text)
		}
	}
}

func constantText(value constant.Value) (string, bool) {
	switch value.Kind() {
	case constant.String:
		return constant.StringVal(value), true
	case constant.Int:
		return value.ExactString(), true
	case constant.Float:
		number, _ := constant.Float64Val(value) // a typed constant is rounded already
		return strconv.FormatFloat(number, 'g', -1, 64), true
	}
	return "", false
}
