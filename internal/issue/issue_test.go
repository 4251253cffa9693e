package issue

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestPathString(t *testing.T) {
	for want, path := range map[string]Path{
		`items[3].name`: {Key("items"), Index(3), Key("name")},
		`[0].日本`:        {Index(0), Key("日本")},
		`a["b.c"]`:      {Key("a"), Key("b.c")},
		`[""]`:          {Key("")},
		`["a\n"]`:       {Key("a\n")},

		`["` + strings.Repeat("k", 40) + `…"]`: {Key(strings.Repeat("k", 101))},
	} {
		if got := path.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPathsDoNotShareMemory(t *testing.T) {
	base := append(make(Path, 0, 4), Key("a"))
	first := base.With(Key("b"))
	base.With(Key("c"))
	var list List
	list.Add(base, "is wrong")
	base[0] = Key("changed")
	if first.String() != "a.b" || list.Error() != "a: is wrong" {
		t.Errorf("got %s and %s", first, list)
	}
}

func TestErrSortsByPath(t *testing.T) {
	var list List
	if err := list.Err(); err != nil {
		t.Errorf("an empty list gave %v", err)
	}
	list.Add(Path{Key("b")}, "z")
	list.Add(Path{Key("b")}, "y")
	list.Add(Path{Key("a"), Index(10)}, "w")
	list.Add(Path{Key("a"), Index(2)}, "x")
	list.Add(nil, "is odd")
	const want = "the input is odd; a[2]: x; a[10]: w; b: y; b: z"
	if got := list.Err().Error(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAListStopsAtMax(t *testing.T) {
	var list List
	for range Max + 1 {
		list.Add(nil, "is wrong")
	}
	if len(list) != Max || !list.Full() {
		t.Errorf("got %d issues", len(list))
	}
}

func TestWire(t *testing.T) {
	long := strings.Repeat("k", 101)
	got := List{{Path{Index(1), Key(long)}, "is wrong"}}.Under("input").Wire()
	want := []Wire{{
		Path:    []any{"input", 1, long[:100] + "…"},
		Message: `input[1]["` + long[:40] + `…"]: is wrong`,
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWords(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Clip("日本語", 3), "日本語"},
		{Clip("日本語", 2), "日本…"},
		{Count(1, "item"), "1 item"},
		{Count("0", "item"), "0 items"},
		{Choices([]string{"a", "b"}), "a, b"},
		{Choices(slices.Repeat([]string{"a"}, 32)), strings.Repeat("a, ", 29) + "a and 2 more"},
	} {
		if test.got != test.want {
			t.Errorf("got %s, want %s", test.got, test.want)
		}
	}
}

func TestNearest(t *testing.T) {
	long := strings.Repeat("k", 65)
	candidates := []string{"id", "name", "names", "userId", long}
	for word, want := range map[string]string{
		"User_ID": "userId",
		"nmae":    "name", // a swap is one slip
		"namesx":  "names",
		"usrIdd":  "userId",
		"nxmx":    "", // two slips are too many for four letters
		"i":       "",
		long:      "",
	} {
		if got, ok := Nearest(word, candidates); got != want || ok != (want != "") {
			t.Errorf("%s gave %q, %v; want %q", word, got, ok, want)
		}
	}
}
