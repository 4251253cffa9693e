package rules

import (
	"reflect"
	"strings"
)

// Comparison is the meaning of a rule such as min or gt. It holds a number, the
// length of a string, list or map, or a time against a limit.
type Comparison struct {
	Lower     bool // the limit is a lower bound
	Upper     bool // the limit is an upper bound; eq has both, and ne neither
	Exclusive bool // the limit itself fails

	byContent bool   // a string is compared itself, not by its length
	ofFields  bool   // the rule has kin such as gtfield and gtcsfield
	words     string // before a number
	timeWords string // before a time
}

// comparisons is the one account of these rules. Schemas, phrases, advice and
// vetting all read it.
var comparisons = map[string]Comparison{
	"min": {Lower: true, words: "at least", timeWords: "at or after"},
	"gte": {Lower: true, ofFields: true, words: "at least", timeWords: "at or after"},
	"gt":  {Lower: true, Exclusive: true, ofFields: true, words: "more than", timeWords: "after"},
	"max": {Upper: true, words: "at most", timeWords: "at or before"},
	"lte": {Upper: true, ofFields: true, words: "at most", timeWords: "at or before"},
	"lt":  {Upper: true, Exclusive: true, ofFields: true, words: "less than", timeWords: "before"},
	"len": {Lower: true, Upper: true, words: "exactly", timeWords: "the same time as"},
	"eq":  {Lower: true, Upper: true, byContent: true, ofFields: true, words: "exactly", timeWords: "the same time as"},
	"ne":  {Exclusive: true, byContent: true, ofFields: true, words: "other than", timeWords: "a different time from"},
}

// Comparison returns the meaning of r, if it compares a value with its parameter.
func (r Rule) Comparison() (Comparison, bool) {
	comparison, ok := comparisons[r.Name]
	return comparison, ok && !r.custom
}

// fieldComparison returns the meaning of r, if it compares a value with another
// field: that of gt for gtfield and gtcsfield, and so on.
func (r Rule) fieldComparison() (Comparison, bool) {
	operator, ok := strings.CutSuffix(r.Name, "field")
	if !ok {
		return Comparison{}, false
	}
	comparison := comparisons[strings.TrimSuffix(operator, "cs")]
	return comparison, comparison.ofFields
}

// Exact reports whether only the limit passes.
func (c Comparison) Exact() bool { return c.Lower && c.Upper }

// Bounds reports whether the comparison sets a bound. ne does not.
func (c Comparison) Bounds() bool { return c.Lower || c.Upper }

// ComparesText reports whether a value of type t is compared as text, where
// other comparisons would count its characters.
func (c Comparison) ComparesText(t reflect.Type) bool {
	return c.byContent && t.Kind() == reflect.String
}

// OnlyPositive reports whether the comparison is a lower bound that, with this
// limit, leaves out zero and all below it.
func (c Comparison) OnlyPositive(limit float64) bool {
	if !c.Lower || c.Upper {
		return false
	}
	return limit > 0 || (limit == 0 && c.Exclusive)
}
