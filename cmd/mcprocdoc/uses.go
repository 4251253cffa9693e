package main

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"
)

// handlerTakers are the functions whose first argument is a handler.
var handlerTakers = map[string]bool{
	mcprocPath + ".NewProcedure": true,
	mcprocPath + ".NewFunc":      true,
	mcprocPath + ".Implement":    true,
}

// wireArguments says which type arguments of a generic name get a schema.
var wireArguments = map[string][]int{
	mcprocPath + ".NewProcedure":   {0, 1},
	mcprocPath + ".NewContract":    {0, 1},
	mcprocPath + ".ErrorType":      {0},
	mcprocPath + ".Ask":            {0},
	mcprocPath + ".Convert":        {1},
	mcprocPath + "/fromhttp.Route": {0, 1},
}

// An expression is a piece of source, with the type information of its package.
type expression struct {
	ast.Expr
	info *types.Info
}

// uses is what a package gives to mcproc, by itself or through the functions and
// variables of other packages that it names.
//
// A handler may pass through variables, fields and helper functions on its way.
// So uses also holds every value that each of those is given, in whatever order.
type uses struct {
	handlers []expression
	types    []types.Type

	values        map[types.Object][]expression // of a variable, parameter or field; a function's results
	typeArguments map[*types.TypeParam][]types.Type

	prog    *program
	scanned map[types.Object]bool
}

func findUses(prog *program) *uses {
	u := &uses{
		values:        map[types.Object][]expression{},
		typeArguments: map[*types.TypeParam][]types.Type{},
		prog:          prog,
		scanned:       map[types.Object]bool{},
	}
	for _, file := range prog.target.Syntax {
		u.scan(file, prog.target.TypesInfo)
	}
	return u
}

func (u *uses) scan(root ast.Node, info *types.Info) {
	for node := range ast.Preorder(root) {
		switch node := node.(type) {
		case *ast.Ident:
			u.noteInstance(node, info)
			u.follow(origin(info.Uses[node]))
		case *ast.CallExpr:
			u.noteCall(node, info)
		case *ast.FuncDecl:
			u.noteFunc(node, info)
		case *ast.CompositeLit:
			u.noteFields(node, info)
		case *ast.AssignStmt:
			for i, value := range node.Rhs {
				u.give(objectOf(node.Lhs[i], info), value, info)
			}
		case *ast.ValueSpec:
			for i, value := range node.Values {
				u.give(objectOf(node.Names[i], info), value, info)
			}
		case *ast.RangeStmt:
			u.give(objectOf(node.Value, info), node.X, info)
		}
	}
}

func (u *uses) give(to types.Object, value ast.Expr, info *types.Info) {
	if to != nil {
		u.values[to] = append(u.values[to], expression{value, info})
	}
}

// follow scans a function or a variable of another package, which may be a helper,
// a contract or a part of the router.
func (u *uses) follow(obj types.Object) {
	if obj == nil || u.scanned[obj] || obj.Pkg() == u.prog.target.Types {
		return
	}
	u.scanned[obj] = true
	if !isFuncOrGlobal(obj) || u.prog.isStandard(obj.Pkg()) {
		return
	}
	pkg := u.prog.packages[obj.Pkg()]
	if pkg.Module.Path == mcprocPath {
		return
	}
	if decl := u.prog.declaration(obj); decl != nil {
		u.scan(decl, pkg.TypesInfo)
	}
}

func isFuncOrGlobal(obj types.Object) bool {
	switch obj := obj.(type) {
	case *types.Func:
		return true
	case *types.Var:
		return obj.Kind() == types.PackageVar
	}
	return false
}

func (u *uses) noteInstance(name *ast.Ident, info *types.Info) {
	instance, ok := info.Instances[name]
	if !ok {
		return
	}
	generic := info.Uses[name]
	for _, i := range wireArguments[qualifiedName(generic)] {
		u.types = append(u.types, instance.TypeArgs.At(i))
	}
	if declared, ok := generic.Type().(interface{ TypeParams() *types.TypeParamList }); ok {
		for i := range declared.TypeParams().Len() {
			u.giveType(declared.TypeParams().At(i), instance.TypeArgs.At(i))
		}
	}
}

func (u *uses) giveType(to *types.TypeParam, t types.Type) {
	u.typeArguments[to] = append(u.typeArguments[to], t)
}

func (u *uses) noteCall(call *ast.CallExpr, info *types.Info) {
	callee := origin(typeutil.Callee(info, call))
	if callee == nil || len(call.Args) == 0 {
		return
	}
	if handlerTakers[qualifiedName(callee)] {
		u.handlers = append(u.handlers, expression{call.Args[0], info})
		return
	}
	// A helper that is a func literal in a variable has that literal's parameters.
	signature, ok := callee.Type().Underlying().(*types.Signature)
	if !ok || signature.Params().Len() == 0 {
		return
	}
	last := signature.Params().Len() - 1
	for i, argument := range call.Args {
		u.give(signature.Params().At(min(i, last)), argument, info)
	}
}

func (u *uses) noteFunc(decl *ast.FuncDecl, info *types.Info) {
	fn, ok := info.Defs[decl.Name].(*types.Func)
	if !ok || decl.Body == nil {
		return
	}
	// A method declares its receiver's type parameters anew.
	if receiver := receiverOf(fn); receiver != nil {
		for param := range fn.Signature().RecvTypeParams().TypeParams() {
			u.giveType(param, receiver.Origin().TypeParams().At(param.Index()))
		}
	}
	ast.Inspect(decl.Body, func(node ast.Node) bool {
		if returned, ok := node.(*ast.ReturnStmt); ok && len(returned.Results) > 0 {
			u.give(fn, returned.Results[0], info)
		}
		_, isLiteral := node.(*ast.FuncLit)
		return !isLiteral
	})
}

func (u *uses) noteFields(literal *ast.CompositeLit, info *types.Info) {
	t := info.TypeOf(literal)
	if t == nil {
		return
	}
	fields, ok := indirect(t).Underlying().(*types.Struct)
	if !ok {
		return
	}
	for i, element := range literal.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); keyed {
			u.give(objectOf(pair.Key, info), pair.Value, info)
		} else if i < fields.NumFields() {
			u.give(fields.Field(i).Origin(), element, info)
		}
	}
}

// eachSource calls visit with every expression whose value may become a handler.
func (u *uses) eachSource(visit func(expression)) {
	seen := map[ast.Expr]bool{}
	var trace func(e expression)
	trace = func(e expression) {
		if seen[e.Expr] {
			return
		}
		seen[e.Expr] = true
		visit(e)
		for _, source := range u.sourcesOf(e) {
			trace(source)
		}
	}
	for _, handler := range u.handlers {
		trace(handler)
	}
}

// sourcesOf goes one step back from e. A list or a map stands for its elements.
func (u *uses) sourcesOf(e expression) []expression {
	switch node := ast.Unparen(e.Expr).(type) {
	case *ast.CallExpr:
		if e.info.Types[node.Fun].IsType() {
			return []expression{{node.Args[0], e.info}}
		}
		return u.values[origin(typeutil.Callee(e.info, node))]
	case *ast.CompositeLit:
		var elements []expression
		for _, element := range node.Elts {
			elements = append(elements, expression{element, e.info})
		}
		return elements
	case *ast.KeyValueExpr:
		return []expression{{node.Value, e.info}}
	}
	if variable, ok := objectOf(e.Expr, e.info).(*types.Var); ok {
		return u.values[variable]
	}
	return nil
}

// objectOf returns what e names, without any index or type arguments, or nil.
func objectOf(e ast.Expr, info *types.Info) types.Object {
	switch e := bare(e).(type) {
	case *ast.Ident:
		return origin(info.ObjectOf(e))
	case *ast.SelectorExpr:
		return origin(info.ObjectOf(e.Sel))
	}
	return nil
}

func bare(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return bare(e.X)
	case *ast.IndexExpr:
		return bare(e.X)
	case *ast.IndexListExpr:
		return bare(e.X)
	}
	return e
}

// origin returns the declared object for one that belongs to a generic's instance.
func origin(obj types.Object) types.Object {
	switch obj := obj.(type) {
	case *types.Func:
		return obj.Origin()
	case *types.Var:
		return obj.Origin()
	}
	return obj
}

func qualifiedName(obj types.Object) string {
	if obj.Pkg() == nil {
		return obj.Name()
	}
	return obj.Pkg().Path() + "." + obj.Name()
}
