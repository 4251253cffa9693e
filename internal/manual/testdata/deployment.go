package page

import (
	"net/http"

	"github.com/mcproc/mcproc"
)

var router mcproc.Router

func authenticate(next http.Handler) http.Handler { return next }
