package args

import (
	"errors"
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
		if entersWriteOnly(d.opts.Shape, issues[i].Path) {
			issues[i].Advice, _, _ = strings.Cut(issues[i].Advice, ", got ")
		}
	}
}

func entersWriteOnly(s *shape.Shape, path issue.Path) bool {
	for _, step := range path {
		if s == nil {
			return false
		}
		s = s.Wire()
		if f := s.Field(step.Key); f != nil && s.AccessOf(s.Type, f).WriteOnly {
			return true
		}
		s = s.Part(step.Key)
	}
	return false
}
