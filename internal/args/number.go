package args

import (
	"bytes"
	"errors"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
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

// holdsHugeNumber reports whether text has a number beyond the limits, in any form
// that math/big reads. It may stand among other words, as in "1e999 EUR".
func holdsHugeNumber(text []byte) bool {
	endsWord := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.+-", r)
	}
	for word := range bytes.FieldsFuncSeq(text, endsWord) {
		if isHugeNumber(bytes.TrimLeft(word, "+-")) {
			return true
		}
	}
	return false
}

// isHugeNumber judges one word, less its sign.
func isHugeNumber(word []byte) bool {
	digits := "0123456789_."
	exponentMarks := "eEpP"
	if len(word) > 2 && word[0] == '0' {
		switch word[1] {
		case 'x', 'X':
			digits = "0123456789abcdefABCDEF_."
			word = word[2:]
		case 'b', 'B', 'o', 'O':
			word = word[2:]
		}
	}
	rest := bytes.TrimLeft(word, digits)
	mantissaLength := len(word) - len(rest)
	if mantissaLength > maxNumberLength {
		return true
	}
	if mantissaLength == 0 || len(rest) == 0 || strings.IndexByte(exponentMarks, rest[0]) < 0 {
		return false
	}
	exponent, err := strconv.Atoi(strings.ReplaceAll(string(rest[1:]), "_", ""))
	if errors.Is(err, strconv.ErrSyntax) {
		return false // no number after all
	}
	return exponent < -maxExponent || exponent > maxExponent // one out of range is clamped
}
