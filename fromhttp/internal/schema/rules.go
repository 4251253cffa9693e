package schema

import (
	"math/big"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// addRules adds the keywords that fit the type of s, and words those that have no portable form.
func (s *shape) addRules() {
	s.addEnum()
	switch s.kind {
	case typeString:
		s.addStringRules()
	case typeInteger, typeNumber:
		s.addBound("minimum", "exclusiveMinimum", +1)
		s.addBound("maximum", "exclusiveMaximum", -1)
		s.addMultiple()
	case typeArray:
		s.addCounts("minItems", "maxItems")
		if s.last("uniqueItems").IsTrue() {
			s.add("uniqueItems", "true")
		}
	case typeObject:
		if s.use != ForMergePatch {
			s.addCounts("minProperties", "maxProperties")
		}
	}
	s.wordRareKeywords()
}

// add adds a keyword whose value is JSON.
func (s *shape) add(keyword, value string) {
	s.keywords = append(s.keywords, `,"`+keyword+`":`+value...)
}

func quote(text string) string { return string(tree.AppendString(nil, text)) }

// saysFile reports whether the document means raw bytes.
func (s *shape) saysFile() bool {
	if s.last("type").Text() == "file" || s.last("format").Text() == "binary" {
		return true
	}
	// This is how 3.1 says it. With an encoding, the service itself wants text.
	mediaType := s.last("contentMediaType").Text()
	isText := strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json")
	return s.use == ForText && mediaType != "" && !isText && !s.has("contentEncoding")
}

func (s *shape) markAsFile() {
	s.isFile = true
	s.add("contentEncoding", `"base64"`)
	s.notes = append(s.notes, "The bytes, in base64.")
}

func (s *shape) addStringRules() {
	if s.saysFile() {
		s.markAsFile() // its lengths are not those of the base64
		return
	}
	format := s.last("format").Text()
	switch {
	case format == "byte" || format == "base64" || s.last("contentEncoding").Text() == "base64":
		s.add("contentEncoding", `"base64"`)
		s.notes = append(s.notes, "In base64.")
	case format != "" && format != "string":
		s.add("format", quote(format))
	}
	s.addCounts("minLength", "maxLength")

	pattern := s.last("pattern").Text()
	switch {
	case pattern == "":
	case isEnforceable(pattern):
		s.add("pattern", quote(pattern))
	default:
		s.notes = append(s.notes, "Must match the pattern `"+pattern+"`.")
	}
}

func isEnforceable(pattern string) bool {
	// Written as a literal of JavaScript, "/^a$/i" would compile, and match nothing.
	isLiteral := strings.HasPrefix(pattern, "/") && strings.LastIndexByte(pattern, '/') > 0
	if isLiteral && strings.Trim(pattern[strings.LastIndexByte(pattern, '/')+1:], "gimsu") == "" {
		return false
	}
	// Java reads && in a class as an intersection, and Go as two characters.
	if strings.Contains(pattern, "&&") {
		return false
	}
	_, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil
}

func count(node *tree.Node) (n int, ok bool) {
	value, err := strconv.ParseInt(strings.TrimSuffix(node.Number(), ".0"), 10, 32)
	return int(value), err == nil && value >= 0
}

func (s *shape) addCounts(least, most string) {
	if n, ok := s.strictestCount(least, slices.Max); ok && n > 0 {
		s.add(least, strconv.Itoa(n))
	}
	if n, ok := s.strictestCount(most, slices.Min); ok {
		s.add(most, strconv.Itoa(n))
	}
}

func (s *shape) strictestCount(keyword string, strictest func([]int) int) (n int, ok bool) {
	var counts []int
	for _, node := range s.all(keyword) {
		if n, ok := count(node); ok {
			counts = append(counts, n)
		}
	}
	if len(counts) == 0 {
		return 0, false
	}
	return strictest(counts), true
}

// addBound adds the strictest bound on one side. inward is the sign of a step into the range.
func (s *shape) addBound(inclusive, exclusive string, inward int) {
	var keyword, bound string
	consider := func(candidateKeyword, candidate string) {
		if candidate == "" {
			return
		}
		step := inward
		if bound != "" {
			step = compareNumbers(candidate, bound)
		}
		if step == inward || (step == 0 && candidateKeyword == exclusive) {
			keyword = candidateKeyword
			bound = candidate
		}
	}
	for _, p := range s.parts {
		consider(exclusive, p.node.Get(exclusive).Number())
		if p.node.Get(exclusive).IsTrue() { // as it was written before 3.1
			consider(exclusive, p.node.Get(inclusive).Number())
		}
		consider(inclusive, p.node.Get(inclusive).Number())
	}
	if bound != "" {
		s.add(keyword, bound)
	}
}

func compareNumbers(a, b string) int {
	x, _ := new(big.Rat).SetString(a) // both are JSON numbers
	y, _ := new(big.Rat).SetString(b)
	return x.Cmp(y)
}

// addMultiple words a fraction, since validators that use floats find 0.07 no multiple of 0.01.
func (s *shape) addMultiple() {
	node := s.last("multipleOf")
	step, isWhole := count(node)
	switch {
	case isWhole && step > 0:
		s.add("multipleOf", strconv.Itoa(step))
	case !isWhole && node.Number() != "":
		s.notes = append(s.notes, "Must be a multiple of "+node.Number()+".")
	}
}
