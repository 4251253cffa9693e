package manual

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

// located returns the code under a directive that makes errors point at the Markdown.
func (s snippet) located() string {
	return fmt.Sprintf("\n//line %s:%d:1\n%s", s.path, s.line, s.code)
}

func parseDeclarations(code string) (*ast.File, error) {
	return parser.ParseFile(token.NewFileSet(), "", "package page\n"+code, parser.SkipObjectResolution)
}

func parseStatements(code string) (*ast.File, error) {
	return parseDeclarations("func _() {" + code + "}")
}

// A program gathers the fragments of a page into one Go file.
type program struct {
	imports      string
	declarations string
	statements   string // a function for each fragment, each left open so that the next is inside it
	fragments    int
}

// add sorts the lines of a fragment. No parser takes a mix of declarations and statements, so it adds one line at a
// time to a piece, until the piece parses as one or the other.
func (p *program) add(fragment snippet) error {
	var statements string
	piece := snippet{path: fragment.path, line: fragment.line}
	for line := range strings.Lines(fragment.code) {
		piece.code += line
		declarations, declarationErr := parseDeclarations(piece.code)
		_, statementErr := parseStatements(piece.code)
		switch {
		case declarationErr == nil && len(declarations.Imports) > 0:
			p.imports += piece.located()
		case declarationErr == nil:
			p.declarations += piece.located()
		case statementErr == nil:
			statements += piece.located()
		default:
			continue
		}
		piece.line += strings.Count(piece.code, "\n")
		piece.code = ""
	}
	if piece.code != "" {
		return syntaxError(piece)
	}

	body, err := parseStatements(statements)
	if err != nil {
		return err
	}
	p.statements += fmt.Sprintf("_ = func() (%s) {%s\n", resultsOf(body), statements)
	p.fragments++
	return nil
}

// syntaxError says why a piece never parsed.
func syntaxError(piece snippet) error {
	parse := parseStatements
	if strings.HasPrefix(piece.code, "func ") {
		parse = parseDeclarations
	}
	_, err := parse(piece.located())
	return err
}

// resultsOf returns the result types that suit the longest return statement in a body.
func resultsOf(body *ast.File) string {
	count := 0
	ast.Inspect(body, func(node ast.Node) bool {
		if statement, ok := node.(*ast.ReturnStmt); ok {
			count = max(count, len(statement.Results))
		}
		_, isOtherFunction := node.(*ast.FuncLit)
		return !isOtherFunction
	})
	if count == 0 {
		return ""
	}
	return strings.Repeat("any, ", count-1) + "error"
}

// source returns the file. Each function ends in a panic, so that none lacks a return.
func (p *program) source() string {
	return "package page\n" + p.imports + p.declarations +
		"\nfunc _() {\n" + p.statements + strings.Repeat("panic(0) }\n", p.fragments) + "}\n"
}

// declaredNames returns the names at the top level of a file, other than its imports.
func declaredNames(file *ast.File) []string {
	var names []string
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if node.Recv == nil {
				names = append(names, node.Name.Name)
			}
		case *ast.TypeSpec:
			names = append(names, node.Name.Name)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names = append(names, name.Name)
			}
		}
		return false
	})
	return names
}
