// Package store has a dot in its path, which the linker escapes.
package store

import (
	"context"
	"iter"
	"time"

	"example.org/geo"
)

type None = struct{}

type audit struct {
	Author string `json:"author"` // who wrote it
}

type Order struct {
	// ID is the order's number.
	//
	// A second paragraph is unreached.
	ID int `json:"id"`
	// Note holds "quotes", `ticks`, a \ and */, %d, a=b,required and }}.
	Note string `json:"note"`
	// Tagged loses to its tag.
	Tagged string `json:"tagged" jsonschema:"From the tag"`
	Secret string `json:"-"` // unreached
	secret string // unreached
	// The embedded struct's own comment is unreached.
	audit
	Where *geo.Point `json:"where"` // Where is the destination.
	Lines []struct {
		Count int `json:"count"` // how many
	} `json:"lines"`
	Wait time.Duration `json:"wait"`
}

type Item struct {
	SKU string `json:"sku"` // the stock code
}

type (
	Alias   = Item
	Defined Item
)

type Page[T any] struct {
	// Items are one page.
	Items []T `json:"items"`
}

type Tree struct {
	Children []Tree `json:"children"` // the level below
}

// Walk takes a type that holds itself.
func Walk(Tree, geo.Unit) {}

type Event struct {
	Done int `json:"done"` // steps so far
}

type Store struct{}

// Pointer has a pointer receiver.
func (*Store) Pointer(context.Context, None) (Order, error) { return Order{}, nil }

// Value has a value receiver.
func (Store) Value(context.Context, Alias) (Defined, error) { return Defined{}, nil }

// Promoted is a method of an embedded field.
func (*Store) Promoted(context.Context, None) (Page[Item], error) { return Page[Item]{}, nil }

// Unused is unreached.
func (*Store) Unused(context.Context, None) (geo.Line, error) { return geo.Line{}, nil }

// Watch returns events.
func (*Store) Watch(context.Context, None) (iter.Seq2[Event, error], error) { return nil, nil }

// Count returns a number.
func (*Store) Count(context.Context, Item) int { return 0 }

func (*Store) Read(context.Context, None) (None, error)  { return None{}, nil }
func (*Store) Write(context.Context, None) (None, error) { return None{}, nil }

type Reader interface {
	// Read is a method of an embedded interface.
	Read(context.Context, None) (None, error)
}

type Querier interface {
	Reader
	// Write is a method of an interface.
	Write(context.Context, None) (None, error)
}

type Outer struct {
	*Store
}

type Holder struct {
	Querier
}

type Table[T any] struct{}

// First is a method of a generic type.
func (*Table[T]) First(context.Context, None) (row T, err error) { return row, nil }

type Getter[T any] interface {
	// First is a method of a generic interface.
	First(context.Context, None) (T, error)
}

// Echo is a generic function.
func Echo[T any](_ context.Context, in T) (T, error) { return in, nil }

// Zero is a generic function in a generic function.
func Zero[T any](context.Context, None) (zero T, err error) { return zero, nil }
