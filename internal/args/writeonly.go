package args

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/shape"
)

// concealWriteOnly takes what the caller sent out of the advice on write-only
// fields. Such a value is often a password, and errors end up in logs. All advice
// says what it wants first, and then what it got.
func (d *Decoder) concealWriteOnly(err *error) {
	issues, _ := errors.AsType[issue.List](*err)
	for i := range issues {
		if d.entersWriteOnly(d.opts.Shape, issues[i].Path) {
			issues[i].Advice, _, _ = strings.Cut(issues[i].Advice, ", got ")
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
