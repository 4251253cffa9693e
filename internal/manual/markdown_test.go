package manual

import (
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// repositoryRoot returns a path that begins with this module's folder. It must not be cleaned: go test watches only
// such paths, and would otherwise repeat a cached result after a page has changed.
func repositoryRoot(t *testing.T) string {
	t.Helper()
	module, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	return module + "/../.."
}

// A page is a parsed Markdown file.
type page struct {
	path   string // from the root of the repository
	source []byte
	nodes  []ast.Node // all of them, in reading order
}

func readPage(t *testing.T, files fs.FS, path string) *page {
	t.Helper()
	source, err := fs.ReadFile(files, path)
	if err != nil {
		t.Fatal(err)
	}
	return parsePage(path, source)
}

func parsePage(path string, source []byte) *page {
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table))
	p := &page{path: path, source: source}
	p.addNode(markdown.Parser().Parse(text.NewReader(source)))
	return p
}

func (p *page) addNode(node ast.Node) {
	p.nodes = append(p.nodes, node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		p.addNode(child)
	}
}

// A snippet is a run of lines from a page.
type snippet struct {
	path string
	line int // of the first one
	code string
}

// blocks returns the fenced blocks of a language, such as "go". "golang" counts as that too.
func (p *page) blocks(language string) []snippet {
	var blocks []snippet
	for _, node := range p.nodes {
		fenced, ok := node.(*ast.FencedCodeBlock)
		if !ok || fenced.Lines().Len() == 0 {
			continue
		}
		label := strings.ToLower(string(fenced.Language(p.source)))
		if strings.TrimSuffix(label, "lang") != language {
			continue
		}
		before := p.source[:fenced.Lines().At(0).Start]
		blocks = append(blocks, snippet{
			path: p.path,
			line: bytes.Count(before, []byte("\n")) + 1,
			code: string(fenced.Lines().Value(p.source)),
		})
	}
	return blocks
}
