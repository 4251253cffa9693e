package codec

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/mcproc/mcproc/internal/issue"
)

// A RoundingWatcher is told of the first integer in a value that lies beyond
// ±2^53, where a float64 cannot hold every integer.
type RoundingWatcher interface {
	// MayBeRounded must not keep path.
	MayBeRounded(path issue.Path)
}

// watchRounding looks at a bare literal that has just been written.
func (e *encoder) watchRounding(literal []byte) {
	const (
		largestExact = 1 << 53
		itsDigits    = 16
	)
	if len(literal) < itsDigits || e.Rounding == nil {
		return
	}
	magnitude := bytes.TrimPrefix(literal, []byte("-"))
	if bytes.ContainsFunc(magnitude, func(r rune) bool { return r < '0' || r > '9' }) {
		return
	}
	n, err := strconv.ParseUint(string(magnitude), 10, 64)
	if n > largestExact || errors.Is(err, strconv.ErrRange) {
		e.Rounding.MayBeRounded(e.path)
		e.Rounding = nil
	}
}
