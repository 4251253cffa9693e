package page

import "context"

type Ref struct{ ID int }

type Planet struct{ Name string }

type Moon struct{ Planet, Name string }

var (
	summarize func(context.Context, struct{}) (string, error)
	getPlanet func(context.Context, Ref) (Planet, error)
	getMoon   func(context.Context, Moon) (Moon, error)
	moonNames func(ctx context.Context, planet, prefix string) ([]string, error)
)
