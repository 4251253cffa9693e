// Package selection cuts a JSON value down to the parts that a caller names.
//
// A path is keys joined by dots, and passes through lists: items.owner.login. A key may
// hold dots itself, so a path is matched against keys, and never taken apart for good.
package selection

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/issue"
)

// A Selection is a set of paths, as a tree. It is immutable. Nil selects everything.
type Selection struct {
	whole    bool // a path ends here
	children map[string]*Selection
	// doubtful holds the paths that no schema vouches for. Only the root has it.
	doubtful []string
}

func (s *Selection) add(path string) {
	for part := range strings.SplitSeq(path, ".") {
		if s.children[part] == nil {
			if s.children == nil {
				s.children = map[string]*Selection{}
			}
			s.children[part] = &Selection{}
		}
		s = s.children[part]
	}
	s.whole = true
}

// child returns what is selected under an object's key, or nil if nothing is.
func (s *Selection) child(key string) *Selection {
	for part := range strings.SplitSeq(key, ".") {
		s = s.children[part]
		if s == nil {
			return nil
		}
	}
	return s
}

// Under returns the selection for the value of one key.
func (s *Selection) Under(key string) *Selection {
	if s == nil {
		return nil
	}
	child := s.child(key)
	switch {
	case child == nil:
		return &Selection{}
	case child.whole:
		return nil
	}
	return child
}

// Reaches reports whether any part of the value at a place is selected. The place is
// given as keys and the indexes of lists.
func (s *Selection) Reaches(place []string) bool {
	if s == nil || s.whole || len(place) == 0 {
		return true
	}
	if child := s.child(place[0]); child != nil && child.Reaches(place[1:]) {
		return true
	}
	mayBeIndex := strings.Trim(place[0], "0123456789") == ""
	return mayBeIndex && s.Reaches(place[1:])
}

// Apply returns the selected parts of data, in their order and with their digits. A
// value that has no keys is kept, also where a path goes on below it.
func (s *Selection) Apply(data []byte, trail *Trail) ([]byte, error) {
	if s == nil {
		return data, nil
	}
	if trail.reached == nil {
		trail.reached = map[*Selection]bool{}
		trail.keysSeen = map[*Selection][]string{}
	}
	c := cutter{
		Trail: trail,
		in:    jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
	}
	if err := c.value(s); err != nil {
		return nil, err
	}
	return c.out, nil
}

// A Trail is where the paths have led in one result, which may be cut in several pieces.
// The zero value is ready for use.
type Trail struct {
	reached  map[*Selection]bool
	keysSeen map[*Selection][]string // of the first object at each place that has any
}

// cutter is one pass over a value.
type cutter struct {
	*Trail
	in  *jsontext.Decoder
	out []byte
}

func (c *cutter) value(s *Selection) error {
	c.reached[s] = true
	kind := c.in.PeekKind()
	if s.whole || (kind != '{' && kind != '[') {
		value, err := c.in.ReadValue()
		c.out = append(c.out, value...)
		return err
	}
	if _, err := c.in.ReadToken(); err != nil {
		return err
	}
	contents := c.members
	brackets := "{}"
	if kind == '[' {
		contents = c.items
		brackets = "[]"
	}
	c.out = append(c.out, brackets[0])
	if err := contents(s); err != nil {
		return err
	}
	c.out = append(bytes.TrimSuffix(c.out, []byte(",")), brackets[1])
	_, err := c.in.ReadToken()
	return err
}

func (c *cutter) items(s *Selection) error {
	for c.in.PeekKind() != ']' {
		if err := c.value(s); err != nil {
			return err
		}
		c.out = append(c.out, ',')
	}
	return nil
}

func (c *cutter) members(s *Selection) error {
	isFirst := len(c.keysSeen[s]) == 0
	for c.in.PeekKind() != '}' {
		token, err := c.in.ReadToken()
		if err != nil {
			return err
		}
		key := token.String()
		if isFirst {
			c.keysSeen[s] = append(c.keysSeen[s], key)
		}
		if err := c.member(key, s.child(key)); err != nil {
			return err
		}
	}
	return nil
}

func (c *cutter) member(key string, s *Selection) error {
	if s == nil {
		return c.in.SkipValue()
	}
	c.out, _ = jsontext.AppendQuote(c.out, key) // it fails only to say that it mended UTF-8
	c.out = append(c.out, ':')
	err := c.value(s)
	c.out = append(c.out, ',')
	return err
}

// Advice is empty unless a doubtful path met only objects without its key. It then names
// the keys that there were.
func (s *Selection) Advice(trail *Trail) string {
	if s == nil {
		return ""
	}
	for _, path := range s.doubtful {
		deepest := s
		at := s
		for part := range strings.SplitSeq(path, ".") {
			at = at.children[part]
			if trail.reached[at] {
				deepest = at
			}
		}
		if keys := trail.keysSeen[deepest]; deepest != at && len(keys) > 0 {
			return fmt.Sprintf("Nothing in the result has the path %s. The keys at that place are %s.", issue.Quote(path), listed(keys))
		}
	}
	return ""
}

// listed names more keys than advice usually does, since they are what a model picks from.
func listed(keys []string) string {
	const most = 100
	quoted := make([]string, 0, most)
	for _, key := range keys[:min(len(keys), most)] {
		quoted = append(quoted, issue.Quote(key))
	}
	if len(keys) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(keys)-most)
	}
	return strings.Join(quoted, ", ")
}
