package rpc

import (
	"bytes"
	"math/big"
	"reflect"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/expect"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/schema"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
)

// revive returns a request's input as its JavaScript caller meant it. A BigInt
// becomes a number, and a Map an object, where the procedure wants one. Elsewhere
// they stay as they came: in an any, only a string holds a BigInt exactly.
func (p *procedure) revive(request envelope) ([]byte, error) {
	if request.Meta == nil || request.JSON == nil {
		return request.JSON, nil
	}
	types := parseMeta(request.Meta)
	if len(types) == 0 {
		return request.JSON, nil
	}
	r := reviver{
		dec:     jsontext.NewDecoder(bytes.NewBuffer(request.JSON)),
		out:     make([]byte, 0, len(request.JSON)),
		types:   types,
		targets: []target{p.input()},
	}
	if r.isUndefined(0) {
		return nil, nil
	}
	r.value(0)
	if len(r.issues) > 0 {
		var issues []mcproc.Issue
		for _, found := range r.issues.Wire() {
			issues = append(issues, mcproc.Issue{Path: found.Path, Message: found.Message})
		}
		return nil, mcproc.InvalidInput(issues...)
	}
	return r.out, nil
}

// target is what a procedure wants at one place in its input.
type target struct {
	expect.Place
	shape *shape.Shape // nil inside an any
}

func (t target) wantsNumber() bool {
	isBigInt := t.shape != nil && t.shape.Type == reflect.TypeFor[big.Int]()
	return isBigInt || t.Only("integer", "number")
}

// step leads to an item, or to a member if index is noIndex.
type step struct {
	key   string
	index int
}

const noIndex = -1

// reviver copies JSON that is known to be valid, so no read of it fails.
type reviver struct {
	dec    *jsontext.Decoder
	out    []byte
	types  map[pathID]jsType
	issues issue.List

	path []step // in what is written, where a Map's pairs are members
	// targets has that of the root, and of as many steps of path as were asked for.
	targets []target
}

func (r *reviver) target() target {
	for _, next := range r.path[len(r.targets)-1:] {
		parent := r.targets[len(r.targets)-1]
		child := target{shape: parent.shape.Part(next.key)}
		if next.index == noIndex {
			child.Place = parent.Key(next.key)
		} else {
			child.Place = parent.Item(next.index)
		}
		r.targets = append(r.targets, child)
	}
	return r.targets[len(r.path)]
}

// child copies the next value, which lies one step further in.
func (r *reviver) child(at pathID, next step) {
	depth := len(r.path)
	r.path = append(r.path, next)
	r.value(at)
	r.path = r.path[:depth]
	r.targets = r.targets[:min(len(r.targets), depth+1)]
}

func (r *reviver) value(at pathID) {
	switch r.dec.PeekKind() {
	case '{':
		r.object(at)
	case '[':
		if r.types[at] == jsMap && r.target().Only("object") {
			r.pairs(at)
		} else {
			r.array(at)
		}
	default:
		r.scalar(r.types[at])
	}
}

var wholeNumber = regexp.MustCompile(schema.IntegerPattern)

func (r *reviver) scalar(sent jsType) {
	literal, _ := r.dec.ReadValue()
	switch {
	case literal.Kind() == 'n' && sent == jsDate:
		r.refuse("is an invalid Date")
	case literal.Kind() == 'n' && sent == jsNaN:
		r.refuse("is NaN; send a number, or leave it out")
	case sent == jsBigInt && r.target().wantsNumber():
		if digits := bytes.Trim(literal, `"`); wholeNumber.Match(digits) {
			literal = digits
		}
	}
	r.out = append(r.out, literal...)
}

func (r *reviver) array(at pathID) {
	r.copyBracket()
	for i := 0; r.dec.PeekKind() != ']'; i++ {
		r.separate()
		r.child(at.child(strconv.Itoa(i)), step{index: i})
	}
	r.copyBracket()
}

func (r *reviver) object(at pathID) {
	r.copyBracket()
	for r.dec.PeekKind() != '}' {
		key := r.readToken().String()
		r.member(at.child(key), key)
	}
	r.copyBracket()
}

// member copies the next value under key. One that is undefined is absent, where
// its null could clear a field.
func (r *reviver) member(at pathID, key string) {
	if r.isUndefined(at) {
		r.readToken()
		return
	}
	r.separate()
	r.out = append(r.out, schemadoc.String(key)...)
	r.out = append(r.out, ':')
	r.child(at, step{key: key, index: noIndex})
}

func (r *reviver) isUndefined(at pathID) bool {
	return r.types[at] == jsUndefined && r.dec.PeekKind() == 'n'
}

// pairs writes a Map, which travels as [[key, value], ...], as an object.
func (r *reviver) pairs(at pathID) {
	r.readToken()
	inList := r.dec.StackDepth()
	r.out = append(r.out, '{')
	for i := 0; r.dec.PeekKind() != ']'; i++ {
		if r.pair(at.child(strconv.Itoa(i))) {
			continue
		}
		r.refuse("must be a Map whose keys are strings or numbers")
		for r.dec.StackDepth() > inList {
			r.readToken()
		}
	}
	r.readToken()
	r.out = append(r.out, '}')
}

// pair writes one pair as a member. If it is none, it stops part of the way in.
func (r *reviver) pair(at pathID) (ok bool) {
	if r.readToken().Kind() != '[' {
		return false
	}
	key, ok := readStep(r.dec)
	if !ok || r.dec.PeekKind() == ']' {
		return false
	}
	r.member(at.child("1"), key)
	return r.readToken().Kind() == ']'
}

func (r *reviver) readToken() jsontext.Token {
	token, _ := r.dec.ReadToken()
	return token
}

func (r *reviver) copyBracket() { r.out = append(r.out, byte(r.readToken().Kind())) }

// separate writes a comma, unless an item or member is the first.
func (r *reviver) separate() {
	if last := r.out[len(r.out)-1]; last != '[' && last != '{' {
		r.out = append(r.out, ',')
	}
}

func (r *reviver) refuse(advice string) {
	if r.issues.Full() {
		return
	}
	path := make(issue.Path, len(r.path))
	for i, taken := range r.path {
		if taken.index == noIndex {
			path[i] = issue.Key(taken.key)
		} else {
			path[i] = issue.Index(taken.index)
		}
	}
	r.issues.Add(path, advice)
}
