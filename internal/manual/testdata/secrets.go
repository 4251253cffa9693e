package page

import (
	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/manual/testdata/secrets/store"
)

var (
	procedures mcproc.Router
	_          store.User
)
