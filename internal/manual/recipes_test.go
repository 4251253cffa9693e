package manual

import (
	"fmt"
	"go/ast"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

const recipesFolder = "internal/manual/testdata/recipes/"

// TestRecipes runs the code of the how-to pages. For testdata/recipes/patch_test.go it makes a package of that file,
// client_test.go, the declarations in docs/patch.md and the page's support file, and runs go test on it. The page's
// nginx blocks lie beside them as 1.nginx, 2.nginx and so on. What needs nginx is skipped if that is not on the PATH.
func TestRecipes(t *testing.T) {
	repository := os.DirFS(repositoryRoot(t))
	tests, err := fs.Glob(repository, recipesFolder+"*_test.go")
	if err != nil || len(tests) == 0 {
		t.Fatalf("found no recipes: %v", err)
	}
	checker := newChecker(t)
	for _, test := range tests {
		name := strings.TrimSuffix(path.Base(test), "_test.go")
		if name == "client" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			p := readPage(t, repository, "docs/"+name+".md")
			support := readSupport(t, repository, name)
			files := map[string]string{
				"page.go":        checker.declarationsOf(t, p, support),
				"support.go":     support.code,
				"client_test.go": readText(t, repository, recipesFolder+"client_test.go"),
				path.Base(test):  readText(t, repository, test),
			}
			for i, block := range p.blocks("nginx") {
				files[fmt.Sprintf("%d.nginx", i+1)] = block.code
			}
			runGoTest(t, files)
		})
	}
}

func readText(t *testing.T, repository fs.FS, name string) string {
	t.Helper()
	content, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// declarationsOf returns a Go file with a page's declarations. The compiler forgives no unused import, so it has only
// those that they mention.
func (c *checker) declarationsOf(t *testing.T, p *page, support snippet) string {
	t.Helper()
	var fragments program
	for _, block := range p.blocks("go") {
		if err := fragments.add(block); err != nil {
			t.Fatal(err)
		}
	}
	declarations := program{imports: fragments.imports, declarations: fragments.declarations}
	pageFile, err := c.parse(declarations.source())
	if err != nil {
		t.Fatal(err)
	}
	supportFile, err := c.parse(support.located())
	if err != nil {
		t.Fatal(err)
	}
	mentioned := qualifiersIn(pageFile)
	for line := range strings.Lines(c.impliedImports(pageFile, supportFile)) {
		name := strings.Fields(line)[1] // of: import name "path"
		if mentioned[name] {
			declarations.imports = line + declarations.imports
		}
	}
	return declarations.source()
}

// qualifiersIn returns each x of an x.y in a file.
func qualifiersIn(file *ast.File) map[string]bool {
	names := map[string]bool{}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if qualifier, ok := selector.X.(*ast.Ident); ok {
				names[qualifier.Name] = true
			}
		}
	}
	return names
}

// runGoTest tests files in a folder of their own. Since they are named one by one, their imports come from this module.
func runGoTest(t *testing.T, files map[string]string) {
	t.Helper()
	folder := t.TempDir()
	command := exec.Command("go", "test", "-v", "-timeout=2m")
	for name, content := range files {
		file := filepath.Join(folder, name)
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(name, ".go") {
			command.Args = append(command.Args, file)
		}
	}
	output, err := command.CombinedOutput()
	t.Logf("%s", output)
	if err != nil {
		t.Error(err)
	}
}
