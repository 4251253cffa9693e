package page

import "github.com/mcproc/mcproc"

type Planet struct{ Name string }

var router mcproc.Router
