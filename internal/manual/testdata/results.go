package page

import (
	"context"
	"iter"
)

type Ref struct{ ID int }

type Planet struct{ Name string }

type Import struct{ Planets []Planet }

var store interface {
	Planet(ctx context.Context, id int) (Planet, error)
	Save(ctx context.Context, planet Planet) error
}

var planetNames func(context.Context, struct{}) (iter.Seq2[string, error], error)
