package page

import "github.com/mcproc/mcproc"

var (
	procedures mcproc.Router
	record     func(user string, path []string, err error)
)
