package paging_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/mcproc/mcproc/internal/paging"
)

// listOf pages sorted names. A cursor is the last name of the page before.
func listOf(names []string, size int) paging.List[string] {
	return paging.List[string]{
		Fetch: func(cursor string) (paging.Page[string], error) {
			rest := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name <= cursor })
			if len(rest) <= size {
				return paging.Page[string]{Items: append([]string{}, rest...)}, nil
			}
			return paging.Page[string]{Items: rest[:size], Next: rest[size-1]}, nil
		},
		CursorAfter: func(name string) (string, error) { return name, nil },
	}
}

func TestAFilteredListPagesLikeOneWithoutTheRest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var all, kept []string
		for letter := range random.IntN(12) {
			name := string(rune('a' + letter))
			all = append(all, name)
			if random.IntN(2) == 0 {
				kept = append(kept, name)
			}
		}
		size := 1 + random.IntN(4)
		full, small := listOf(all, size), listOf(kept, size)
		for _, cursor := range append([]string{""}, kept...) {
			first, _ := full.Fetch(cursor)
			got, err := full.Filter(first, func(name string) bool { return slices.Contains(kept, name) })
			if want, _ := small.Fetch(cursor); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%v of %v after %q: got %v, %v; want %v", kept, all, cursor, got, err, want)
			}
		}
	}
}

func TestAFailedFetchFailsThePage(t *testing.T) {
	refused := errors.New("refused")
	list := paging.List[string]{Fetch: func(string) (paging.Page[string], error) { return paging.Page[string]{}, refused }}
	page, err := list.Filter(paging.Page[string]{Items: []string{"a"}, Next: "a"}, func(string) bool { return true })
	if !errors.Is(err, refused) || page.Items != nil {
		t.Errorf("got %v, %v", page, err)
	}
}
