package page

import "context"

var planets interface {
	Get(context.Context, Ref) (Planet, error)
}

type Planet struct{}
