package encode

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// A Path is a path with variables, such as /files/{name}.{format}.
type Path struct {
	segments []segment
	query    string // some documents tell operations apart by a fixed query
}

// A segment is the text between two slashes. Its variables stand between its
// literals, of which it has one more.
type segment struct {
	literals  []string
	variables []string
	isRest    bool // it is written {name...}, and its slashes are the path's own
}

// ParsePath reads a path as a document writes it.
func ParsePath(template string) (Path, error) {
	template, _, _ = strings.Cut(template, "#") // which makes a key of the document distinct
	template, query, _ := strings.Cut(template, "?")
	if strings.Contains(query, "{") {
		return Path{}, errors.New("the path has a variable in its query")
	}
	path := Path{query: query}
	for text := range strings.SplitSeq(strings.TrimPrefix(template, "/"), "/") {
		parsed, err := parseSegment(text)
		if err != nil {
			return Path{}, err
		}
		path.segments = append(path.segments, parsed)
	}
	return path, nil
}

func parseSegment(text string) (segment, error) {
	var parsed segment
	for {
		literal, rest, opens := strings.Cut(text, "{")
		if unescaped, err := url.PathUnescape(literal); err == nil {
			literal = unescaped
		}
		parsed.literals = append(parsed.literals, literal)
		if !opens {
			return parsed, nil
		}
		name, rest, closes := strings.Cut(rest, "}")
		if !closes || name == "" {
			return segment{}, errors.New("the path has a variable with no name or no closing brace")
		}
		parsed.variables = append(parsed.variables, strings.TrimSuffix(name, "..."))
		parsed.isRest = strings.HasSuffix(name, "...")
		text = rest
	}
}

// Variables returns the names in the path.
func (p Path) Variables() []string {
	var names []string
	for _, s := range p.segments {
		names = append(names, s.variables...)
	}
	return names
}

// variable is the value of one variable, written in its style.
type variable struct{ key, text string }

// filled is one segment of a request's path.
type filled struct {
	text string
	// key is the argument that stands in it, or "" if it is all literal.
	key      string
	template segment
	// endsEarly says that a value has the byte that follows it in the template, as
	// "v1.2" has in {name}.json. chi ends a variable there, and tries other routes.
	endsEarly bool
}

func (e *encoder) path() {
	var texts []string
	var segments []filled
	hasSlash := false
	for _, s := range e.Path.segments {
		whole := e.fill(s)
		if s.isRest {
			texts = append(texts, strings.Split(whole.text, "/")...)
		} else {
			texts = append(texts, whole.text)
			hasSlash = hasSlash || strings.Contains(whole.text, "/")
		}
		// Most routers unescape a path before they split it.
		for text := range strings.SplitSeq(whole.text, "/") {
			if whole.key != "" && slices.Contains([]string{"", ".", ".."}, text) && len(e.issues) == 0 {
				e.refuse(`must not be empty, "." or "..", nor have such a part between slashes`, whole.key)
			}
			part := whole
			part.text = text
			segments = append(segments, part)
		}
	}
	if len(e.issues) > 0 {
		return
	}
	if key := e.Routes.rival(e.Method, segments, len(segments) > len(e.Path.segments)); key != "" {
		e.refuse("has a value that leads to another operation of the service; it cannot be used here", key)
	}

	e.request.Path = "/" + strings.Join(texts, "/")
	if hasSlash {
		for _, text := range texts {
			e.request.RawPath += "/" + url.PathEscape(text)
		}
	}
}

func (e *encoder) fill(s segment) filled {
	result := filled{text: s.literals[0], template: s}
	for i, name := range s.variables {
		v, ok := e.variables[name]
		if !ok {
			v.key = name
		}
		if err := s.vet(v.text, e.AllowSlash[name]); err != nil {
			e.refuse(err.Error(), v.key)
		}
		after := s.literals[i+1]
		result.key = v.key
		result.text += v.text + after
		if after != "" && strings.Contains(v.text, after[:1]) {
			result.endsEarly = true
		}
	}
	return result
}

// vet returns why a value cannot stand in s.
func (s segment) vet(value string, allowSlash bool) error {
	switch {
	case value == "":
		return errors.New("goes in the path, so it must not be empty")
	case strings.Contains(value, "/") && !allowSlash:
		return errors.New(`goes in the path, so it must have no "/"`)
	case strings.Contains(value, `\`) || strings.ContainsFunc(value, unicode.IsControl):
		return errors.New(`goes in the path, so it must have no "\" and no control character`)
	}
	for _, between := range s.literals[1:len(s.variables)] {
		if between != "" && strings.Contains(value, between) {
			return fmt.Errorf("must have no %q, which parts it from another value in the path", between)
		}
	}
	return nil
}

// isAllVariable reports whether s is such as {id}, with no literal text.
func (s segment) isAllVariable() bool { return slices.Equal(s.literals, []string{"", ""}) }

// matches reports whether s, which has variables, could be read from text. A
// variable may be empty, as it may in chi.
func (s segment) matches(text string) bool {
	text, ok := strings.CutPrefix(text, s.literals[0])
	if !ok {
		return false
	}
	for _, between := range s.literals[1:len(s.variables)] {
		_, text, ok = strings.Cut(text, between)
		if !ok {
			return false
		}
	}
	return strings.HasSuffix(text, s.literals[len(s.variables)])
}

// yieldsTo reports whether a router might give f to other, which matches its text.
// It will not if other matches whatever the values, since then f's template is the
// more literal.
func (f filled) yieldsTo(other segment) bool {
	if slices.Equal(f.template.literals, other.literals) {
		return false
	}
	const anyValue = "\x00" // which no literal has
	return f.endsEarly || !other.matches(strings.Join(f.template.literals, anyValue))
}
