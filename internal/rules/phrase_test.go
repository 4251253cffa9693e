package rules

import (
	"net/netip"
	"reflect"
	"strconv"
	"testing"
	"time"
)

func TestPhrase(t *testing.T) {
	for _, test := range []struct {
		value      any
		rule, want string
	}{
		{0, "min=1", "must be at least 1"},
		{0, "ne=1", "must be other than 1"},
		{"", "lt=3", "must have less than 3 characters"},
		{"", "eq=a0x2Cb", `must be exactly "a,b"`},
		{[]byte{}, "len=1", "must have exactly 1 byte"},
		{[]int{}, "gt=1", "must have more than 1 item"},
		{map[int]int{}, "max=2", "must have at most 2 keys"},
		{time.Time{}, "gte", "must be at or after the present time"},

		{false, "required", "must be true"},
		{new(0), "required", "must not be 0"},
		{"", "required", "must not be empty"},
		{"", "oneof='new york' paris", `must be one of "new york", "paris"`},
		{0, "noneof=1 2", "must not be any of 1, 2"},
		{colour(0), "oneof=0 1 7 x", `must be one of "red", "green", 7, x`},
		{[]int{}, "unique", "must not have the same value twice"},
		{[]contact{}, "unique=Email", "must not have two items with the same email"},
		{"", "unique=S", "must differ from s"},
		{"", "datetime=02/01/06", `must be a date or time written like "25/03/26"`},
		{"", "startswith=a", `must start with "a"`},
		{"", "email|ip", "must be an email address, or be an IP address"},
		{"", "mine=1", `must satisfy the rule "mine=1"`},
		{"", "minfield=S", `must satisfy the rule "minfield=S"`},

		{0, "gtfield=N", "must be more than n"},
		{0, "eqcsfield=N", "must equal n"},
		{0, "nefield=N", "must differ from n"},
		{"", "ltefield=S", "must have a length at most that of s"},
		{time.Time{}, "ltfield=V", "must be before v"},
		{"", "gtcsfield=S", "must sort after s"},
		{[]int{}, "eqfield=V", "must have a length exactly that of v"},
		{[]int{}, "gtcsfield=V", "must have a length more than that of v"},
		{[]int{}, "gtfield=V", `must satisfy the rule "gtfield=V"`},
		{contact{}, "nefield=V", `must satisfy the rule "nefield=V"`},
		{netip.Addr{}, "ipv4", `must satisfy the rule "ipv4"`},
		{netip.Addr{}, "uuid", "must be a UUID"},
		{"", "oneofci=a b", `must be one of "a", "b", in any letter case`},
		{map[int]contact{}, "unique=Email", "must not have the same value twice"},
		{"", "fieldcontains=S", "must contain the value of s"},

		{0, "required_with=S N", "is required when s or n is given"},
		{0, "required_with_all=S N", "is required when each of s, n is given"},
		{0, "excluded_without=S", "must be left out when s is not given"},
		{0, "required_without_all=S N", "is required when none of s, n is given"},
		{0, "required_if=S a N 1", `is required when s is "a" and n is "1"`},
		{0, "excluded_unless=S a N 1", `must be left out unless s is "a" or n is "1"`},
		{0, "skip_unless=S a", `is required when s is "a"`},
	} {
		got := Phrase(parseRule(test.rule), reflect.TypeOf(test.value), tagged[int](""))
		if got != test.want {
			t.Errorf("%s on %T: got %q, want %q", test.rule, test.value, got, test.want)
		}
	}
}

// passes is what the table says of a value below, at or above the limit.
func passes(c Comparison, value, limit int) bool {
	switch {
	case value < limit:
		return !c.Lower
	case value > limit:
		return !c.Upper
	}
	return !c.Exclusive
}

func TestComparisonsAgreeWithTheValidator(t *testing.T) {
	for name, comparison := range comparisons {
		for limit := -1; limit <= 1; limit++ {
			tag := name + "=" + strconv.Itoa(limit)
			onlyPositive := !comparison.Exact()
			for value := -3; value <= 3; value++ {
				passed := stock().Var(value, tag) == nil
				if passed != passes(comparison, value, limit) {
					t.Errorf("%s on %d: the validator says %v", tag, value, passed)
				}
				if passed && value <= 0 {
					onlyPositive = false
				}
			}
			if comparison.OnlyPositive(float64(limit)) != onlyPositive {
				t.Errorf("%s: OnlyPositive is not %v", tag, onlyPositive)
			}
		}
		if knows(stock(), name+"field=N") != comparison.ofFields {
			t.Errorf("%s: the table is wrong about %sfield", name, name)
		}
		textAndLengthDiffer := (stock().Var("5", name+"=5") == nil) != (stock().Var(1, name+"=5") == nil)
		if comparison.byContent != textAndLengthDiffer {
			t.Errorf("%s: the table is wrong about strings", name)
		}
	}
}

func TestAConditionIsWordedByTheTypeThatItReads(t *testing.T) {
	for want, test := range map[string]struct {
		owner reflect.Type
		value string
	}{
		"has exactly 2 items": {tagged[[]int](""), "2"},
		"has exactly 1 key":   {tagged[map[int]int](""), "1"},
		"is not given":        {tagged[*int](""), "nil"},
		`is "nil"`:            {tagged[string](""), "nil"},
		`is "false"`:          {tagged[bool](""), "1"},
		`is "green"`:          {tagged[colour](""), "1"},
	} {
		got := Phrase(parseRule("required_if=V "+test.value), reflect.TypeFor[int](), test.owner)
		if got != "is required when v "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
