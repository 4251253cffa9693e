package page

import "context"

type (
	Ref    struct{}
	Planet struct{}
	Page   struct{}
)

var planets interface {
	List(context.Context, struct{}) (Page, error)
	Details(context.Context, Ref) (Planet, error)
}

var mapPage string
