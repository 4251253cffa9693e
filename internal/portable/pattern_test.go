package portable

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestECMAScriptPatternsAreEnforced(t *testing.T) {
	long := strings.Repeat("a", 2500)
	for _, test := range []struct{ pattern, fits, breaks string }{
		{`^a\u0020b$`, "a b", "a_b"},
		{`^[\u0020-\u007E]+$`, "a ~", "é"},
		{`^\\u0020\u0021$`, `\u0020!`, " !"},
		{`^\u{1F600}\uD83D\uDE00$`, "😀😀", "😀"},
		{`^\u002E$`, ".", "a"},
		{`^\cJ[\b]$`, "\n\b", "\nb"},
		{`^[^]$`, "\n", ""},
		{`^(?:a|b[])$`, "a", "b"},
		{`^\p{Script=Greek}\P{gc=Lu}$`, "αa", "αA"},
		{`^\p{White_Space}\P{ASCII_Hex_Digit}$`, "\u2003g", " f"},
		{`^(?<$x>a)\s[^\S]\u0021$`, "a\u00a0\ufeff!", "a a!"},
		{`^[\w-.\u0020]+$`, "a-. ", "/"},
		{`^[a-z]{2,2500}$`, long, long + "a"},
		{`^(?:a|b){2500,}$`, long + "b", long[1:]},
		{`^a{2500}$`, long, long + "a"},
		{`(?i)^\u0061$`, "A", "b"},
	} {
		compiled, err := CompilePattern(test.pattern)
		if err != nil {
			t.Errorf("%s: %v", test.pattern, err)
			continue
		}
		if !compiled.MatchString(test.fits) || compiled.MatchString(test.breaks) || compiled.String() != test.pattern {
			t.Errorf("%s was read as %.200s", test.pattern, compiled.Regexp)
		}
	}
}

func TestPatternsWithNoEquivalentAreErrors(t *testing.T) {
	for _, pattern := range []string{`(?=a)`, `(?<!a)b`, `(a)\1`, `\u12`, `[a`, `a\`, `a{3,2}`, `a{999999}`, `\p{Script=No}`} {
		if _, err := CompilePattern(pattern); err == nil {
			t.Errorf("%s compiled", pattern)
		}
	}
}

func TestWhichPatternsJavaScriptReadsAlike(t *testing.T) {
	for _, pattern := range []string{``, `^[a-z]{1,3}$`, `^\S+@.+$`, `[\w.-]\/`, `\p{L}`, `\u0020`, `[^]`, `(?<n>a)+?`, `[a\-z]`} {
		if !readsAlike(pattern) {
			t.Errorf("%s is held back", pattern)
		}
	}
	for _, pattern := range []string{
		`(?i)a`, `(?i:a)`, `(?P<n>a)`, `\Aa\z`, `\pL`, `\p{Greek}`, `[[:alpha:]]`, `\x{41}`, `\Qa\E`, `a\-b`, `\_`, `[\w-.]`,
		`a{,3}`, `a]`, `^*`, `\012`, `a{01}`, `[^][a]`, `[[:alpha:][a]`,
	} {
		if readsAlike(pattern) {
			t.Errorf("%s is advertised", pattern)
		}
	}
}

const askNode = `
const {patterns, texts} = JSON.parse(require("fs").readFileSync(0));
console.log(JSON.stringify(patterns.map(pattern => {
	try { const compiled = new RegExp(pattern, "u"); return texts.map(text => compiled.test(text)); } catch { return null; }
})));`

func TestRandomPatternsAgainstNode(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("needs Node")
	}
	pieces := strings.Fields(`a b A 1 8 - - _ : , é . ^ $ | * + ? ( ( ) ) (?: (?i) (?<n> (?P<m> [ [ [^ ] ] ] { } {2} {1,} {0,2} {01} {,2}
		[:alpha:] \d \W \s \S \b \B \- \. \/ \_ \] \\ \n \v \a \z \A \0 \1 \01 \x41 \x{41} \u0061 \u{E9} \cJ \Q \E
		\pL \p{L} \P{Lu} \p{Letter} \p{letter} \p{^L} \p{Latin} \p{sc=Latin} \p{Dash} \p{Any}`)
	texts := []string{"", "a", "b", "A", "aa", "ab", "1", "-", "_", ":", "é", " ", "\n", "]", "[", "a1", "a-b", "\b", "\\", "."}
	random := rand.New(rand.NewPCG(1, 2))
	var patterns []string
	for len(patterns) < 5000 {
		pattern := ""
		for range 1 + random.IntN(6) {
			pattern += pieces[random.IntN(len(pieces))]
		}
		if _, err := CompilePattern(pattern); err == nil {
			patterns = append(patterns, pattern)
		}
	}

	question, _ := json.Marshal(map[string]any{"patterns": patterns, "texts": texts})
	node := exec.CommandContext(t.Context(), "node", "-e", askNode)
	node.Stdin = bytes.NewReader(question)
	answer, err := node.Output()
	if err != nil {
		t.Fatal(err)
	}
	var verdicts [][]bool
	if err := json.Unmarshal(answer, &verdicts); err != nil {
		t.Fatal(err)
	}
	for i, pattern := range patterns {
		compareWithNode(t, pattern, texts, verdicts[i])
	}
}

// compareWithNode takes nil for the matches of a pattern on which Node throws.
func compareWithNode(t *testing.T, pattern string, texts []string, matches []bool) {
	t.Helper()
	if !readsAlike(pattern) {
		_, notGo := regexp.Compile(pattern)
		mayDiffer := notGo == nil && translate(pattern).ambiguous
		if matches != nil && !mayDiffer {
			t.Errorf("%s is held back, though Node takes it", pattern)
		}
		return
	}
	if matches == nil {
		t.Errorf("%s is advertised, though Node throws", pattern)
	}
	compiled, _ := CompilePattern(pattern)
	for i, want := range matches {
		if compiled.MatchString(texts[i]) != want {
			t.Errorf("%s on %q: Node says %v", pattern, texts[i], want)
		}
	}
}
