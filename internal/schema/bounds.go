package schema

import (
	"encoding/json"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/shape"
)

// applyComparison sets the keywords for a rule such as min or gt, and reports
// whether it could.
func applyComparison(s *jsonschema.Schema, c rules.Comparison, limit string, value *shape.Shape) bool {
	switch {
	case !c.Bounds():
		return false
	case c.ComparesText(value.Type):
		narrowEnum(s, []string{limit}, value)
		return true
	case value.Kind == shape.String:
		return applyLength(&s.MinLength, &s.MaxLength, c, limit)
	case value.Kind == shape.List:
		return applyLength(&s.MinItems, &s.MaxItems, c, limit)
	case value.Kind == shape.Map:
		return applyLength(&s.MinProperties, &s.MaxProperties, c, limit)
	case isNumber(value):
		return applyRange(s, c, limit, value)
	}
	return false
}

// applyLength narrows a pair of keywords such as minLength and maxLength.
func applyLength(lower, upper **uint64, c rules.Comparison, limit string) bool {
	n, err := strconv.ParseInt(limit, 0, 64) // the validator also reads 0x10
	// Lengths have no exclusive keywords, but are whole: more than 2 is at least 3.
	if c.Exclusive && c.Lower {
		n++
	}
	if c.Exclusive && c.Upper {
		n--
	}
	if err != nil || n < 0 {
		return false
	}
	length := uint64(n)
	if c.Lower && (*lower == nil || **lower < length) {
		*lower = &length
	}
	if c.Upper && (*upper == nil || **upper > length) {
		*upper = &length
	}
	return true
}

// applyRange narrows the range of a number.
func applyRange(s *jsonschema.Schema, c rules.Comparison, limit string, value *shape.Shape) bool {
	bound, ok := parseBound(limit, value)
	if !ok {
		return false
	}
	lower := &s.Minimum
	upper := &s.Maximum
	switch {
	case c.Exclusive && isInteger(value):
		bound = nextInteger(bound, c) // some clients reject the exclusive keywords
	case c.Exclusive:
		lower = &s.ExclusiveMinimum
		upper = &s.ExclusiveMaximum
	}
	if c.Lower {
		tighten(lower, bound, upwards)
	}
	if c.Upper {
		tighten(upper, bound, downwards)
	}
	return true
}

// nextInteger returns the first integer that passes an exclusive bound.
func nextInteger(bound json.Number, c rules.Comparison) json.Number {
	n, _ := new(big.Int).SetString(string(bound), 10) // parseBound wrote it
	step := downwards
	if c.Lower {
		step = upwards
	}
	return json.Number(n.Add(n, big.NewInt(int64(step))).String())
}

// parseBound reads a parameter as the validator does for the type.
func parseBound(param string, value *shape.Shape) (json.Number, bool) {
	if d, err := time.ParseDuration(param); err == nil && isDuration(value) {
		return number(int64(d)), true
	}
	if isInteger(value) {
		n, ok := new(big.Int).SetString(param, 0)
		return json.Number(n.String()), ok
	}
	f, err := strconv.ParseFloat(strings.TrimSpace(param), 64)
	if err != nil {
		return "", false
	}
	text, err := json.Marshal(f) // refuses Inf and NaN
	return json.Number(text), err == nil
}

// direction is a result of [big.Rat.Cmp].
type direction int

const (
	upwards   direction = +1
	downwards direction = -1
)

// tighten sets a bound, or moves it, but only in the given direction.
func tighten(current *json.Number, bound json.Number, towards direction) {
	old, isSet := new(big.Rat).SetString(string(*current))
	proposed, _ := new(big.Rat).SetString(string(bound)) // parseBound wrote it
	if !isSet || direction(proposed.Cmp(old)) == towards {
		*current = bound
	}
}
