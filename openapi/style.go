package openapi

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/schemadoc"
)

// A style is how a parameter's value is written in a URL. The document and the
// handler both go by it, so that they agree.
type style int

const (
	styleText   style = iota // 5
	styleList                // tag=a&tag=b in a query, and a,b in a path
	styleObject              // near[x]=1 in a query, and x,1 in a path
	styleJSON                // OpenAPI's other styles say nothing of values that nest
)

// styleOf returns the style of the parameter with the given name.
func (r *route) styleOf(name string) style {
	value := r.input()
	if r.takesObject {
		value = value.Key(name)
	}
	switch {
	case !value.Only("array", "object"):
		return styleText
	case value.Only("array") && value.IsFlat():
		return styleList
	case value.Only("object") && value.IsFlat():
		return styleObject
	}
	return styleJSON
}

// pathValues returns what a path variable holds, as the input check reads it.
func (r *route) pathValues(request *http.Request, position int) []string {
	whole := request.PathValue(wildcard(position))
	if !strings.Contains(whole, ",") || isComposite(whole) {
		return []string{whole}
	}
	switch r.styleOf(r.variables[position]) {
	case styleList:
		return r.splitAtCommas(request, position)
	case styleObject:
		if object, ok := objectOf(r.splitAtCommas(request, position)); ok {
			return []string{object}
		}
	}
	return []string{whole}
}

// isComposite reports whether text is a JSON array or object.
func isComposite(text string) bool {
	kind := jsontext.Value(text).Kind()
	return (kind == '[' || kind == '{') && json.Valid([]byte(text))
}

// objectOf writes keys and values, which alternate, as a JSON object.
func objectOf(parts []string) (object string, ok bool) {
	if len(parts)%2 != 0 || !utf8.ValidString(strings.Join(parts, ",")) {
		return "", false
	}
	var members schemadoc.Object
	for pair := range slices.Chunk(parts, 2) {
		members = append(members, schemadoc.Member{Name: pair[0], Value: schemadoc.String(pair[1])})
	}
	return string(members.JSON()), true
}

// splitAtCommas splits a path variable as it was sent, where an escaped comma is
// still part of its item.
func (r *route) splitAtCommas(request *http.Request, position int) []string {
	whole := request.PathValue(wildcard(position))
	// EscapedPath forgets what was escaped if the client left another character bare.
	for _, sent := range []string{request.URL.RawPath, request.URL.EscapedPath()} {
		items := strings.Split(r.variableIn(sent, position), ",")
		for i, item := range items {
			items[i], _ = url.PathUnescape(item) // a failure shows below
		}
		if strings.Join(items, ",") == whole {
			return items
		}
	}
	return []string{whole}
}

// variableIn returns the part of a path that stands where a variable does.
func (r *route) variableIn(path string, position int) string {
	name := r.variables[position]
	pattern := strings.Split(r.path, "/")
	index := slices.IndexFunc(pattern, func(segment string) bool {
		return segment == "{"+name+"}" || segment == "{"+name+"...}"
	})
	segments := strings.SplitN(path, "/", len(pattern))
	if index >= len(segments) {
		return ""
	}
	return segments[index]
}
