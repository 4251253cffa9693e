package doccomment

import (
	"reflect"
	"testing"
)

func TestSplitSymbol(t *testing.T) {
	for symbol, want := range map[string][3]string{
		"main.ping":                                 {"main", "", "ping"},
		"a.com/b.c/d.List[...]":                     {"a.com/b.c/d", "", "List"},
		"a.com/shop%2ev2.(*Store[...]).Get-fm":      {"a.com/shop.v2", "Store", "Get"},
		"shop%2ecom.Store.Get-fm":                   {"shop.com", "Store", "Get"},
		"a.com/shop.newRouter.func1":                {"a.com/shop", "newRouter", "func1"},
		"a.com/shop.(*Store).Get.logged[...].func2": {"a.com/shop", "Store", "Get.logged.func2"},
	} {
		path, receiver, name := splitSymbol(symbol)
		if got := [3]string{path, receiver, name}; got != want {
			t.Errorf("%s gives %q, want %q", symbol, got, want)
		}
	}
}

func TestHandlersWithNoName(t *testing.T) {
	index := &Index{Comments: map[string]map[string]string{
		reflect.TypeFor[Index]().PkgPath(): {"TestHandlersWithNoName": "Of the function around it"},
	}}
	for _, handler := range []any{nil, (func())(nil), 1, func() {}} {
		if got := index.OfFunc(handler); got != "" {
			t.Errorf("a %T has the comment %q", handler, got)
		}
	}
}

type level int8

func TestStaleConstantsAreLeftOut(t *testing.T) {
	typ := reflect.TypeFor[level]()
	index := &Index{Constants: map[string][]string{typ.PkgPath() + ".level": {"-1", "300", "high", "2"}}}
	if got := index.ConstantsOf(typ); !reflect.DeepEqual(got, []any{level(-1), level(2)}) {
		t.Errorf("got %#v", got)
	}
}
