package manual

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

const emptySupport = "package page\n"

func TestGoBlocks(t *testing.T) {
	repository := os.DirFS(repositoryRoot(t))
	paths, err := fs.Glob(repository, "docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	checker := newChecker(t)
	for _, pagePath := range append(paths, "README.md") {
		name := strings.TrimSuffix(path.Base(pagePath), ".md")
		t.Run(name, func(t *testing.T) {
			support := readSupport(t, repository, name)
			if err := checker.checkPage(readPage(t, repository, pagePath), support); err != nil {
				t.Errorf("the page does not compile with %s:\n%v", support.path, err)
			}
		})
	}
}

func readSupport(t *testing.T, repository fs.FS, name string) snippet {
	t.Helper()
	support := snippet{path: "internal/manual/testdata/" + name + ".go", line: 1, code: emptySupport}
	code, err := fs.ReadFile(repository, support.path)
	if errors.Is(err, fs.ErrNotExist) {
		return support
	}
	if err != nil {
		t.Fatal(err)
	}
	support.code = string(code)
	return support
}

// checkSample checks a page of the given blocks. The first begins on line 2.
func checkSample(checker *checker, blocks []string) error {
	var markdown string
	for _, block := range blocks {
		markdown += "```go\n" + block + "\n```\n"
	}
	support := snippet{path: "support.go", line: 1, code: emptySupport + "var assumed int\n"}
	return checker.checkPage(parsePage("sample.md", []byte(markdown)), support)
}

func TestAWrongBlockFailsAtItsLine(t *testing.T) {
	checker := newChecker(t)
	for name, test := range map[string]struct {
		blocks []string
		want   string
	}{
		"unknown function":       {[]string{"a := 1\nmcproc.NewProc(a)"}, "sample.md:3:8: undefined: mcproc.NewProc"},
		"field of unused value":  {[]string{"mcproc.Meta{\n\tVerb: 1,\n}"}, "sample.md:3:2: unknown field Verb"},
		"type from support":      {[]string{"len(assumed)"}, "sample.md:2:5: invalid argument"},
		"type from before":       {[]string{"a := 1", `a = "b"`}, "sample.md:5:5: cannot use"},
		"variable from later":    {[]string{"print(a)", "a := 1"}, "sample.md:2:7: undefined: a"},
		"body in a mix":          {[]string{"a := 1\nfunc f() int {\n\treturn nil\n}"}, "sample.md:4:9: cannot use nil"},
		"not an error":           {[]string{"return 1, 2"}, "sample.md:2:11: cannot use 2"},
		"ellipsis":               {[]string{"func f() {\n\t...\n}"}, "sample.md:3:2: expected statement"},
		"no body":                {[]string{"func f()"}, "sample.md:2:1: missing function body"},
		"unknown import":         {[]string{`import "no/such"`}, "sample.md:2:8: could not import"},
		"file with no import":    {[]string{"package p\nvar _ = fmt.Sprint"}, "sample.md:3:9: undefined: fmt"},
		"file with spare import": {[]string{"package p\nimport \"fmt\""}, `sample.md:3:8: "fmt" imported and not used`},
		"file with support":      {[]string{"package p\nvar _ = assumed"}, "sample.md:3:9: undefined: assumed"},
	} {
		t.Run(name, func(t *testing.T) {
			err := checkSample(checker, test.blocks)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %s", err, test.want)
			}
		})
	}
}

func TestEachFormOfBlockPasses(t *testing.T) {
	checker := newChecker(t)
	for name, blocks := range map[string][]string{
		"expression":         {"&mcproc.Meta{Summary: fmt.Sprint(assumed)}"},
		"mix":                {"type T struct{}\nfunc (T) M() {}\nvalue := T{}\nvalue.M()"},
		"declared again":     {"a := 1", "a := strconv.Itoa(a)"},
		"different returns":  {"return nil", "return 1, nil", "return"},
		"name of a package":  {"var auth int\nauth++"},
		"import of its own":  {"import \"net/rpc\"\nrpc.NewServer()"},
		"files of a package": {"// a.go\npackage p\nvar A int", "// a.go\npackage p\nvar A bool", "// b.go\npackage p\nvar B = !A"},
	} {
		t.Run(name, func(t *testing.T) {
			if err := checkSample(checker, blocks); err != nil {
				t.Error(err)
			}
		})
	}
}
