package manual

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yuin/goldmark/ast"
)

func TestLinks(t *testing.T) {
	for _, link := range brokenLinks(t, os.DirFS(repositoryRoot(t))) {
		t.Error(link)
	}
}

func TestABrokenLinkIsFound(t *testing.T) {
	got := brokenLinks(t, fstest.MapFS{
		"README.md": {Data: []byte("[a](docs/a.md#the-load-step-1) [b](docs) [c](https://example.com/c) [d](docs/a.md#gone)")},
		"docs/a.md": {Data: []byte("# The `Load` step\n# The `Load` step?\n[e](#the-load-step) [f](../README.md) ![g](g.png)")},
	})
	want := []string{"README.md: docs/a.md#gone: no such heading", "docs/a.md: g.png: no such file"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func brokenLinks(t *testing.T, files fs.FS) []string {
	var broken []string
	for _, pagePath := range markdownFiles(t, files) {
		for _, link := range readPage(t, files, pagePath).links() {
			if fault := followLink(t, files, pagePath, link); fault != "" {
				broken = append(broken, fmt.Sprintf("%s: %s: %s", pagePath, link, fault))
			}
		}
	}
	return broken
}

// markdownFiles leaves out the folders of installed tools.
func markdownFiles(t *testing.T, files fs.FS) []string {
	var paths []string
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains([]string{".git", ".tools", "node_modules"}, entry.Name()) {
			return fs.SkipDir
		}
		if path.Ext(name) == ".md" {
			paths = append(paths, name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// followLink returns what is wrong with a link, or "". It does not follow one to another site.
func followLink(t *testing.T, files fs.FS, from, link string) string {
	address, err := url.Parse(link)
	if err != nil {
		return err.Error()
	}
	if address.IsAbs() {
		return ""
	}
	target := from
	if address.Path != "" {
		target = path.Join(path.Dir(from), address.Path)
	}
	if _, err := fs.Stat(files, target); err != nil {
		return "no such file"
	}
	if address.Fragment != "" && !slices.Contains(readPage(t, files, target).anchors(), address.Fragment) {
		return "no such heading"
	}
	return ""
}

func (p *page) links() []string {
	var links []string
	for _, node := range p.nodes {
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		}
	}
	return links
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// anchors names the headings as GitHub does: in lower case, with hyphens for spaces, and a number on a repeat.
func (p *page) anchors() []string {
	var anchors []string
	uses := map[string]int{}
	for _, node := range p.nodes {
		if node.Kind() != ast.KindHeading {
			continue
		}
		title := strings.ToLower(string(node.Lines().Value(p.source)))
		anchor := strings.ReplaceAll(punctuation.ReplaceAllString(title, ""), " ", "-")
		if uses[anchor] == 0 {
			anchors = append(anchors, anchor)
		} else {
			anchors = append(anchors, fmt.Sprintf("%s-%d", anchor, uses[anchor]))
		}
		uses[anchor]++
	}
	return anchors
}
