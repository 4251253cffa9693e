package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-playground/validator/v10"
	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/shape"
)

// ruleTarget is the value that a set of validate rules speaks of.
type ruleTarget struct {
	shape  *shape.Shape
	owner  reflect.Type
	prose  bool // no keyword would be true of it
	inside bool // it is an item or a key, so it cannot be left out
}

// applyRules turns each rule into a keyword, or else says it in the description.
func applyRules(s *jsonschema.Schema, set *rules.Set, target ruleTarget) error {
	value := target.shape.Deref()
	isPointer := value != target.shape
	prose := target.prose || !travelsAsItself(s, value)
	for _, rule := range set.Rules {
		// The validator passes an empty item that a keyword would refuse.
		if target.inside && (rule.Name == "omitzero" || rule.Name == "omitempty" && !isPointer) || rule.Name == "skip_unless" {
			prose = true
		}
		if rule.Steers() || rule.Name == "required" && impliedByPresence(target.shape, set) {
			continue
		}
		if prose || !applyRule(s, rule, value) {
			annotate(s, rules.Phrase(rule, value.Type, target.owner))
		}
	}
	if s.Enum != nil && len(s.Enum) == 0 {
		return fmt.Errorf("its enum and its validate rules have no value in common")
	}
	if set.Items == nil || value.Kind != shape.List && value.Kind != shape.Map {
		return nil
	}
	inner := ruleTarget{owner: target.owner, prose: prose && target.inside, inside: true}
	var keyErr error
	if set.Keys != nil && value.Key != nil {
		inner.shape, s.PropertyNames = value.Key, cmp.Or(s.PropertyNames, &jsonschema.Schema{Type: "string"})
		keyErr = applyRules(s.PropertyNames, set.Keys, inner)
	}
	inner.shape = value.Elem
	if items := cmp.Or(s.Items, s.AdditionalProperties); items != nil && !isBoolean(items) {
		return cmp.Or(keyErr, applyRules(items, set.Items, inner))
	}
	return keyErr
}

// impliedByPresence reports whether "required" asks no more than the key does,
// or than another rule that already refuses zero.
func impliedByPresence(s *shape.Shape, set *rules.Set) bool {
	switch s.Type.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return true
	}
	return (s.Kind == shape.Int || s.Kind == shape.Uint || s.Kind == shape.Float) &&
		slices.ContainsFunc(set.Rules, func(r rules.Rule) bool {
			bound, err := strconv.ParseFloat(r.Param, 64)
			return err == nil && (r.Name == "gt" && bound >= 0 || (r.Name == "min" || r.Name == "gte") && bound > 0)
		})
}

// travelsAsItself reports whether the JSON value is the one the validator sees.
func travelsAsItself(s *jsonschema.Schema, value *shape.Shape) bool {
	jsonType := map[shape.Kind]string{
		shape.Bool: "boolean", shape.Int: "integer", shape.Uint: "integer", shape.Float: "number",
		shape.String: "string", shape.List: "array", shape.Map: "object",
	}[value.Kind]
	return jsonType != "" && s.Type == jsonType && !reflect.PointerTo(value.Type).Implements(reflect.TypeFor[validator.Valuer]())
}

// formats are hints. The validator enforces the rule, by its own definition.
var formats = map[string]string{
	"email": "email", "url": "uri", "http_url": "uri", "https_url": "uri", "uri": "uri-reference",
	"uuid": "uuid", "uuid3": "uuid", "uuid4": "uuid", "uuid5": "uuid", "uuid7": "uuid", "uuid_rfc4122": "uuid",
	"ipv4": "ipv4", "ipv6": "ipv6", "hostname": "hostname", "hostname_rfc1123": "hostname", "fqdn": "hostname",
	"datetime=" + time.DateOnly: "date", "datetime=" + time.RFC3339: "date-time",
}

// applyRule reports whether keywords now say all that rule says.
func applyRule(s *jsonschema.Schema, rule rules.Rule, value *shape.Shape) bool {
	if format, ok := formats[rule.Text]; ok && value.Kind == shape.String {
		s.Format = cmp.Or(s.Format, format)
		return format == rule.Name || rule.Name == "url" || rule.Name == "datetime"
	}
	switch {
	case rule.Name == "required" && value.Kind == shape.String:
		return applyLength(&s.MinLength, &s.MaxLength, rules.Rule{Name: "min", Param: "1"})
	case rule.Name == "unique" && rule.Param == "" && value.Kind == shape.List:
		s.UniqueItems = true
		return true
	case rule.Name == "oneof":
		return applyEnum(s, rule.Words(), value)
	case rule.Name == "eq" && value.Kind == shape.String:
		return applyEnum(s, []string{rule.Param}, value)
	}
	switch value.Kind {
	case shape.String:
		return applyLength(&s.MinLength, &s.MaxLength, rule)
	case shape.List:
		return applyLength(&s.MinItems, &s.MaxItems, rule)
	case shape.Map:
		return applyLength(&s.MinProperties, &s.MaxProperties, rule)
	case shape.Int, shape.Uint, shape.Float:
		return applyBound(s, rule, value)
	}
	return false
}

func applyEnum(s *jsonschema.Schema, words []string, value *shape.Shape) bool {
	enum := []any{}
	for _, word := range words {
		var member any = word
		if value.Kind != shape.String {
			// The validator compares digits, so 01 matches nothing.
			if n, ok := new(big.Int).SetString(word, 10); !ok || n.String() != word {
				continue
			}
			member = json.Number(word)
		}
		same := func(other any) bool { return sameJSON(member, other) }
		if (s.Enum == nil || slices.ContainsFunc(s.Enum, same)) && !slices.ContainsFunc(enum, same) {
			enum = append(enum, member)
		}
	}
	s.Enum = enum
	return true
}

func sameJSON(a, b any) bool {
	x, errX := json.Marshal(a)
	y, errY := json.Marshal(b)
	return errX == nil && errY == nil && string(x) == string(y)
}

func applyLength(lower, upper **uint64, rule rules.Rule) bool {
	n, err := strconv.ParseInt(rule.Param, 0, 64)
	switch rule.Name {
	case "gt":
		n++
	case "lt":
		n--
	}
	atLeast := slices.Contains([]string{"min", "gte", "gt", "len", "eq"}, rule.Name)
	atMost := slices.Contains([]string{"max", "lte", "lt", "len", "eq"}, rule.Name)
	if err != nil || n < 0 {
		return false
	}
	length := uint64(n)
	if atLeast && (*lower == nil || **lower < length) {
		*lower = &length
	}
	if atMost && (*upper == nil || **upper > length) {
		*upper = &length
	}
	return atLeast || atMost
}

func applyBound(s *jsonschema.Schema, rule rules.Rule, value *shape.Shape) bool {
	bound, ok := parseBound(rule.Param, value)
	if !ok {
		return false
	}
	switch rule.Name {
	case "min", "gte":
		tighten(&s.Minimum, bound, +1)
	case "max", "lte":
		tighten(&s.Maximum, bound, -1)
	case "gt":
		tighten(&s.ExclusiveMinimum, bound, +1)
	case "lt":
		tighten(&s.ExclusiveMaximum, bound, -1)
	case "len", "eq":
		tighten(&s.Minimum, bound, +1)
		tighten(&s.Maximum, bound, -1)
	default:
		return false
	}
	return true
}

// parseBound reads a parameter as the validator does for the type.
func parseBound(param string, value *shape.Shape) (json.Number, bool) {
	if d, err := time.ParseDuration(param); err == nil && value.Type == reflect.TypeFor[time.Duration]() {
		return number(int64(d)), true
	}
	if value.Kind != shape.Float {
		n, ok := new(big.Int).SetString(param, 0)
		return json.Number(n.String()), ok
	}
	f, err := strconv.ParseFloat(strings.TrimSpace(param), 64)
	text, errJSON := json.Marshal(f)
	return json.Number(text), err == nil && errJSON == nil
}

// tighten moves a bound, but only in the given direction.
func tighten(current *json.Number, bound json.Number, direction int) {
	old, bounded := new(big.Rat).SetString(string(*current))
	if proposed, _ := new(big.Rat).SetString(string(bound)); !bounded || proposed.Cmp(old) == direction {
		*current = bound
	}
}
