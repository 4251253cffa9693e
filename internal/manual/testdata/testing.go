package page

import (
	"testing"

	"github.com/mcproc/mcproc"
)

var (
	t         *testing.T
	registrar *mcproc.Registrar
)

type Planet struct{ Name string }
