// Package schemacheck holds JSON to a compiled schema, at a cost in proportion
// to the JSON.
//
// santhosh-tekuri/jsonschema compiles the schema. Its own validator walks a value
// again for each branch of a union, and builds a tree of errors on the way, so a
// recursive union doubles its cost with each level. This one remembers verdicts,
// and looks for faults only once it knows that there are some.
package schemacheck

import (
	"context"
	"errors"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/issue"
)

// ErrNotJSON means that the data could not be parsed.
var ErrNotJSON = errors.New("not valid JSON")

const (
	// worthRemembering is the effort above which a verdict is kept. A cheaper one
	// is worked out again, so that a long list of small items fills no table.
	worthRemembering = 64

	// bytesPerEffort is how much text counts as one unit of effort.
	bytesPerEffort = 64

	// visitsPerPoll is how often the context is asked whether it has ended.
	visitsPerPoll = 1024
)

// Check returns at most [issue.Max] faults, and none if data fits s. The error
// is [ErrNotJSON], or that of ctx.
func Check(ctx context.Context, s *jsonschema.Schema, data []byte) ([]Fault, error) {
	doc, err := parse(data)
	if err != nil {
		return nil, ErrNotJSON
	}
	c := &checker{document: doc, ctx: ctx}
	root := place{value: rootValue}
	var faults []Fault
	if !c.fits(s, root) {
		faults = c.faultsOf(s, root, issue.Max)
	}
	if c.err != nil {
		return nil, c.err
	}
	return faults, nil
}

// checker is the state of one call of [Check].
type checker struct {
	document
	ctx context.Context
	err error // of ctx; once it is set, no verdict means anything

	verdicts    map[question]bool
	firstFaults map[question]Fault
	scopes      map[scope]*scope

	open   []*jsonschema.Schema // the schemas being visited, outermost first
	loops  int                  // how often a schema has led back to itself on the value at hand
	effort int                  // what it would take to repeat the work so far
	visits int
}

// place is a value, and how the check came to it.
type place struct {
	value valueID
	scope *scope
	base  int // where the schemas that are open on this value start in checker.open
}

// question is all that a verdict depends on.
type question struct {
	schema    *jsonschema.Schema
	value     valueID
	scope     *scope
	outermost bool // no other schema is open on the value
}

func (c *checker) question(s *jsonschema.Schema, at place) question {
	return question{schema: s, value: at.value, scope: at.scope, outermost: at.base == len(c.open)}
}

// fits reports whether the value fits s.
func (c *checker) fits(s *jsonschema.Schema, at place) bool {
	if c.cancelled() {
		return false
	}
	if c.leadsBack(s, at) {
		c.loops++
		return false
	}
	q := c.question(s, at)
	value := &c.values[at.value]
	c.effort++
	if value.hasVerdicts {
		if verdict, known := c.verdicts[q]; known {
			return verdict
		}
	}

	effortBefore := c.effort
	loopsBefore := c.loops
	c.effort += value.count + len(value.text)/bytesPerEffort
	verdict := c.visit(s, at, nil)

	// A verdict that met a loop holds only under the schemas that are open now.
	if q.outermost {
		c.loops = loopsBefore
	}
	if c.effort-effortBefore > worthRemembering && c.loops == loopsBefore {
		if c.verdicts == nil {
			c.verdicts = map[question]bool{}
		}
		c.verdicts[q] = verdict
		value.hasVerdicts = true
		c.effort = effortBefore // to repeat it takes one look-up
	}
	return verdict
}

// leadsBack reports whether s is already open on the value. The specification
// leaves such a loop undefined; here, the inner schema does not fit.
func (c *checker) leadsBack(s *jsonschema.Schema, at place) bool {
	return slices.Contains(c.open[at.base:], s)
}

func (c *checker) cancelled() bool {
	c.visits++
	if c.visits%visitsPerPoll == 0 {
		c.err = c.ctx.Err()
	}
	return c.err != nil
}

// faultsOf returns at least one fault of a value that does not fit s.
func (c *checker) faultsOf(s *jsonschema.Schema, at place, limit int) []Fault {
	found := &report{limit: limit}
	c.explain(s, at, found)
	if len(found.faults) == 0 {
		// Where references loop, a fault can depend on the way to it. The verdict stands.
		found.add(c.placed(Fault{Keyword: False}, at.value))
	}
	return found.faults
}

// explain adds to found the faults of a value that does not fit s.
func (c *checker) explain(s *jsonschema.Schema, at place, found *report) {
	if c.leadsBack(s, at) {
		found.add(c.placed(Fault{Keyword: False}, at.value))
		return
	}
	if c.err == nil && found.isFirstVisit(c.question(s, at)) {
		c.visit(s, at, found)
	}
}
