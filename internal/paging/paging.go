// Package paging filters a paged list so that the gaps do not show.
package paging

import "iter"

// Page is some items, and the cursor of the rest if there are any.
type Page[T any] struct {
	Items []T
	Next  string
}

// A List is where pages come from.
type List[T any] struct {
	// Fetch returns the page at a cursor.
	Fetch func(cursor string) (Page[T], error)
	// CursorAfter returns the cursor of the page that would follow an item.
	CursorAfter func(T) (string, error)
}

// Filter returns the page that l would have given in place of first, if it held
// only the items that keep accepts.
func (l List[T]) Filter(first Page[T], keep func(T) bool) (Page[T], error) {
	size := max(len(first.Items), 1) // a page with a cursor is a full one
	kept := make([]T, 0, len(first.Items))
	page := first
	for {
		for _, item := range page.Items {
			if !keep(item) {
				continue
			}
			// A full page gets a cursor only once another item is known to follow.
			if len(kept) == size {
				next, err := l.CursorAfter(kept[size-1])
				return Page[T]{Items: kept, Next: next}, err
			}
			kept = append(kept, item)
		}
		if page.Next == "" {
			return Page[T]{Items: kept}, nil
		}
		var err error
		page, err = l.Fetch(page.Next)
		if err != nil {
			return Page[T]{}, err
		}
	}
}

// All yields every item, or ends with an error.
func (l List[T]) All() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor := ""; ; {
			page, err := l.Fetch(cursor)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if cursor = page.Next; cursor == "" {
				return
			}
		}
	}
}
