package portable

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// translation rewrites an ECMAScript pattern in Go's syntax. What it does not
// know it copies, and Go's parser then judges it.
type translation struct {
	rest string // what is yet to be read
	out  []byte

	refused   bool // JavaScript throws on the pattern
	ambiguous bool // if Go takes the pattern as written, it parses it in another way

	atom       int   // where in out the thing that a quantifier would repeat starts
	openGroups []int // likewise, for each group that is not yet closed
	groupNames []string
}

const (
	noAtom = -1

	anyCharacter = `[\x00-\x{10FFFF}]`
	noCharacter  = `[^\x00-\x{10FFFF}]`
	notLineEnd   = `[^\n\r\x{2028}\x{2029}]`

	// goRepeatLimit is the largest count that Go takes in braces.
	goRepeatLimit = 1000
	// repeatLimit is the largest that is spelled out for it.
	repeatLimit = 100_000
)

var (
	quantifierSyntax = regexp.MustCompile(`^(?:[*+?]|\{([0-9]+)(,?)([0-9]*)\})\??`)
	groupNameSyntax  = regexp.MustCompile(`^\?<([\pL_$][\pL\pN_$]*)>`)
)

func translate(pattern string) *translation {
	t := &translation{rest: pattern, atom: noAtom}
	for t.rest != "" {
		t.term()
	}
	return t
}

func (t *translation) write(text string) { t.out = append(t.out, text...) }

// take reads one character.
func (t *translation) take() string {
	_, size := utf8.DecodeRuneInString(t.rest)
	character := t.rest[:size]
	t.rest = t.rest[size:]
	return character
}

// skip reads prefix if it comes next.
func (t *translation) skip(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

// match reads what syntax matches next, and returns it with its groups, or nil.
func (t *translation) match(syntax *regexp.Regexp) []string {
	groups := syntax.FindStringSubmatch(t.rest)
	if groups != nil {
		t.rest = t.rest[len(groups[0]):]
	}
	return groups
}

// term translates the next piece outside a class.
func (t *translation) term() {
	if strings.ContainsAny(t.rest[:1], "*+?{") {
		if groups := t.match(quantifierSyntax); groups != nil {
			t.quantifier(groups)
			return
		}
	}
	t.atom = len(t.out)
	switch character := t.take(); character {
	case `\`:
		t.escapeOutsideClass()
	case "[":
		t.class()
	case "(":
		t.openGroup()
	case ")":
		t.closeGroup()
	case ".":
		t.write(notLineEnd)
	case "^", "$", "|":
		t.write(character)
		t.atom = noAtom
	case "{", "}", "]":
		t.refused = true
		t.write(`\` + character)
	default:
		t.write(character)
	}
}

func (t *translation) openGroup() {
	t.openGroups = append(t.openGroups, len(t.out))
	t.atom = noAtom
	t.write("(")
	if !strings.HasPrefix(t.rest, "?") {
		return
	}
	// A name changes nothing that matches, and Go takes fewer names.
	if groups := t.match(groupNameSyntax); groups != nil {
		t.refused = t.refused || slices.Contains(t.groupNames, groups[1])
		t.groupNames = append(t.groupNames, groups[1])
		return
	}
	if t.skip("?:") {
		t.write("?:")
		return
	}
	t.refused = true // Go's flags or its (?P<name>; a lookaround fails to compile anyway
	t.write(t.take())
}

func (t *translation) closeGroup() {
	t.write(")")
	if last := len(t.openGroups) - 1; last >= 0 {
		t.atom = t.openGroups[last]
		t.openGroups = t.openGroups[:last]
	}
}

// quantifier translates a match of quantifierSyntax.
func (t *translation) quantifier(groups []string) {
	start := t.atom
	t.atom = noAtom
	if start == noAtom {
		t.refused = true
	}
	if start == noAtom || groups[1] == "" {
		t.write(groups[0])
		return
	}
	least := t.count(groups[1])
	switch {
	case groups[3] != "":
		t.repeat(start, least, t.count(groups[3]))
	case groups[2] == "":
		t.repeat(start, least, least)
	case least <= goRepeatLimit:
		t.write(fmt.Sprintf("{%d,}", least))
	default:
		atom := string(t.out[start:])
		t.repeat(start, least, least)
		t.write(atom + "*")
	}
}

// repeat bounds the count of the atom at start.
func (t *translation) repeat(start, least, most int) {
	isInvalid := most < least || most > repeatLimit // Go's parser says so
	if most <= goRepeatLimit || isInvalid {
		t.write(fmt.Sprintf("{%d,%d}", least, most))
		return
	}
	atom := string(t.out[start:])
	t.out = t.out[:start]
	t.write(exactly(least, atom) + atMost(most-least, atom))
}

func (t *translation) count(digits string) int {
	if len(digits) > 1 && digits[0] == '0' {
		t.ambiguous = true // Go takes such braces for text
	}
	n, err := strconv.Atoi(digits)
	if err != nil {
		return repeatLimit + 1
	}
	return n
}

func exactly(n int, atom string) string {
	full := fmt.Sprintf("%s{%d}", atom, goRepeatLimit)
	return strings.Repeat(full, n/goRepeatLimit) + fmt.Sprintf("%s{%d}", atom, n%goRepeatLimit)
}

// atMost nests its parts. In a row they could share a text in many ways, and
// matching would follow all of them at once.
func atMost(n int, atom string) string {
	if n <= goRepeatLimit {
		return fmt.Sprintf("%s{0,%d}", atom, n)
	}
	return fmt.Sprintf("(?:%s{%d}%s|%s)", atom, goRepeatLimit, atMost(n-goRepeatLimit, atom), atMost(goRepeatLimit-1, atom))
}

// class translates what follows a "[".
func (t *translation) class() {
	// To Go, a "]" that comes first is a member.
	switch {
	case t.skip("]"):
		t.ambiguous = true
		t.write(noCharacter)
		return
	case t.skip("^]"):
		t.ambiguous = true
		t.write(anyCharacter)
		return
	}
	t.write("[")
	if t.skip("^") {
		t.write("^")
	}
	for t.rest != "" {
		if t.skip("]") {
			t.write("]")
			return
		}
		t.classRange()
	}
	t.refused = true
}

// classRange translates one member of a class, or two with a dash between them.
func (t *translation) classRange() {
	first := t.classMember()
	t.write(first.text)
	if strings.HasPrefix(t.rest, "-]") || !t.skip("-") {
		return
	}
	last := t.classMember()
	if first.isSet || last.isSet {
		t.refused = true // as in [\w-.], whose author means a dash
		t.write(`\`)
	}
	t.write("-" + last.text)
}

var posixClassSyntax = regexp.MustCompile(`^\[:\^?[a-z]+:\]`)

func (t *translation) classMember() member {
	if strings.HasPrefix(t.rest, "[:") && posixClassSyntax.MatchString(t.rest) {
		t.ambiguous = true
	}
	switch {
	case t.skip(`\b`):
		return literal('\b')
	case t.skip(`\-`), t.skip("-"):
		return literal('-')
	case t.skip("["):
		return literal('[')
	case t.skip(`\`):
		return t.escape()
	}
	return member{text: t.take()}
}
