package args

import (
	"cmp"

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

	typeNumeric = typeInteger | typeNumber
)

var typesByName = map[string]typeSet{
	"null":    typeNull,
	"boolean": typeBoolean,
	"integer": typeInteger,
	"number":  typeNumber,
	"string":  typeString,
	"array":   typeArray,
	"object":  typeObject,
}

// typesNamed returns the set for the values of a "type" keyword.
func typesNamed(names []string) typeSet {
	var types typeSet
	for _, name := range names {
		types |= typesByName[name]
	}
	return types
}

// admits reports whether s admits any of the types in t.
func (s typeSet) admits(t typeSet) bool { return s == 0 || s&t != 0 }

// node is a schema's plain keywords, joined with what the Go type adds. The
// planner builds the nodes at load, and the walker only reads them.
type node struct {
	types typeSet
	never bool       // the schema false
	kind  shape.Kind // of the Go value, behind pointers and conversions

	isDuration bool // the Go value is a time.Duration
	canBeNil   bool // it is a slice or a map

	judge *judge // set if the Go value decodes itself, and the schema gives it no type

	// via is the schema that stands for this one: the target of a $ref, or
	// the only branch of a union that is not null.
	via      *node
	nullable bool // that union has a branch for null

	// full is set if the node has keywords that only the full validator knows.
	full *jsonschema.Schema

	// For scalars.
	enum    []string // all strings, or if types is typeInteger, all integers
	bounds  []bound
	length  countLimits
	pattern jsonschema.Regexp

	// For arrays.
	items     *node
	itemCount countLimits

	// For objects.
	properties []*property          // the keys that a caller is told of
	byName     map[string]*property // the same keys
	unlisted   map[string]*property // keys for which the Go type overrules the schema
	extra      *node                // for the value of any other key
	closed     bool                 // any other key is refused
	dropping   bool                 // any other key is left out
	names      *node                // for the keys themselves, or nil
	keyCount   countLimits
}

// openNode admits anything.
var openNode = func() *node {
	n := &node{}
	n.items = n
	n.extra = n
	return n
}()

// maxHops ends the search along via where references go round in a circle,
// which the schema compiler allows.
const maxHops = maxDepth

// resolved returns the node at the end of via. In a circle of references there
// is no end, and the node that it returns still has a via.
func (n *node) resolved() *node {
	for hops := 0; n.via != nil && hops < maxHops; hops++ {
		n = n.via
	}
	return n
}

func (n *node) admitsNull() bool {
	for hops := 0; n.via != nil && hops < maxHops; hops++ {
		if n.nullable {
			return true
		}
		n = n.via
	}
	return n.nullable || n.types.admits(typeNull)
}

// isUndecided reports whether n leaves the types that it admits to the full
// validator, as a union does.
func (n *node) isUndecided() bool {
	target := n.resolved()
	return target.via == nil && target.types == 0 && n.fullCheck(false) != nil
}

// fullCheck returns the schema that the full validator must check a value
// against, or nil. The first one along via covers the rest. via must have an end.
func (n *node) fullCheck(valueIsNull bool) *jsonschema.Schema {
	for ; n != nil; n = n.via {
		if n.full != nil {
			return n.full
		}
		if valueIsNull && n.nullable {
			return nil // null took the union's other branch
		}
	}
	return nil
}

// holdsGoInteger reports whether the value ends up in a Go int or uint.
func (n *node) holdsGoInteger() bool { return n.kind == shape.Int || n.kind == shape.Uint }

// addProperty lists a key.
func (n *node) addProperty(p *property) {
	if n.byName == nil {
		n.byName = map[string]*property{}
	}
	p.index = len(n.properties)
	p.quotedName = appendQuoted(nil, p.name)
	n.properties = append(n.properties, p)
	n.byName[p.name] = p
}

// addUnlisted gives a key a treatment of its own, without telling callers of it.
func (n *node) addUnlisted(p *property) {
	if n.unlisted == nil {
		n.unlisted = map[string]*property{}
	}
	p.index = notListed
	p.quotedName = appendQuoted(nil, p.name)
	n.unlisted[p.name] = p
}

// knows reports whether n has a key of that name, listed or not.
func (n *node) knows(name string) bool { return n.byName[name] != nil || n.unlisted[name] != nil }

// nodeOf returns the node for the value of a key.
func (n *node) nodeOf(name string) *node {
	if p := n.byName[name]; p != nil {
		return p.node
	}
	if p := n.unlisted[name]; p != nil {
		return p.node
	}
	if n.extra != nil {
		return n.extra
	}
	return openNode
}

// treatmentOf says what becomes of a key.
func (n *node) treatmentOf(name string) treatment {
	if p := cmp.Or(n.byName[name], n.unlisted[name]); p != nil {
		return p.treatment
	}
	return n.treatmentOfOthers()
}

// treatmentOfOthers says what becomes of a key that n knows nothing of.
func (n *node) treatmentOfOthers() treatment {
	switch {
	case n.dropping:
		return dropKey
	case n.closed:
		return refuseKey
	}
	return takeKey
}

// treatment is what becomes of a key that a caller sends.
type treatment uint8

const (
	takeKey treatment = iota
	dropKey
	refuseKey
)

// notListed is the index of a property that is not in node.properties.
const notListed = -1

// property is one key of an object.
type property struct {
	name       string
	quotedName []byte
	index      int // in node.properties, or notListed
	node       *node
	treatment  treatment
	required   bool
	isPointer  bool   // the Go field is one
	fallback   []byte // the default, as checked JSON
	blanks     blanks
}

// countLimits bound a number of characters, items or keys. Nil is no limit.
type countLimits struct{ min, max *int }

func (l countLimits) isSet() bool { return l.min != nil || l.max != nil }

// isExceededBy reports whether count is over the upper limit.
func (l countLimits) isExceededBy(count int) bool { return l.max != nil && count > *l.max }

func (l countLimits) isExact() bool { return l.min != nil && l.max != nil && *l.min == *l.max }
