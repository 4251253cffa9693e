package args

// A type with its own UnmarshalJSON is the judge of its values, so the pass leaves
// them as they were sent. If one is then refused, the input is walked again, and
// each value that its method refuses is coerced by the type's guide.

import (
	"bytes"
	"context"
	"errors"
	"math"
	"net/url"
	"slices"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/shape"
)

// hasRefusal reports whether a type's own method is among the causes of an error.
func hasRefusal(err error) bool {
	failures, _ := errors.AsType[codec.Failures](err)
	return slices.ContainsFunc(failures, func(f codec.Failure) bool { return f.Shape.Kind == shape.Opaque })
}

// repair is the state of the second walk.
type repair struct {
	depth      int   // how many guides the walk is inside
	triedBytes int64 // of the values that were put to a method
	room       int64 // the memory that those values may still take
}

// withRepairs walks an input again, in a walker of its own.
func (d *Decoder) withRepairs(ctx context.Context, first *walker, input []byte, params url.Values) *walker {
	w := newWalker(ctx, d, !d.opts.Strict)
	w.defaultsRoom = math.MaxInt64 // the first walk found them to be within the limit
	w.repair = &repair{room: triesPerByte * first.decodedLimit()}
	w.check(input, params)
	return w
}

// Each method that holds another reads that one's value again. These keep all the
// reading in proportion to the input; past them, values stay as they were sent.
const (
	triedBytesAllowed = 1 << 20
	triesPerByte      = 8
)

var errNotTried = errors.New("the value was not put to its method")

// try returns what the method of a judge says to a value.
func (w *walker) try(j *judge, value []byte) error {
	w.repair.triedBytes += int64(len(value))
	if w.repair.triedBytes > triedBytesAllowed+triesPerByte*w.inputBytes {
		return errNotTried
	}
	// A coerced value has not been held to the limits on decoding.
	m := meter{walker: w, room: min(w.repair.room, w.decodedLimit())}
	roomBefore := m.room
	w.within(value, func() { m.value(j.shape, false) })
	w.repair.room -= roomBefore - m.room
	if w.stopped() {
		return errNotTried
	}
	return safe.Do(func() error {
		_, err := w.decodeAlone(j.shape, false, value)
		return err
	})
}

// refuses reports whether the method of a judge is known to refuse a value.
func (w *walker) refuses(j *judge, value []byte) bool {
	err := w.try(j, value)
	return err != nil && !errors.Is(err, errNotTried)
}

// repairNull deals with null, and "null", for an optional key whose method refuses
// it. It returns the value to walk, and whether the key counts as left out.
func (w *walker) repairNull(p *property, scalar []byte) (_ []byte, absent bool) {
	j := p.node.judge
	if w.repair == nil || j == nil {
		return scalar, false
	}
	if string(scalar) == quotedNull && !w.inParams && w.refuses(j, scalar) {
		scalar = nullLiteral
		if p.isPointer {
			return scalar, true
		}
	}
	isNull := string(scalar) == null && !p.isPointer // null for a pointer reaches no method
	return scalar, isNull && w.repair.depth == 0 && w.refuses(j, scalar)
}

// judged walks a value of a type that decodes itself, in the second walk.
func (w *walker) judged(n *node, scalar []byte) {
	value := scalar
	if scalar == nil {
		composite, err := w.dec.ReadValue()
		if !w.ok(err) {
			return
		}
		value = composite
	}
	value = w.acceptable(n.judge, bytes.Clone(value))
	if value == nil {
		return
	}
	// The keywords of a tag hold for a coerced value too.
	w.within(value, func() {
		if scalar, ok := w.next(); ok {
			w.checkValue(n, scalar)
		}
	})
}

// acceptable returns a value as it was sent, or coerced if only then its method
// takes it. It returns nil if it has reported what is wrong.
func (w *walker) acceptable(j *judge, sent []byte) []byte {
	refusal := w.try(j, sent)
	if refusal == nil || errors.Is(refusal, errNotTried) {
		return sent
	}

	var faults issue.List
	forms := formsFor(j.forms(), sent)
	for _, f := range forms {
		var coerced []byte
		coerced, faults = w.coerced(f.node, sent)
		isOther := len(faults) == 0 && !w.halted && !bytes.Equal(coerced, sent)
		if isOther && w.try(j, coerced) == nil {
			return coerced
		}
	}
	if w.halted {
		return nil
	}

	_, isExplained := w.opts.Explain(refusal)
	guideKnowsParts := len(forms) == 1 && forms[0].Shape != nil
	failures, isFailure := errors.AsType[codec.Failures](refusal)
	switch {
	case len(faults) > 0 && guideKnowsParts && !isExplained:
		for _, fault := range faults {
			w.issues.Add(fault.Path, fault.Advice)
		}
		return nil
	case w.repair.depth > 0 && isFailure:
		w.refuse(w.adviceFor(failures[0])) // decoding would blame the outermost value
		return nil
	}
	return sent // decoding refuses it, along with any others
}

// formsFor returns the forms to coerce a value to. One of its own type rules out
// the rest: 1.5 for an integer or a string is a wrong number, and no string.
func formsFor(forms []form, sent []byte) []form {
	if i := slices.IndexFunc(forms, func(f form) bool { return f.SharesTypeWith(sent) }); i >= 0 {
		return forms[i : i+1]
	}
	return forms
}

// coerced walks a value by a guide, and leaves the walk as it found it, unless the
// value is past a limit.
func (w *walker) coerced(guide *node, sent []byte) (value []byte, faults issue.List) {
	start := len(w.out)
	nilsBefore := len(w.nils)
	earlier := w.issues
	w.issues = nil

	w.repair.depth++
	w.within(sent, func() { w.value(guide) })
	w.repair.depth--

	value = bytes.Clone(w.out[start:])
	faults = w.issues
	w.out = w.out[:start]
	w.nils = w.nils[:nilsBefore]
	w.issues = earlier
	if w.halted {
		w.issues = append(w.issues, faults...)
	}
	return value, faults
}
