package args

// This file runs the full validator, and words its faults as the pass words its own.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/schemacheck"
)

// openFullCheck returns the schema that the value at hand must be held to once it
// is written, or nil. The check of an array or object covers those inside it,
// which would otherwise be read again for each level above them.
func (w *walker) openFullCheck(n *node, scalar []byte) *jsonschema.Schema {
	full := n.fullCheck(string(scalar) == null)
	isCovered := w.fullChecks > 0 && scalar == nil
	if full == nil || isCovered {
		return nil
	}
	w.fullChecks++
	return full
}

// closeFullCheck checks what was written from start on, so the validator sees the
// value coerced, and with its defaults. It leaves out one that the pass has refused.
func (w *walker) closeFullCheck(full *jsonschema.Schema, start, issuesBefore int) {
	w.fullChecks--
	if len(w.issues) > issuesBefore || w.stopped() || w.lacksDefaults() {
		return
	}
	w.cancelled = validate(w.ctx, full, w.out[start:], w.path, &w.issues)
	w.halted = w.cancelled != nil
}

// validate runs the full validator on data, which stands at path. The error is that of ctx.
func validate(ctx context.Context, s *jsonschema.Schema, data []byte, path issue.Path, issues *issue.List) error {
	faults, err := schemacheck.Check(ctx, s, data)
	if errors.Is(err, schemacheck.ErrNotJSON) {
		issues.Add(path, notJSON)
		return nil
	}
	var worded []string
	for _, fault := range faults {
		found := issueOf(fault, 0)
		// Two parts of a schema may ask for the same thing.
		if text := found.String(); !slices.Contains(worded, text) {
			worded = append(worded, text)
			issues.Add(slices.Concat(path, found.Path), found.Advice)
		}
	}
	return err
}

// issueOf words a fault that lies inside the advice of so many unions.
func issueOf(fault schemacheck.Fault, unions int) issue.Issue {
	if fault.Keyword == schemacheck.NoBranch {
		return unionIssue(fault, unions)
	}
	return issue.Issue{Path: fault.Path(), Advice: keywordAdvice(fault)}
}

// unionIssue gives the first fault under each alternative.
func unionIssue(fault schemacheck.Fault, unions int) issue.Issue {
	const (
		longestReason = 160
		mostUnions    = 2 // the reasons of one further in would be clipped away
	)
	union := issue.Issue{Path: fault.Path(), Advice: "fits none of the alternatives"}
	if unions == mostUnions {
		return union
	}

	var reasons []string
	var last issue.Issue
	for _, alternative := range fault.Alternatives {
		last = issueOf(alternative, unions+1)
		reason := last.Advice
		if inside := last.Path[len(union.Path):]; len(inside) > 0 {
			reason = inside.String() + " " + reason
		}
		reasons = appendNew(reasons, "("+issue.Clip(reason, longestReason)+")")
	}
	if len(reasons) == 1 {
		return last // they all ask for the same
	}
	union.Advice += ": " + issue.Choices(reasons)
	return union
}

func keywordAdvice(fault schemacheck.Fault) string {
	s := fault.Schema
	got := excerpt(fault.Literal())
	switch fault.Keyword {
	case schemacheck.False:
		return notAllowed
	case schemacheck.Type:
		return mustBe(typeNames(typesNamed(s.Types.ToStrings())), got)
	case schemacheck.Enum:
		return mustBe(oneOf(literals(fault.Members)), got)
	case schemacheck.Const:
		return mustBe(string(encode(*s.Const)), got)
	case schemacheck.Not:
		return `must not fit what its schema has under "not", got ` + got
	case schemacheck.SeveralBranches:
		return "fits more than one of the alternatives in its schema; send the keys of just one"

	case schemacheck.Minimum:
		return boundAdvice(atLeast.phrase, s.Minimum, got)
	case schemacheck.Maximum:
		return boundAdvice(atMost.phrase, s.Maximum, got)
	case schemacheck.ExclusiveMinimum:
		return boundAdvice(moreThan.phrase, s.ExclusiveMinimum, got)
	case schemacheck.ExclusiveMaximum:
		return boundAdvice(lessThan.phrase, s.ExclusiveMaximum, got)
	case schemacheck.MultipleOf:
		return boundAdvice("a multiple of", s.MultipleOf, got)

	case schemacheck.MinLength, schemacheck.MaxLength:
		return countAdvice(fault.Count, countLimits{s.MinLength, s.MaxLength}, "character")
	case schemacheck.Pattern:
		return patternAdvice(s.Pattern.String(), fault.Text())
	case schemacheck.Format:
		return mustBe("in the format "+s.Format.Name, got)

	case schemacheck.MinItems, schemacheck.MaxItems:
		return countAdvice(fault.Count, countLimits{s.MinItems, s.MaxItems}, "item")
	case schemacheck.UniqueItems:
		return fmt.Sprintf("must not have the same value twice, but items %d and %d are equal",
			fault.Equal[0], fault.Equal[1])
	case schemacheck.AdditionalItems:
		return "has " + issue.Count(fault.Count, "item") + " too many"

	case schemacheck.MinProperties, schemacheck.MaxProperties:
		return countAdvice(fault.Count, countLimits{s.MinProperties, s.MaxProperties}, "key")
	case schemacheck.Required:
		return "is required"
	case schemacheck.DependentRequired:
		return "is required when " + fault.Given + " is given"
	case schemacheck.AdditionalProperties:
		return unknownKeyInOpenObject
	case schemacheck.PropertyNames:
		return "is not an allowed key"
	}
	return fmt.Sprintf("does not satisfy the keyword %q in its schema", fault.Keyword)
}

// literals returns each distinct member as JSON.
func literals(members []any) []string {
	var texts []string
	seen := map[string]bool{}
	for _, member := range members {
		if text := string(encode(member)); !seen[text] {
			seen[text] = true
			texts = append(texts, text)
		}
	}
	return texts
}

func appendNew(texts []string, text string) []string {
	if slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // it was parsed from JSON
	return data
}
