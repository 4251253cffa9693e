package spec

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/schema"
	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// reader holds what the operations of one document share.
type reader struct {
	root       *tree.Node
	isVersion2 bool
	schemas    *schema.Converter
}

// Read reads a document of JSON or YAML. It converts no schema. Its error says where
// the document is broken, by line or by JSON pointer.
func Read(document []byte) (*Document, error) {
	root, err := tree.Parse(document)
	if err != nil {
		return nil, err
	}
	version, err := versionOf(root)
	if err != nil {
		return nil, err
	}
	r := &reader{root: root, isVersion2: version == "2.0", schemas: schema.NewConverter(root, version == "3.1")}

	paths := root.Get("paths")
	if paths == nil && version != "3.1" {
		return nil, root.Errorf(`the document has no "paths"`)
	}
	if err := paths.Expect(tree.Object); err != nil {
		return nil, err
	}
	doc := &Document{BasePath: r.basePath(), APIKeys: r.apiKeys()}
	for path, item := range paths.Members() {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		if err := item.Expect(tree.Object); err != nil {
			return nil, err
		}
		r.addOperations(doc, path, item)
	}
	return doc, nil
}

// versionOf returns "2.0", "3.0" or "3.1".
func versionOf(root *tree.Node) (string, error) {
	if root.Kind() != tree.Object {
		return "", fmt.Errorf("line 1: the document must be an object of JSON or YAML, got %s", root.Kind())
	}
	stated := root.Get("openapi")
	if stated == nil {
		stated = root.Get("swagger")
	}
	if stated == nil {
		return "", errors.New(`at #: the document has neither "openapi" nor "swagger" to give its version`)
	}
	for _, version := range []string{"2.0", "3.0", "3.1"} {
		if strings.HasPrefix(stated.Text()+".0.", version+".") {
			return version, nil
		}
	}
	return "", stated.Errorf("the version must be 2.0, 3.0 or 3.1, got %q", stated.Text())
}

var methods = []string{"GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE"}

func (r *reader) addOperations(doc *Document, path string, item *tree.Node) {
	target, err := r.root.Resolve(item)
	if err == nil {
		err = target.Expect(tree.Object)
	}
	if err != nil {
		doc.Unread = append(doc.Unread, fmt.Errorf("the path %s is left out: %w", path, err))
	}
	// What stands beside a $ref adds to its target, and overrules it.
	layers := []*tree.Node{item}
	if target != item {
		layers = append(layers, target)
	}
	var seen []string
	for _, layer := range layers {
		for key, node := range layer.Members() {
			method := strings.ToUpper(key)
			if !slices.Contains(methods, method) || slices.Contains(seen, method) || node.Kind() == tree.Null {
				continue
			}
			seen = append(seen, method)
			op := &operation{reader: r, node: node, pathItems: layers, method: method, path: path}
			doc.Operations = append(doc.Operations, op.outline(doc.BasePath))
		}
	}
}

func (r *reader) basePath() string {
	if r.isVersion2 {
		return cleanBasePath(r.root.Get("basePath").Text())
	}
	path, _ := serverPath(r.root)
	return path
}

var (
	variableSyntax = regexp.MustCompile(`\{[^{}]*\}`)
	// hostSyntax matches a scheme and a host, a variable that stands for both, or a bare host.
	hostSyntax = regexp.MustCompile(`^(?:[^/]*//[^/]*|\{[^/]*|localhost\b[^/]*|[^/.][^/]*(?:\.[A-Za-z]{2,}|:\d+)(?:/|$))`)
)

// serverPath returns the path of the first server of a node, and whether it has one.
func serverPath(owner *tree.Node) (path string, ok bool) {
	servers := owner.Get("servers").Items()
	if len(servers) == 0 {
		return "", false
	}
	address := variableSyntax.ReplaceAllStringFunc(servers[0].Get("url").Prose(), func(written string) string {
		variable := servers[0].Get("variables").Get(strings.Trim(written, "{}"))
		if fallback := variable.Get("default"); fallback != nil {
			return fallback.Text()
		}
		if members := variable.Get("enum").Texts(); len(members) > 0 {
			return members[0]
		}
		return written
	})
	return cleanBasePath(hostSyntax.ReplaceAllString(address, "")), true
}

// cleanBasePath takes a relative path to start at the root, where a document is mostly served.
func cleanBasePath(written string) string {
	if end := strings.IndexAny(written, "?#"); end >= 0 {
		written = written[:end]
	}
	return strings.TrimSuffix(path.Clean("/"+strings.TrimSpace(written)), "/")
}

func (r *reader) apiKeys() []Place {
	schemes := r.root.Get("components").Get("securitySchemes")
	if r.isVersion2 {
		schemes = r.root.Get("securityDefinitions")
	}
	var places []Place
	for _, scheme := range schemes.Members() {
		scheme, _ = r.root.Resolve(scheme) // one that cannot be read names no place
		place := placeOf(scheme)
		if strings.EqualFold(scheme.Get("type").Text(), "apiKey") && place.Name != "" {
			places = append(places, place)
		}
	}
	return places
}
