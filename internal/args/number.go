package args

import (
	"bytes"
	"math/big"
	"regexp"
	"slices"
	"strconv"
)

// Exact arithmetic on a number costs time in its length and its exponent,
// and the full validator panics on a huge exponent.
const (
	maxNumberLength = 1000
	maxExponent     = 400
)

func withinLimits(literal []byte) bool {
	if len(literal) > maxNumberLength {
		return false
	}
	at := bytes.IndexAny(literal, "eE")
	if at < 0 {
		return true
	}
	exponent, err := strconv.Atoi(string(literal[at+1:]))
	return err == nil && -maxExponent <= exponent && exponent <= maxExponent
}

// writtenNumber matches a number as people write it. Its groups leave out a plus
// sign and leading zeros, which JSON forbids.
var writtenNumber = regexp.MustCompile(`^(?:\+|(-))?0*([0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$`)

// numberIn returns the JSON number that text spells: "+5", "007" and ".5" too.
func numberIn(text []byte) (literal []byte, ok bool) {
	// Twice the limit, so that a number a little over it gets the advice on limits.
	if len(text) > 2*maxNumberLength {
		return nil, false
	}
	groups := writtenNumber.FindSubmatch(text)
	if groups == nil {
		return nil, false
	}
	sign, whole, fraction, exponent := groups[1], groups[2], groups[3], groups[4]

	// Every group is optional, so "-" and "e5" match too.
	mantissa := text[:len(text)-len(exponent)]
	if !bytes.ContainsAny(mantissa, "0123456789") {
		return nil, false
	}
	if len(whole) == 0 {
		whole = []byte("0")
	}
	return slices.Concat(sign, whole, fraction, exponent), true
}

// wholeNumber returns the plain digits of a JSON number, or nil if it has a
// fraction. One far beyond 64 bits stays as written, so that 1e400 cannot swell.
func wholeNumber(literal []byte) []byte {
	isPlain := !bytes.ContainsAny(literal, ".eE") && string(literal) != "-0"
	if isPlain {
		return literal
	}
	const widestSpelled = 128 // bits
	exact, _ := new(big.Rat).SetString(string(literal))
	switch {
	case !exact.IsInt():
		return nil
	case exact.Num().BitLen() > widestSpelled:
		return literal
	}
	return exact.Num().Append(nil, 10)
}
