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
	key string
	// literalBytes is how much of its template is literal.
	literalBytes int
}

func (e *encoder) path() {
	var texts []string
	var segments []filled
	hasSlash := false
	for _, s := range e.Path.segments {
		text, key := e.fill(s)
		texts = append(texts, text)
		hasSlash = hasSlash || strings.Contains(text, "/")
		// Most routers unescape a path before they split it.
		for part := range strings.SplitSeq(text, "/") {
			if key != "" && slices.Contains([]string{"", ".", ".."}, part) && len(e.issues) == 0 {
				e.refuse(`must not be empty, "." or "..", nor have such a part between slashes`, key)
			}
			segments = append(segments, filled{text: part, key: key, literalBytes: s.literalBytes()})
		}
	}
	if len(e.issues) > 0 {
		return
	}
	if key := e.Routes.rival(e.Method, segments, len(segments) > len(texts)); key != "" {
		e.refuse("has a value that leads to another operation of the service; it cannot be used here", key)
	}

	e.request.Path = "/" + strings.Join(texts, "/")
	if hasSlash {
		for _, text := range texts {
			e.request.RawPath += "/" + url.PathEscape(text)
		}
	}
}

// fill returns the text of a segment, and the key of an argument in it.
func (e *encoder) fill(s segment) (text, key string) {
	text = s.literals[0]
	for i, name := range s.variables {
		v, ok := e.variables[name]
		if !ok {
			v.key = name
		}
		key = v.key
		if err := s.vet(v.text, e.AllowSlash[name]); err != nil {
			e.refuse(err.Error(), key)
		}
		text += v.text + s.literals[i+1]
	}
	return text, key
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

func (s segment) literalBytes() int { return len(strings.Join(s.literals, "")) }

// matches reports whether s could be read from text, with no variable empty.
func (s segment) matches(text string) bool {
	text, ok := strings.CutPrefix(text, s.literals[0])
	if !ok {
		return false
	}
	for _, between := range s.literals[1:len(s.variables)] {
		if text == "" {
			return false
		}
		_, text, ok = strings.Cut(text[1:], between)
		if !ok {
			return false
		}
	}
	last, ok := strings.CutSuffix(text, s.literals[len(s.variables)])
	return ok && last != ""
}
