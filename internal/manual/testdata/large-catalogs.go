package page

import (
	"context"

	"github.com/mcproc/mcproc"
)

var router mcproc.Router

type ArticlePage struct{}

var articles interface {
	List(context.Context, struct{}) (ArticlePage, error)
}
