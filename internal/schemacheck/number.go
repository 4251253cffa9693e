package schemacheck

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// decimal is a number as digits times a power of ten. Equal numbers have the
// same decimal however they are written, and a huge exponent costs nothing.
type decimal struct {
	negative bool
	digits   string // with no zero at either end, so "" for 0
	exponent int64
}

// decimalOf takes a valid JSON number.
func decimalOf(literal string) decimal {
	var d decimal
	literal, d.negative = strings.CutPrefix(literal, "-")
	if at := strings.IndexAny(literal, "eE"); at >= 0 {
		const bits = 62 // a larger exponent is clamped, with room for the sum below
		d.exponent, _ = strconv.ParseInt(literal[at+1:], 10, bits)
		literal = literal[:at]
	}
	whole, fraction, _ := strings.Cut(literal, ".")
	significant := strings.TrimLeft(whole+fraction, "0")
	if significant == "" {
		return decimal{}
	}
	d.digits = strings.TrimRight(significant, "0")
	d.exponent += int64(len(significant) - len(d.digits) - len(fraction))
	return d
}

func isInteger(literal string) bool { return decimalOf(literal).exponent >= 0 }

// How a number compares with a limit.
const (
	below = -1
	equal = 0
	above = +1
)

func (v *visit) number() {
	s := v.schema
	v.bound(Minimum, s.Minimum, above, equal)
	v.bound(Maximum, s.Maximum, below, equal)
	v.bound(ExclusiveMinimum, s.ExclusiveMinimum, above)
	v.bound(ExclusiveMaximum, s.ExclusiveMaximum, below)
	if s.MultipleOf != nil && !isMultiple(v.value().text, s.MultipleOf) {
		v.fail(Fault{Keyword: MultipleOf})
	}
}

// bound fails unless the number compares with limit, which may be nil, in an allowed way.
func (v *visit) bound(keyword Keyword, limit *big.Rat, allowed ...int) {
	if limit == nil {
		return
	}
	comparison, ok := compare(v.value().text, limit)
	if !ok || !slices.Contains(allowed, comparison) {
		v.fail(Fault{Keyword: keyword})
	}
}

// compare gives below, equal or above. It is not ok for an exponent that math/big refuses.
func compare(literal string, limit *big.Rat) (comparison int, ok bool) {
	if a, b, ok := smallIntegers(literal, limit); ok {
		return cmp.Compare(a, b), true
	}
	exact, ok := new(big.Rat).SetString(literal)
	if !ok {
		return 0, false
	}
	return exact.Cmp(limit), true
}

// isMultiple takes a factor above 0, as every draft demands.
func isMultiple(literal string, factor *big.Rat) bool {
	if a, b, ok := smallIntegers(literal, factor); ok {
		return a%b == 0
	}
	exact, ok := new(big.Rat).SetString(literal)
	return ok && exact.Quo(exact, factor).IsInt()
}

// smallIntegers spares the usual numbers the allocations of math/big.
func smallIntegers(literal string, r *big.Rat) (a, b int64, ok bool) {
	if !r.IsInt() || !r.Num().IsInt64() || strings.ContainsAny(literal, ".eE") {
		return 0, 0, false
	}
	a, err := strconv.ParseInt(literal, 10, 64)
	return a, r.Num().Int64(), err == nil
}
