package args

import (
	"math/big"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// relation is how a number must stand to a limit.
type relation struct {
	phrase string

	// holds takes the number compared with the limit: -1, 0 or +1.
	holds func(comparison int) bool
}

var (
	atLeast  = relation{"at least", func(comparison int) bool { return comparison >= 0 }}
	atMost   = relation{"at most", func(comparison int) bool { return comparison <= 0 }}
	moreThan = relation{"more than", func(comparison int) bool { return comparison > 0 }}
	lessThan = relation{"less than", func(comparison int) bool { return comparison < 0 }}
)

// bound is a numeric limit.
type bound struct {
	relation
	exact  *big.Rat
	approx float64
}

func boundsOf(s *jsonschema.Schema) []bound {
	var bounds []bound
	add := func(r relation, limit *big.Rat) {
		if limit != nil {
			approx, _ := limit.Float64()
			bounds = append(bounds, bound{relation: r, exact: limit, approx: approx})
		}
	}
	add(atLeast, s.Minimum)
	add(atMost, s.Maximum)
	add(moreThan, s.ExclusiveMinimum)
	add(lessThan, s.ExclusiveMaximum)
	return bounds
}

// admits reports whether a JSON number keeps to the limit. It compares floats
// first: rounding keeps order, so only a tie needs exact arithmetic.
func (b bound) admits(literal []byte) bool {
	approx, _ := strconv.ParseFloat(string(literal), 64) // out of range gives an infinity, which still compares
	switch {
	case approx < b.approx:
		return b.holds(-1)
	case approx > b.approx:
		return b.holds(+1)
	}
	exact, _ := new(big.Rat).SetString(string(literal))
	return b.holds(exact.Cmp(b.exact))
}
