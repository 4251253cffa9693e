package input

import (
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Each function here reads a value as people and models write it, and returns the
// string that protojson would write for it.

// decimal is kept short, since math/big would work out any number that it is given.
var decimal = regexp.MustCompile(`^[+-]?\d{1,40}(\.\d{0,40})?([eE][+-]?\d{1,2})?$`)

// looseInteger reads 5, 5.0, 1e3 and " +05 ".
func looseInteger(literal []byte) (string, bool) {
	text := strings.TrimSpace(textOf(literal))
	if small, err := strconv.ParseInt(text, 10, 64); err == nil {
		return strconv.FormatInt(small, 10), true
	}
	if !decimal.MatchString(text) {
		return "", false
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.IsInt() {
		return "", false
	}
	return exact.Num().String(), true
}

// looseEnum reads a member's number, or its name in any letter case if just one matches.
func looseEnum(enum protoreflect.EnumDescriptor, literal []byte) (string, bool) {
	members := enum.Values()
	text := strings.TrimSpace(textOf(literal))
	if isString(literal) && members.ByName(protoreflect.Name(text)) != nil {
		return text, true
	}
	if digits, isNumber := looseInteger(literal); isNumber {
		number, err := strconv.ParseInt(digits, 10, 32)
		member := members.ByNumber(protoreflect.EnumNumber(number))
		if err != nil || member == nil {
			return "", false
		}
		return string(member.Name()), true
	}
	var matches []string
	for i := range members.Len() {
		if name := string(members.Get(i).Name()); strings.EqualFold(name, text) {
			matches = append(matches, name)
		}
	}
	if len(matches) != 1 || !isString(literal) {
		return "", false
	}
	return matches[0], true
}

// longestTime bounds the text that is tried as a timestamp or a duration.
const longestTime = 64

// looseTimestamp reads the forms that package mcproc takes for a time.Time. With no zone it is UTC.
func looseTimestamp(literal []byte) (string, bool) {
	if len(literal) > longestTime {
		return "", false
	}
	text := strings.ToUpper(strings.TrimSpace(textOf(literal)))
	text = strings.Replace(text, " ", "T", 1) // between the date and the clock
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return formatTime(t, text), true
		}
	}
	return "", false
}

// formatTime returns text itself if protojson takes it, so that clean input stays as it is.
func formatTime(t time.Time, text string) string {
	if rfc3339.MatchString(text) {
		return text
	}
	return t.Format(time.RFC3339Nano)
}

var rfc3339 = regexp.MustCompile(`^[\d-]{10}T[\d:]{8}(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$`)

var timeLayouts = func() []string {
	layouts := []string{time.RFC3339, time.DateOnly}
	for _, clock := range []string{"T15:04:05", "T15:04"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"} {
			layouts = append(layouts, time.DateOnly+clock+zone)
		}
	}
	return layouts
}()

var seconds = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d{1,9})?s$`)

// looseDuration reads Go's durations, such as "1h30m".
func looseDuration(literal []byte) (string, bool) {
	if len(literal) > longestTime {
		return "", false
	}
	text := strings.TrimSpace(textOf(literal))
	if seconds.MatchString(text) {
		return text, true // it may be longer than a time.Duration can be
	}
	d, err := time.ParseDuration(text)
	if err != nil {
		return "", false
	}
	number := fmt.Sprintf("%d.%09d", d.Abs()/time.Second, d.Abs()%time.Second)
	number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	if d < 0 {
		number = "-" + number
	}
	return number + "s", true
}

// wordStart is an underscore that camel case can stand for. That in "line_1" is not
// one: without it, the path would name another field.
var wordStart = regexp.MustCompile(`_[a-z]`)

// looseMask reads paths in either case: between commas, as a list, or as {"paths": ...}.
func looseMask(literal []byte) (string, bool) {
	joined, ok := joinedPaths(literal)
	if !ok {
		return "", false
	}
	var paths []string
	for path := range strings.SplitSeq(joined, ",") {
		paths = append(paths, strings.TrimSpace(path))
	}
	toCamel := func(start string) string { return strings.ToUpper(start[1:]) }
	return wordStart.ReplaceAllStringFunc(strings.Join(paths, ","), toCamel), true
}

func joinedPaths(literal []byte) (string, bool) {
	text := strings.TrimSpace(textOf(literal)) // so JSON in a string is read too
	var object map[string]json.RawMessage
	if strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &object) == nil {
		if len(object) != 1 {
			return "", len(object) == 0
		}
		literal = object["paths"]
		text = textOf(literal)
	}
	var list []string
	if strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &list) == nil {
		return strings.Join(list, ","), true
	}
	return text, isString(literal)
}
