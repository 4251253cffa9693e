package args

// This file plans the guides that repair.go coerces by.

import (
	"sync"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/probe"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schema"
	"github.com/mcproc/mcproc/internal/shape"
)

// judge is a type that decodes itself, where the schema says nothing of its form.
type judge struct {
	shape *shape.Shape
	forms func() []form // planned when a value is first refused
}

// form is one of the ways to write a judge's values.
type form struct {
	schema.Guide
	node *node
}

// judgeOf returns the judge for an Opaque shape.
func (d *Decoder) judgeOf(s *shape.Shape) *judge {
	j, _ := d.judges.LoadOrStore(s, &judge{shape: s, forms: sync.OnceValue(func() []form {
		forms, _ := safe.Get(func() []form { return d.planForms(s) }) // a hook that panics leaves no guide
		return forms
	})})
	return j.(*judge)
}

func (d *Decoder) planForms(s *shape.Shape) []form {
	var forms []form
	for _, guide := range schema.GuidesOf(s, d.opts.Rules) {
		compiled, err := compile(guide.JSON)
		if err != nil {
			continue
		}
		p := planner{Decoder: d, nodes: map[nodeKey]*node{}, inGuide: true}
		n := p.node(compiled, guide.Shape, "")
		p.finishGuide()
		if guide.Format == "date-time" {
			n.kind = shape.Time
		}
		forms = append(forms, form{guide, n})
	}
	return forms
}

// finishGuide is finish for the nodes of a guide. It fills in no default, and
// drops no null, which may mean something to the method.
func (p *planner) finishGuide() {
	for _, at := range p.slots {
		takesNoString := !at.node.resolved().types.admits(typeString)
		at.fallback = nil
		at.blanks = blanks{empty: takesNoString, quotedNull: takesNoString}
	}
}

// guideAdvice completes "must be" by what probing learnt of a type, or returns "".
func guideAdvice(failure codec.Failure) string {
	if failure.Shape.Kind != shape.Opaque {
		return ""
	}
	return probe.Of(failure.Shape.Type).Advice(failure.Literal)
}
