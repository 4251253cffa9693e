package portable

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// member is a character or a set of them, as it is written inside a Go class.
type member struct {
	text  string
	isSet bool
}

func literal(r rune) member { return member{text: fmt.Sprintf(`\x{%X}`, r)} }

// What may follow a backslash.
var (
	surrogatePairSyntax = regexp.MustCompile(`^u([Dd][89ABab][[:xdigit:]]{2})\\u([Dd][C-Fc-f][[:xdigit:]]{2})`)
	codePointSyntax     = regexp.MustCompile(`^(?:u([[:xdigit:]]{4})|u\{0*([[:xdigit:]]{1,6})\}|x([[:xdigit:]]{2}))`)
	controlSyntax       = regexp.MustCompile(`^c([A-Za-z])`)
	propertySyntax      = regexp.MustCompile(`^([pP])\{(?:(\w+)=)?(\w+)\}`)
	goOnlySyntax        = regexp.MustCompile(`^(?:[pPx]\{[^}]*\}|[pP].|[0-7]{2,3}|Q(?s:.*?)(?:\\E|$))`)
)

// whiteSpace is ECMAScript's \s.
var whiteSpace = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: '\t', Hi: '\r', Stride: 1},
	{Lo: ' ', Hi: 0xA0, Stride: 0xA0 - ' '},
	{Lo: 0x1680, Hi: 0x1680, Stride: 1},
	{Lo: 0x2000, Hi: 0x200A, Stride: 1},
	{Lo: 0x2028, Hi: 0x2029, Stride: 1},
	{Lo: 0x202F, Hi: 0x205F, Stride: 0x205F - 0x202F},
	{Lo: 0x3000, Hi: 0xFEFF, Stride: 0xFEFF - 0x3000},
}}

func (t *translation) escapeOutsideClass() {
	if strings.HasPrefix(t.rest, "b") || strings.HasPrefix(t.rest, "B") {
		t.write(`\` + t.take())
		t.atom = noAtom
		return
	}
	escaped := t.escape()
	if escaped.isSet {
		t.write("[" + escaped.text + "]")
	} else {
		t.write(escaped.text)
	}
}

// escape translates what follows a backslash.
func (t *translation) escape() member {
	if groups := t.match(surrogatePairSyntax); groups != nil {
		return literal(utf16.DecodeRune(hex(groups[1]), hex(groups[2])))
	}
	if groups := t.match(codePointSyntax); groups != nil {
		return literal(hex(cmp.Or(groups[1:]...)))
	}
	if groups := t.match(controlSyntax); groups != nil {
		return literal(rune(groups[1][0] % 32))
	}
	if groups := t.match(propertySyntax); groups != nil {
		return t.property(groups)
	}
	if groups := t.match(goOnlySyntax); groups != nil {
		t.refused = true
		return member{text: `\` + groups[0]}
	}

	switch letter := t.take(); letter {
	case "s", "S":
		return setOf(whiteSpace, letter == "S")
	case "d", "D", "w", "W":
		return member{text: `\` + letter, isSet: true}
	case "0":
		t.refused = t.refused || strings.IndexAny(t.rest, "89") == 0
		return literal(0)
	default:
		t.refused = t.refused || !strings.ContainsAny(letter, `fnrtv^$\.*+?()[]{}|/`)
		return member{text: `\` + letter}
	}
}

func hex(digits string) rune {
	n, _ := strconv.ParseInt(digits, 16, 32) // they are at most six
	return rune(n)
}

// property translates a match of propertySyntax.
func (t *translation) property(groups []string) member {
	letter := groups[1]
	key := groups[2]
	name := groups[3]

	var known bool
	switch key {
	case "Script", "sc":
		known = unicode.Scripts[name] != nil
	case "General_Category", "gc":
		known = isCategory(name)
	case "":
		if isBinaryProperty(name) {
			return setOf(unicode.Properties[name], letter == "P")
		}
		known = isCategory(name) || slices.Contains([]string{"Any", "ASCII", "Assigned"}, name)
	}
	if !known {
		t.refused = true // as \p{Greek} is
		return member{text: `\` + groups[0], isSet: true}
	}
	return member{text: `\` + letter + "{" + name + "}", isSet: true}
}

func isCategory(name string) bool {
	return unicode.Categories[name] != nil || unicode.CategoryAliases[name] != ""
}

// isBinaryProperty reports whether ECMAScript has a property that Go has a table for.
func isBinaryProperty(name string) bool {
	leftOut := strings.HasPrefix(name, "Other_") || name == "Hyphen" || name == "Prepended_Concatenation_Mark"
	return unicode.Properties[name] != nil && !leftOut
}

// setOf spells out the characters of a table, or all the others.
func setOf(table *unicode.RangeTable, negated bool) member {
	var text strings.Builder
	span := func(first, last rune) {
		if first <= last {
			text.WriteString(literal(first).text + "-" + literal(last).text)
		}
	}
	var next rune // the first character after those that are dealt with
	for _, run := range runsOf(table) {
		if negated {
			span(next, run.first-1)
		} else {
			span(run.first, run.last)
		}
		next = run.last + 1
	}
	if negated {
		span(next, unicode.MaxRune)
	}
	return member{text: text.String(), isSet: true}
}

// run is the characters from first to last.
type run struct{ first, last rune }

func runsOf(table *unicode.RangeTable) []run {
	var runs []run
	add := func(first, last, stride rune) {
		if stride == 1 {
			runs = append(runs, run{first, last})
			return
		}
		for r := first; r <= last; r += stride {
			runs = append(runs, run{r, r})
		}
	}
	for _, r := range table.R16 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	for _, r := range table.R32 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	return runs
}
