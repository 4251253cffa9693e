package mcproc

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/mcproc/mcproc/internal/args"
	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schema"
	"github.com/mcproc/mcproc/internal/shape"
	"github.com/mcproc/mcproc/internal/uribind"
	"github.com/mcproc/mcproc/internal/warning"
)

// reflection is all that is worked out from an endpoint's types, once.
type reflection struct {
	input   json.RawMessage
	decoder *args.Decoder

	output      json.RawMessage
	holdsFiles  bool        // the output's type has a File inside
	outputFits  args.Fits   // nil unless outputs are checked
	outputRules *rules.Plan // likewise

	declared []ErrorSpec
	warnings []warning.Warning // Load logs one record for each kind
	mistakes []error
}

func (e *Endpoint) reflect() *reflection {
	r := &reflection{}
	r.fail("ConfirmWith", e.confirm.check(e.procedure.in))
	r.fail("reflecting its types:", safe.Do(func() error {
		e.reflectArguments(r, e.inputShape(), e.schema.Input, e.validation)
		r.fail("Fields", e.opaqueMistakes()...)
		e.reflectOutput(r)
		e.reflectErrors(r)
		return nil
	}))
	return r
}

func (e *Endpoint) inputShape() *shape.Shape {
	return e.wire.codec.Input.Of(e.procedure.in).WithRoute(e.routeKeys())
}

func (e *Endpoint) signature() shape.Signature {
	decoder := e.reflected().decoder // nil if the input is at fault
	return shape.Signature{
		Input:       e.inputShape(),
		Output:      e.wire.codec.Output.Of(e.sentType()),
		TakesObject: decoder != nil && decoder.TakesObject(),
	}
}

func (r *reflection) fail(subject string, errs ...error) {
	for _, err := range errs {
		if err != nil {
			r.mistakes = append(r.mistakes, fmt.Errorf("%s %w", subject, err))
		}
	}
}

// vet records the mistakes and the warnings of a shape.
func (r *reflection) vet(subject string, s *shape.Shape) {
	r.fail(subject, s.Errors()...)
	r.warn(subject, s.Warnings())
}

func (r *reflection) warn(subject string, warnings []warning.Warning) {
	for _, w := range warnings {
		w.Text = subject + " " + w.Text
		r.warnings = append(r.warnings, w)
	}
}

// vetRules records the mistakes and the warnings of the validate tags of a shape's type.
func (r *reflection) vetRules(subject string, checker *rules.Checker, s *shape.Shape) {
	errs, warnings := checker.Vet(s.Type)
	r.fail(subject, errs...)
	r.warn(subject, warnings)
}

// pathVariable matches {id} and {rest...} in a Meta.Path.
var pathVariable = regexp.MustCompile(`\{([^{}]+?)(?:\.\.\.)?\}`)

// routeKeys returns the keys of the input that e's path or URI template names.
func (e *Endpoint) routeKeys() []string {
	var keys []string
	for _, match := range pathVariable.FindAllStringSubmatch(e.meta.Path, -1) {
		keys = append(keys, match[1])
	}
	if e.resource.URITemplate == "" {
		return keys
	}
	template, err := uribind.Parse(e.resource.URITemplate)
	if err != nil {
		return keys // it is reported where the resource is made
	}
	return append(keys, template.Variables...)
}

func (e *Endpoint) reflectArguments(r *reflection, s *shape.Shape, handWritten json.RawMessage, v Validation) {
	earlierMistakes := len(r.mistakes)
	r.vet("input", s)
	checker := rules.CheckerFor(s, v.Validator)
	checker.OptionalByDefault = s.Dialects().OptionalByDefault()
	if v.OptionalByDefault != nil {
		checker.OptionalByDefault = *v.OptionalByDefault
	}
	r.warn("input", s.DialectWarnings(checker.TagNames()))
	r.vetRules("input", checker, s)

	var enforced json.RawMessage
	if handWritten != nil {
		document, err := schema.HandWritten(handWritten, s)
		r.input = document
		enforced = document
		r.fail("input", err)
	} else {
		build := schema.Input
		if isSet(v.Strict) {
			build = schema.StrictInput
		}
		built := build(s, checker, isSet(v.IgnoreUnknown))
		r.input = built.JSON
		enforced = built.Enforced
		r.warnings = append(r.warnings, built.Warnings...)
		r.warnings = append(r.warnings, futileOptionals(s, checker)...)
		r.fail("input", built.Errors...)
	}
	if len(r.mistakes) > earlierMistakes {
		return
	}

	decoder, errs := args.NewDecoder(enforced, args.Options{
		Shape:       s,
		Codec:       e.wire.codec,
		Rules:       checker,
		Explain:     publicMessage,
		Strict:      isSet(v.Strict),
		DropUnknown: isSet(v.IgnoreUnknown),
		HandWritten: handWritten != nil,
	})
	r.decoder = decoder
	r.fail("input", errs...)
	if handWritten != nil {
		// The decoder has the whole schema, to refuse a hidden key that this offers.
		r.input = schema.Prune(r.input, s)
	}
}

func (e *Endpoint) reflectOutput(r *reflection) {
	s := &shape.Shape{Kind: shape.Any, Type: e.sentType()}
	if e.output == OutputValue {
		s = e.wire.codec.Output.Of(e.sentType())
		r.vet("output", s)
		r.warn("output", s.DialectWarnings(nil))
		r.holdsFiles = s.Holds(shape.File)
	}
	if err := e.describeOutput(r, s); err != nil {
		r.fail("output", err)
	} else {
		e.prepareSchemaCheck(r)
	}
	if isSet(e.validation.Output) && e.output == OutputValue {
		checker := rules.CheckerFor(s, e.validation.Validator)
		r.vetRules("output", checker, s)
		r.outputRules = checker.Plan(s)
	}
}

// describeOutput sets the output's schema, if it has one. The error is a fault of
// a hand-written one.
func (e *Endpoint) describeOutput(r *reflection, s *shape.Shape) (err error) {
	handWritten := e.schema.Output != nil
	isJSON := e.output != OutputNone && e.output != OutputFile
	switch {
	case handWritten && !isJSON:
		return fmt.Errorf("type %v is not JSON; remove Schema.Output", e.sentType())
	case handWritten:
		r.output, err = schema.HandWritten(e.schema.Output, s)
		r.output = schema.Prune(r.output, s)
	case e.output == OutputValue:
		built := schema.Output(s)
		r.output = built.JSON
		r.fail("output", built.Errors...)
	}
	return err
}

// prepareSchemaCheck holds outputs to their schema if Validation.Output says so,
// and by default if the schema is hand-written.
func (e *Endpoint) prepareSchemaCheck(r *reflection) {
	handWritten := e.schema.Output != nil
	if r.output == nil || (!handWritten && !isSet(e.validation.Output)) {
		return
	}
	// A hand-written schema must compile, even if it is not enforced.
	fits, err := args.NewFits(r.output)
	r.fail("output", err)
	turnedOff := e.validation.Output != nil && !*e.validation.Output
	if !turnedOff {
		r.outputFits = fits
		e.wire.checked = e.sentType()
	}
}

func (e *Endpoint) reflectErrors(r *reflection) {
	for _, spec := range e.declared {
		if spec.DataType != nil {
			subject := fmt.Sprintf("error %s: data", spec.Code)
			s := e.wire.codec.Output.Of(spec.DataType)
			r.vet(subject, s)
			built := schema.Output(s)
			r.fail(subject, built.Errors...)
			spec.DataSchema = built.JSON
		}
		r.declared = append(r.declared, spec)
	}
}
