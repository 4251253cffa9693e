package args

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// concealWriteOnly takes what the caller sent out of the advice on write-only
// fields, and on a string that may be the JSON of an object with such a field. The
// value is often a password, and errors end up in logs. All advice says what it
// wants first, and then what it got.
func (d *Decoder) concealWriteOnly(err *error) {
	issues, _ := errors.AsType[issue.List](*err)
	for i := range issues {
		wanted, got, _ := strings.Cut(issues[i].Advice, ", got ")
		description, quotation, _ := strings.Cut(got, `"`)
		switch {
		case d.entersWriteOnly(d.opts.Shape, issues[i].Path):
			issues[i].Advice = wanted
		case !strings.Contains(quotation, "{") || !d.opts.Shape.TakesWriteOnly():
		case description == "":
			issues[i].Advice = wanted + ", got a string"
		default:
			issues[i].Advice = wanted + ", got " + strings.TrimRight(description, ": ")
		}
	}
}

func (d *Decoder) entersWriteOnly(s *shape.Shape, path issue.Path) bool {
	if s == nil || len(path) == 0 {
		return false
	}
	s = s.Wire()
	if s.Kind == shape.Opaque { // advice follows its guide into it
		entersForm := func(f form) bool { return d.entersWriteOnly(f.Shape, path) }
		return slices.ContainsFunc(d.judgeOf(s).forms(), entersForm) || d.entersWriteOnly(likelyShape(s), path)
	}
	key := path[0].Key
	if f := s.Field(key); f != nil && s.AccessOf(s.Type, f).WriteOnly {
		return true
	}
	return d.entersWriteOnly(s.Part(key), path[1:])
}
