package page

import "context"

type (
	Request struct{}
	Report  struct{}
)

type Reports struct {
	cached func(Request) (Report, bool)
	build  func(context.Context, Request) (Report, error)
}

var reports *Reports
