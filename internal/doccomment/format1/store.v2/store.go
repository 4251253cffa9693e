// Package store has a dot in its path, which the linker escapes.
package store

import "context"

// Status is a string with constants.
type Status string

// Rank is an integer with constants.
type Rank int

// Rate is a float with constants.
type Rate float64

// The constants.
const (
	Open Status = "open"
	Paid Status = "paid"
	Low  Rank   = -1
	High Rank   = 7
	Half Rate   = 0.5
)

// Order has a field of each kind.
type Order struct {
	Status Status `json:"status"`
	Rank   Rank   `json:"rank"`
	Rate   Rate   `json:"rate"`
	Line   struct {
		Count int `json:"count"` // Of an anonymous struct.
		Unit  string
	} `json:"line"`
}

// Table is a generic type.
type Table[T any] struct {
	Row T `json:"row"` // Of a generic struct.
}

// Put is a method.
func (*Table[T]) Put(context.Context, Table[T]) error { return nil }
