// Package distinct makes routers in which no two procedures have one input type. It uses
// only what the first release has.
package distinct

import (
	"context"
	"fmt"

	"github.com/mcproc/mcproc"
)

// marked is a struct type of its own for each three markers.
type marked[A, B, C any] struct {
	Text   string   `json:"text" validate:"required,max=200"`
	Limit  int      `json:"limit" validate:"min=1,max=100"`
	Offset int      `json:"offset,omitempty" validate:"min=0"`
	Order  string   `json:"order" validate:"oneof=asc desc"`
	Tags   []string `json:"tags,omitempty" validate:"max=10"`
	Exact  bool     `json:"exact,omitempty"`
	Rows   []row    `json:"rows"`
}

type row struct {
	ID     int     `json:"id"`
	Name   string  `json:"name" validate:"required"`
	Score  float64 `json:"score" validate:"min=0"`
	Active bool    `json:"active"`
}

type (
	m0 struct{}
	m1 struct{}
	m2 struct{}
	m3 struct{}
	m4 struct{}
	m5 struct{}
	m6 struct{}
	m7 struct{}
	m8 struct{}
	m9 struct{}
)

// Router returns a router of up to 1,000 procedures.
//
// Types that reflect makes at run time cannot be type arguments. So each of the
// three digits of a procedure's number picks a marker, and the compiler makes
// all the types.
func Router(n int) mcproc.Router {
	byFirstDigit := [...]func(int) mcproc.Node{
		second[m0], second[m1], second[m2], second[m3], second[m4],
		second[m5], second[m6], second[m7], second[m8], second[m9],
	}
	router := mcproc.Router{}
	for i := range n {
		router[fmt.Sprint("echo_", i)] = byFirstDigit[i%10](i / 10)
	}
	return router
}

func second[A any](i int) mcproc.Node {
	bySecondDigit := [...]func(int) mcproc.Node{
		third[A, m0], third[A, m1], third[A, m2], third[A, m3], third[A, m4],
		third[A, m5], third[A, m6], third[A, m7], third[A, m8], third[A, m9],
	}
	return bySecondDigit[i%10](i / 10)
}

func third[A, B any](i int) mcproc.Node {
	byThirdDigit := [...]func() mcproc.Node{
		echo[A, B, m0], echo[A, B, m1], echo[A, B, m2], echo[A, B, m3], echo[A, B, m4],
		echo[A, B, m5], echo[A, B, m6], echo[A, B, m7], echo[A, B, m8], echo[A, B, m9],
	}
	return byThirdDigit[i]()
}

func echo[A, B, C any]() mcproc.Node {
	return mcproc.NewProcedure(func(_ context.Context, in marked[A, B, C]) (marked[A, B, C], error) {
		return in, nil
	}, mcproc.Meta{Description: "Returns its input"})
}
