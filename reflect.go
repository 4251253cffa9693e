package mcproc

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/mcproc/mcproc/internal/args"
	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/schema"
	"github.com/mcproc/mcproc/internal/shape"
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
	warnings []string
	mistakes []error
}

func (e *Endpoint) reflect() *reflection {
	r := &reflection{}
	r.fail("reflecting its types:", safe.Do(func() error {
		e.reflectInput(r, e.procedure.in, e.schema.Input, e.validation)
		e.reflectOutput(r)
		e.reflectErrors(r)
		return nil
	}))
	return r
}

func (r *reflection) fail(subject string, errs ...error) {
	for _, err := range errs {
		if err != nil {
			r.mistakes = append(r.mistakes, fmt.Errorf("%s %w", subject, err))
		}
	}
}

func (e *Endpoint) shapeOf(t reflect.Type, input bool) (*shape.Shape, []error) {
	opts := shape.Options{Input: input, File: reflect.TypeFor[File](), Wire: map[reflect.Type]reflect.Type{}}
	for _, conversion := range e.conversions {
		opts.Wire[conversion.From] = conversion.Wire
	}
	return shape.Of(t, opts)
}

func (e *Endpoint) reflectInput(r *reflection, t reflect.Type, handWritten json.RawMessage, v Validation) {
	s, errs := e.shapeOf(t, true)
	checker := rules.NewChecker(v.Validator)
	errs = append(errs, checker.Vet(t)...)
	if handWritten != nil {
		var err error
		if r.input, err = schema.HandWritten(handWritten, s); err != nil {
			errs = append(errs, err)
		}
	} else {
		built := schema.Input(s, checker, isSet(v.IgnoreUnknown))
		r.input, r.warnings, errs = built.JSON, built.Warnings, append(errs, built.Errors...)
	}
	if len(errs) == 0 {
		r.decoder, errs = args.NewDecoder(r.input, args.Options{
			Shape: s, Codec: e.wire.codec, Rules: checker, Explain: publicMessage,
			Strict: isSet(v.Strict), DropUnknown: isSet(v.IgnoreUnknown), HandWritten: handWritten != nil,
		})
	}
	r.fail("input", errs...)
}

func (e *Endpoint) reflectOutput(r *reflection) {
	s := &shape.Shape{Kind: shape.Any, Type: e.sentType()}
	var errs []error
	if e.output == OutputValue {
		s, errs = e.shapeOf(e.sentType(), false)
		r.fail("output", errs...)
		r.holdsFiles = s.Holds(shape.File)
		e.wire.direct.Store(codec.NewDirect(s))
	}
	var err error
	switch {
	case e.schema.Output != nil && (e.output == OutputNone || e.output == OutputFile):
		err = fmt.Errorf("type %v is not JSON; remove Schema.Output", e.sentType())
	case e.schema.Output != nil:
		r.output, err = schema.HandWritten(e.schema.Output, s)
	case e.output == OutputValue:
		built := schema.Output(s)
		r.output = built.JSON
		r.fail("output", built.Errors...)
	}
	if err == nil && r.output != nil && (e.schema.Output != nil || isSet(e.validation.Output)) {
		r.outputFits, err = args.NewFits(r.output)
	}
	r.fail("output", err)
	switch asked := e.validation.Output; {
	case asked != nil && !*asked:
		r.outputFits = nil
	case asked != nil && e.output == OutputValue:
		checker := rules.NewChecker(e.validation.Validator)
		r.fail("output", checker.Vet(s.Type)...)
		r.outputRules = checker.Plan(s)
	}
}

func (e *Endpoint) reflectErrors(r *reflection) {
	for _, spec := range e.declared {
		if spec.DataType != nil {
			s, errs := e.shapeOf(spec.DataType, false)
			built := schema.Output(s)
			r.fail(fmt.Sprintf("error %s: data", spec.Code), append(errs, built.Errors...)...)
			spec.DataSchema = built.JSON
		}
		r.declared = append(r.declared, spec)
	}
}
