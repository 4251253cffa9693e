package page

import "github.com/mcproc/mcproc"

var router mcproc.Router
