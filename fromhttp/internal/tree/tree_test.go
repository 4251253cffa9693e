package tree_test

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

func parse(t *testing.T, document string) *tree.Node {
	t.Helper()
	root, err := tree.Parse([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func asJSON(n *tree.Node) string {
	text, _ := n.AppendJSON(nil, math.MaxInt)
	return string(text)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func TestEverySpellingReadsTheSame(t *testing.T) {
	const want = `{"z":[1,2.5,true,null],"200":"2024-01-02","a":"é\nb\n","big":9007199254740993}`
	const block = "z:\n  - 1\n  - 2.5\n  - True\n  - ~\n200: 2024-01-02\na: |\n  é\n  b\nbig: 9007199254740993\n"
	indented := strings.ReplaceAll(want, ",", ",\n\t")
	for name, document := range map[string]string{
		"JSON":                 want,
		"JSON with a mark":     "\uFEFF" + want,
		"JSON with CRLF":       "\r\n" + strings.ReplaceAll(indented, "\n", "\r\n") + "\r\n",
		"YAML":                 block,
		"YAML with a mark":     "\uFEFF" + block,
		"YAML with CRLF":       strings.ReplaceAll(block, "\n", "\r\n"),
		"YAML with a preamble": "# generated\n---\n" + block,
		"YAML in flow style":   `{z: [0x1, +2.5, true, null], 200: "2024-01-02", a: "é\nb\n", big: 9007199254740993}`,
	} {
		t.Run(name, func(t *testing.T) {
			if got := asJSON(parse(t, document)); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestAliasesMergesAndRepeatedKeys(t *testing.T) {
	for document, want := range map[string]string{
		"a: &x [1]\nb: *x":                      `{"a":[1],"b":[1]}`,
		"a: &x {p: 1, q: 1}\nb: {p: 2, <<: *x}": `{"a":{"p":1,"q":1},"b":{"p":2,"q":1}}`,
		"a: &x {p: 1, q: 1}\nb: {<<: *x, p: 2}": `{"a":{"p":1,"q":1},"b":{"p":2,"q":1}}`,
		"<<: [{p: 1}, {p: 2, q: 2}]":            `{"p":1,"q":2}`,
		`{"a":1,"b":2,"a":3}`:                   `{"a":3,"b":2}`,
	} {
		if got := asJSON(parse(t, document)); got != want {
			t.Errorf("%q: got %s, want %s", document, got, want)
		}
	}
}

func TestABrokenDocumentSaysWhere(t *testing.T) {
	for document, want := range map[string]string{
		"":                          "empty",
		"```yaml\na: 1\n":           "line 1: bad YAML",
		"a:\n  b: 1\nc:\n\td: 2\n":  "line 4: bad YAML: found character that cannot start any token, such as a tab",
		"a: 1\nb: caf\xE9 noir\n":   "line 2, column 8: bad YAML",
		"a: 1\nb: \x01\n":           "line 2, column 4: bad YAML: control characters",
		"a: 1\nb: 2\nc: [1\nd: 2\n": "line 4: bad YAML: did not find expected ',' or ']', in what starts at line 3",
		"a:\n  b: 1\n c: 2\n":       "line 3: bad YAML: did not find expected key",
		"# nothing\n":               "empty",
		"{\"a\": 1,\n \"b\" 2}":     "line 2, column 6: bad JSON",
		"{\"a\": [1,\n 2,]}":        "line 2, column 3: bad JSON",
		"{\"a\":\n":                 "line 2, column 1: bad JSON",
		"{\"a\": 1}\n}":             "line 2, column 1: bad JSON: there is text after",
		"a: 1\nb: 2\nc: d: e\n":     "line 3",
		"a: 1\nb: &x [*x]\n":        "line 2: the alias *x stands inside its own anchor",
		"a: 1\n{id}: 2\n":           "line 2: a key must be text",
		"a: 1\n<<: 2\n":             "line 2: << takes an object",
		"a: 1\nb: 2\nc: *missing\n": "unknown anchor 'missing'",
		"a: 1\nb: 2\n---\nc: 3\n":   "line 3: a second YAML document",
	} {
		t.Run(document, func(t *testing.T) {
			_, err := tree.Parse([]byte(document))
			wantError(t, err, want)
		})
	}
}

func TestAnEmptyDocumentAtTheEndIsIgnored(t *testing.T) {
	if got := asJSON(parse(t, "---\na: 1\n---\n")); got != `{"a":1}` {
		t.Errorf("got %s", got)
	}
}

func nested(levels int, inner string) string {
	return strings.Repeat("[", levels) + inner + strings.Repeat("]", levels)
}

func TestLimitsAreRefusedCheaply(t *testing.T) {
	doubling := "a0: &a0 [x, x]\n"
	for i := range 60 {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, tt := range []struct {
		name, document, want string
		mostBytes            uint64
	}{
		{"size", strings.Repeat(" ", tree.MaxBytes+1), "limit of 64 MiB", 1 << 20},
		{"JSON one level over", `{"a":` + nested(tree.MaxDepth, "") + "}", "limit of 256 levels", 1 << 20},
		{"JSON far over", `{"a":` + nested(1e6, "") + "}", "limit of 256 levels", 1 << 20},
		{"YAML one level over", "a: " + nested(tree.MaxDepth, ""), "limit of 256 levels", 1 << 20},
		{"YAML far over", "a: " + nested(1e6, ""), "limit of 256 levels", 32 << 20},
		{"depth by an alias", "a: &x " + nested(200, "") + "\nb: " + nested(200, "*x"), "limit of 256 levels", 1 << 20},
		{"aliases that double", doubling, "limit of 16 MiB", 1 << 20},
	} {
		t.Run(tt.name, func(t *testing.T) {
			document := []byte(tt.document)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := tree.Parse(document)
			runtime.ReadMemStats(&after)
			wantError(t, err, tt.want)
			if spent := after.TotalAlloc - before.TotalAlloc; spent > tt.mostBytes {
				t.Errorf("the refusal took %d bytes, want at most %d", spent, tt.mostBytes)
			}
		})
	}
	// The limit itself is admitted.
	parse(t, `{"a":`+nested(tree.MaxDepth-1, "")+"}")
	parse(t, "a: "+nested(tree.MaxDepth-1, ""))
}

func TestResolve(t *testing.T) {
	root := parse(t, `{"a/b~": 1, "a b": 2, "50%": 3, "list": [4], "next": {"$ref": "#/list/0"}, "loop": {"$ref": "#/loop"}}`)
	resolve := func(ref string) (*tree.Node, error) { return root.Resolve(parse(t, `{"$ref":"`+ref+`"}`)) }
	for ref, want := range map[string]string{"#/a~1b~0": "1", "#/a%20b": "2", "#/50%": "3", "#/next": "4"} {
		if got, err := resolve(ref); err != nil || got.Text() != want {
			t.Errorf("%s: got %q and %v, want %s", ref, got.Text(), err, want)
		}
	}
	for ref, want := range map[string]string{
		"#/loop": "is a loop", "#/list/1": "names nothing", "#/list/-1": "names nothing", "pet.yaml#/list": "outside",
	} {
		_, err := resolve(ref)
		wantError(t, err, want)
	}
}
