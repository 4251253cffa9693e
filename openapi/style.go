package openapi

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A style is how a parameter's value is written in a URL. The document and the
// handler both go by it, so that they agree.
type style int

const (
	styleText   style = iota // 5
	styleList                // tag=a&tag=b in a query, and a,b in a path
	styleObject              // near[x]=1 in a query, and JSON in a path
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

// pathItems returns the items of the list in a path variable. It splits the path
// as it was sent, where an escaped comma is still part of its item.
func (r *route) pathItems(request *http.Request, position int) []string {
	whole := request.PathValue(wildcard(position))
	if strings.HasPrefix(strings.TrimSpace(whole), "[") && json.Valid([]byte(whole)) {
		return []string{whole} // the input check reads a JSON array
	}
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
