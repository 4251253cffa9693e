package args

import (
	"bytes"
	"time"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// blanks says which values stand for an optional key that was left out. Models
// and HTML forms fill in every key, and write "" or 0 where they have nothing to
// say. Such a value counts as absent only where it would otherwise be refused.
type blanks struct {
	empty      bool // ""
	zero       bool // 0, in any spelling
	null       bool
	quotedNull bool // "null", which means what null does

	// converted is set if only the field's Convert function can judge "". That
	// function may look things up, so it is asked only when a caller sends "".
	converted *shape.Field

	zeroStruct *shape.Shape // an object that spells out the zero value of this struct
}

// blanksOf works out the blanks of an optional key.
func (p *planner) blanksOf(at slot) blanks {
	n := at.node.resolved()
	takesNoString := !n.types.admits(typeString)
	b := blanks{empty: takesNoString, quotedNull: takesNoString, null: !p.takesNull(at.node)}
	if at.node.isUndecided() {
		b.empty = p.refuses(at.node, emptyString)
		b.quotedNull = p.refuses(at.node, quotedNull)
	}
	if at.field == nil {
		return b
	}

	isPlainString := n.kind == shape.String && !at.field.Quoted
	if at.field.Shape.Holds(shape.Converted) {
		b.converted = at.field
	} else if !b.empty && !isPlainString {
		b.empty = !p.decodesEmpty(at.field)
	}

	// Under omitempty the validator lets a zero value pass unchecked, so the
	// schema must not refuse it either.
	skipsZero, ruleRefusesZero := p.opts.Rules.SkipsZero(at.field)
	if !skipsZero {
		return b
	}
	switch n.kind {
	case shape.String:
		b.empty = b.empty || ruleRefusesZero || p.refuses(at.node, emptyString)
	case shape.Int, shape.Uint, shape.Float:
		b.zero = ruleRefusesZero || p.refuses(at.node, "0")
	case shape.Struct:
		b.zeroStruct = zeroStructOf(at)
	}
	return b
}

// takesNull reports whether null fits n. Its types may admit null while a union or
// an enum does not.
func (p *planner) takesNull(n *node) bool {
	isCircular := n.resolved().via != nil
	if isCircular || !n.admitsNull() {
		return false
	}
	return n.fullCheck(true) == nil || !p.refuses(n, null)
}

func (p *planner) refuses(n *node, literal string) bool {
	_, err := p.normalize(n, []byte(literal))
	return err != nil
}

// decodesEmpty reports whether the Go type of f takes "". A panic is a refusal.
func (d *Decoder) decodesEmpty(f *shape.Field) bool {
	err := safe.Do(func() error {
		_, err := d.decodeAlone(f.Shape, f.Quoted, []byte(emptyString))
		return err
	})
	return err == nil
}

// unquoteNull returns null for the "null" that some models send in its place, and
// else scalar. In a query it is a word like any other.
func (w *walker) unquoteNull(p *property, scalar []byte) []byte {
	if p.blanks.quotedNull && !w.inParams && string(scalar) == quotedNull {
		return nullLiteral
	}
	return scalar
}

// isBlank reports whether a value is a caller's way of leaving an optional key
// out. scalar is nil for an array or an object, which is passed over if it is blank.
func (w *walker) isBlank(p *property, scalar []byte) bool {
	if scalar == nil {
		return w.skipZeroStruct(p.blanks.zeroStruct)
	}
	switch string(scalar) {
	case null:
		return p.blanks.null
	case emptyString:
		if p.blanks.empty {
			return true
		}
		return p.blanks.converted != nil && !w.decodesEmpty(p.blanks.converted)
	}
	if !p.blanks.zero {
		return false
	}
	return spellsZero(scalar) || (p.node.resolved().isDuration && spellsNoTime(scalar))
}

// spellsNoTime reports whether a scalar is "0s" or the like.
func spellsNoTime(scalar []byte) bool {
	d, err := time.ParseDuration(string(bytes.Trim(scalar, `" `)))
	return err == nil && d == 0
}

// spellsZero reports whether a scalar is 0, 0.0, "0" or the like.
func spellsZero(scalar []byte) bool {
	text := bytes.TrimSpace(bytes.Trim(scalar, `"`))
	literal, ok := numberIn(text)
	if !ok || !withinLimits(literal) {
		return false
	}
	return string(wholeNumber(literal)) == "0"
}
