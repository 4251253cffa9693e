package portable

import (
	"regexp"
)

// A Pattern is a compiled "pattern" keyword.
type Pattern struct {
	*regexp.Regexp
	written string
}

// String returns the pattern as it was written, which is how advice quotes it.
func (p Pattern) String() string { return p.written }

// CompilePattern reads a pattern in Go's syntax. If that fails, it reads it as
// ECMAScript, which is the syntax of JSON Schema. Lookarounds and backreferences
// have no equivalent in Go, and are errors.
func CompilePattern(pattern string) (Pattern, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		compiled, err = regexp.Compile(string(translate(pattern).out))
	}
	return Pattern{Regexp: compiled, written: pattern}, err
}

// readsAlike reports whether JavaScript, with the flag "u" that validators use,
// takes a pattern that [CompilePattern] takes, and parses it in the same way.
//
// In Go, \s has only ASCII's white space, and a dot also matches \r. That is too
// slight a difference to keep such common patterns from a client.
func readsAlike(pattern string) bool {
	t := translate(pattern)
	if t.refused {
		return false
	}
	if !t.ambiguous {
		return true
	}
	_, err := regexp.Compile(pattern)
	return err != nil // so it is enforced as JavaScript reads it
}
