package args

import (
	"bytes"
	"math/big"
	"regexp"
	"slices"
	"strconv"
)

// Exact arithmetic on a number costs time in its length and its exponent.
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

var writtenNumber = regexp.MustCompile(`^(?:\+|(-))?0*([0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$`)

// numberIn returns the JSON number that text spells: "+5", "007" and ".5" too.
func numberIn(text []byte) (literal []byte, ok bool) {
	if len(text) > 2*maxNumberLength {
		return nil, false
	}
	parts := writtenNumber.FindSubmatch(text)
	if parts == nil || !bytes.ContainsAny(text[:len(text)-len(parts[4])], "0123456789") {
		return nil, false
	}
	if len(parts[2]) == 0 {
		parts[2] = []byte("0")
	}
	return slices.Concat(parts[1:]...), true
}

// wholeNumber returns the plain digits of a JSON number, or nil if it has a
// fraction. One far beyond 64 bits stays as written, so that 1e400 cannot swell.
func wholeNumber(literal []byte) []byte {
	if !bytes.ContainsAny(literal, ".eE") && string(literal) != "-0" {
		return literal
	}
	const widestSpelled = 128
	exact, _ := new(big.Rat).SetString(string(literal))
	switch {
	case !exact.IsInt():
		return nil
	case exact.Num().BitLen() > widestSpelled:
		return literal
	}
	return exact.Num().Append(nil, 10)
}
