package encode

import (
	"cmp"
	"net/http"
	"slices"
)

// Routes is a tree of a service's paths. A value such as "me" in /users/{id} would
// reach /users/me, which may be an operation that callers are not given.
type Routes struct {
	segment   segment // that leads here, if it has variables
	literal   map[string]*Routes
	patterned []*Routes
	methods   []string
}

// Add notes an operation. A path that cannot be read is no route of the service.
func (r *Routes) Add(method, template string) {
	path, err := ParsePath(template)
	if err != nil {
		return
	}
	for _, s := range path.segments {
		r = r.child(s)
	}
	r.methods = append(r.methods, method)
	if method == http.MethodGet {
		r.methods = append(r.methods, http.MethodHead) // which many routers send there too
	}
}

func (r *Routes) child(s segment) *Routes {
	if len(s.variables) == 0 {
		if r.literal == nil {
			r.literal = map[string]*Routes{}
		}
		text := s.literals[0]
		r.literal[text] = cmp.Or(r.literal[text], new(Routes))
		return r.literal[text]
	}
	for _, known := range r.patterned {
		if slices.Equal(known.segment.literals, s.literals) {
			return known
		}
	}
	r.patterned = append(r.patterned, &Routes{segment: s})
	return r.patterned[len(r.patterned)-1]
}

// rival returns the key of an argument that makes a path fit another operation, or
// "". That one must go first where the argument stands, or else fit only because
// slashes have made the path longer.
func (r *Routes) rival(method string, path []filled, isLonger bool) string {
	s := search{method: method}
	if isLonger {
		for i := 1; i < len(path); i++ {
			if path[i].key != "" && path[i].key == path[i-1].key {
				s.slashedKey = path[i].key
			}
		}
	}
	return s.from(r, path, "")
}

// A search looks for a rival.
type search struct {
	method     string
	slashedKey string // of an argument that has made the path longer
}

// from follows the rest of a path. blamed is the argument that has led it astray, if any.
func (s search) from(r *Routes, path []filled, blamed string) string {
	isOperation := slices.Contains(r.methods, s.method)
	if len(path) == 0 {
		if isOperation {
			return cmp.Or(blamed, s.slashedKey)
		}
		return ""
	}
	// A last variable may take all the rest. A document cannot say so, and in echo any may.
	if isOperation && blamed != "" && r.segment.isAllVariable() {
		return blamed
	}

	at := path[0]
	if next := r.literal[at.text]; next != nil {
		if key := s.from(next, path[1:], cmp.Or(blamed, at.key)); key != "" {
			return key
		}
	}
	for _, next := range r.patterned {
		if !next.segment.matches(at.text) {
			continue
		}
		blamedHere := blamed
		if at.yieldsTo(next.segment) {
			blamedHere = cmp.Or(blamed, at.key)
		}
		if key := s.from(next, path[1:], blamedHere); key != "" {
			return key
		}
	}
	return ""
}
