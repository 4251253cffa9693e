package manual

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"sync"
	"testing"
)

// A checker type-checks pages. It reads each imported package once.
type checker struct {
	positions *token.FileSet
	library   *library
	importer  types.Importer
}

var sharedLibrary = sync.OnceValues(loadLibrary)

func newChecker(t *testing.T) *checker {
	t.Helper()
	library, err := sharedLibrary()
	if err != nil {
		t.Fatal(err)
	}
	positions := token.NewFileSet()
	return &checker{
		positions: positions,
		library:   library,
		importer:  importer.ForCompiler(positions, "gc", library.open),
	}
}

// checkPage returns every error in the Go of a page.
func (c *checker) checkPage(p *page, support snippet) error {
	var errs []error
	var fragments program
	var files []snippet
	for _, block := range p.blocks("go") {
		if block.isWholeFile() {
			files = append(files, block)
			errs = append(errs, c.checkFiles(lastPackage(files)))
		} else {
			errs = append(errs, fragments.add(block))
		}
	}
	errs = append(errs, c.checkFragments(fragments, support))
	return errors.Join(errs...)
}

func (s snippet) isWholeFile() bool {
	_, err := parser.ParseFile(token.NewFileSet(), "", s.code, parser.PackageClauseOnly)
	return err == nil
}

var fileNameComment = regexp.MustCompile(`^// ([\w/]+\.go)\n`)

// fileName returns the name that the first line gives, or "".
func (s snippet) fileName() string {
	match := fileNameComment.FindStringSubmatch(s.code)
	if match == nil {
		return ""
	}
	return match[1]
}

// lastPackage returns the last file, with the newest version of each other file in its folder.
func lastPackage(files []snippet) []snippet {
	last := files[len(files)-1]
	if last.fileName() == "" {
		return []snippet{last}
	}
	var members []snippet
	seen := map[string]bool{}
	for _, file := range slices.Backward(files) {
		name := file.fileName()
		if name != "" && !seen[name] && path.Dir(name) == path.Dir(last.fileName()) {
			members = append(members, file)
			seen[name] = true
		}
	}
	return members
}

func (c *checker) parse(source string) (*ast.File, error) {
	return parser.ParseFile(c.positions, "", source, parser.SkipObjectResolution)
}

func (c *checker) checkFiles(sources []snippet) error {
	var files []*ast.File
	for _, source := range sources {
		file, err := c.parse(source.located())
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	return errors.Join(c.typeErrors(files...)...)
}

// unused matches the errors that a fragment is forgiven.
var unused = regexp.MustCompile(`(?s): declared and not used: \w+$| (declared|imported|imported as \w+) and not used$| is not used$`)

func (c *checker) checkFragments(fragments program, support snippet) error {
	supportFile, err := c.parse(support.located())
	if err != nil {
		return err
	}
	bareFile, err := c.parse(fragments.source())
	if err != nil {
		return err
	}
	fragments.imports = c.impliedImports(bareFile, supportFile) + fragments.imports
	pageFile, err := c.parse(fragments.source())
	if err != nil {
		return err
	}
	errs := slices.DeleteFunc(c.typeErrors(pageFile, supportFile), func(err error) bool {
		return unused.MatchString(err.Error())
	})
	return errors.Join(errs...)
}

// impliedImports returns the imports of the support file and of imports.go, but for those whose name is taken.
func (c *checker) impliedImports(pageFile, supportFile *ast.File) string {
	taken := slices.Concat(declaredNames(pageFile), declaredNames(supportFile))
	for _, spec := range pageFile.Imports {
		taken = append(taken, c.library.nameOf(spec))
	}
	var imports string
	imply := func(name, path string) {
		if !slices.Contains(taken, name) {
			taken = append(taken, name)
			imports += fmt.Sprintf("import %s %q\n", name, path)
		}
	}
	for _, spec := range supportFile.Imports {
		imply(c.library.nameOf(spec), importPath(spec))
	}
	for _, path := range c.library.implied {
		imply(c.library.packages[path].Name, path)
	}
	return imports
}

func (c *checker) typeErrors(files ...*ast.File) []error {
	var errs []error
	config := types.Config{
		Importer: c.importer,
		Error:    func(err error) { errs = append(errs, err) },
	}
	_, _ = config.Check("page", c.positions, files, nil) // its error is the first of errs
	for _, file := range files {
		errs = append(errs, c.missingBodies(file)...)
	}
	return errs
}

// missingBodies finds what go/types leaves to the compiler.
func (c *checker) missingBodies(file *ast.File) []error {
	var errs []error
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Body == nil {
			errs = append(errs, fmt.Errorf("%s: missing function body", c.positions.Position(function.Pos())))
		}
	}
	return errs
}
