package args

import (
	"math/big"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/shape"
)

// typeSet is the JSON types that a node admits. The empty set admits all.
type typeSet uint8

const (
	typeNull typeSet = 1 << iota
	typeBoolean
	typeInteger
	typeNumber
	typeString
	typeArray
	typeObject
)

var typesByName = map[string]typeSet{
	"null": typeNull, "boolean": typeBoolean, "integer": typeInteger, "number": typeNumber,
	"string": typeString, "array": typeArray, "object": typeObject,
}

func (s typeSet) admits(t typeSet) bool { return s == 0 || s&t != 0 }

// node is a schema's plain keywords, joined with what the Go type adds.
type node struct {
	types typeSet
	never bool       // the schema false
	kind  shape.Kind // of the Go value, behind pointers and conversions

	// via is the schema that stands for this one: the target of a $ref, or
	// the only branch of a union that is not null.
	via      *node
	nullable bool

	// full is set if the node has keywords that only the full validator knows.
	full *jsonschema.Schema

	enum                 []string // all strings, or if types is typeInteger, all integers
	bounds               []bound
	minLength, maxLength *int
	pattern              jsonschema.Regexp

	items              *node
	minItems, maxItems *int

	properties       []*property
	byName           map[string]*property
	extra, names     *node // for other keys' values, and for the keys themselves
	closed, dropping bool  // other keys are refused, or left out
	minKeys, maxKeys *int
}

// openNode admits anything.
var openNode = func() *node {
	n := &node{}
	n.items, n.extra = n, n
	return n
}()

// resolved returns the node at the end of via.
func (n *node) resolved() *node {
	for hops := 0; n.via != nil && hops < maxDepth; hops++ {
		n = n.via
	}
	return n
}

func (n *node) admitsNull() bool {
	for hops := 0; n.via != nil && !n.nullable && hops < maxDepth; hops++ {
		n = n.via
	}
	return n.nullable || n.types.admits(typeNull)
}

func (n *node) addProperty(p *property) {
	if n.byName == nil {
		n.byName = map[string]*property{}
	}
	p.index, p.quotedName = len(n.properties), appendQuoted(nil, p.name)
	n.properties, n.byName[p.name] = append(n.properties, p), p
}

type property struct {
	name       string
	quotedName []byte
	index      int
	node       *node
	required   bool
	fallback   []byte // the default, as checked JSON

	// These stand for an absent optional key.
	emptyIsAbsent, zeroIsAbsent bool
}

// bound is a numeric limit. A value breaks it by comparing as one of refused.
type bound struct {
	exact   *big.Rat
	approx  float64
	phrase  string
	refused func(comparison int) bool
}

func boundsOf(s *jsonschema.Schema) []bound {
	var bounds []bound
	for _, b := range []bound{
		{exact: s.Minimum, phrase: "at least", refused: func(c int) bool { return c < 0 }},
		{exact: s.Maximum, phrase: "at most", refused: func(c int) bool { return c > 0 }},
		{exact: s.ExclusiveMinimum, phrase: "more than", refused: func(c int) bool { return c <= 0 }},
		{exact: s.ExclusiveMaximum, phrase: "less than", refused: func(c int) bool { return c >= 0 }},
	} {
		if b.exact != nil {
			b.approx, _ = b.exact.Float64()
			bounds = append(bounds, b)
		}
	}
	return bounds
}

// brokenBy compares floats first. Rounding keeps order, so only a tie needs
// exact arithmetic.
func (b bound) brokenBy(literal []byte) bool {
	approx, _ := strconv.ParseFloat(string(literal), 64) // out of range gives an infinity, which still compares
	switch {
	case approx < b.approx:
		return b.refused(-1)
	case approx > b.approx:
		return b.refused(+1)
	}
	exact, _ := new(big.Rat).SetString(string(literal))
	return b.refused(exact.Cmp(b.exact))
}
