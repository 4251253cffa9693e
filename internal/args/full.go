package args

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/mcproc/mcproc/internal/issue"
)

// validate runs the full JSON Schema validator on data, which stands at path.
func validate(s *jsonschema.Schema, data []byte, path issue.Path, issues *issue.List) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err == nil {
		err = s.Validate(value)
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		report(failure, value, path, issues)
	} else if err != nil {
		issues.Add(path, notJSON)
	}
}

// report turns the validator's tree of failures into issues. root is the value
// that was validated, and base is where it stands in the input.
func report(failure *jsonschema.ValidationError, root any, base issue.Path, issues *issue.List) {
	path, value := resolve(root, base, failure.InstanceLocation)
	switch k := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		// These only gather other failures.
		if len(failure.Causes) == 0 {
			issues.Add(path, "does not fit its schema")
		}
		reportEach(failure.Causes, root, base, issues)
	case *kind.Required:
		addForKeys(issues, path, k.Missing, "is required")
	case *kind.DependentRequired:
		addForKeys(issues, path, k.Missing, requiredWith(k.Prop))
	case *kind.Dependency: // dependentRequired, in drafts before 2019-09
		addForKeys(issues, path, k.Missing, requiredWith(k.Prop))
	case *kind.AdditionalProperties:
		addForKeys(issues, path, k.Properties, unknownKeyInOpenObject)
	case *kind.PropertyNames:
		addForKeys(issues, path, []string{k.Property}, "is not an allowed key")
	case *kind.AnyOf:
		issues.Add(path, unionAdvice(failure, root))
	case *kind.OneOf:
		if k.Subschemas != nil { // the branches that fit
			issues.Add(path, "fits more than one of the alternatives in its schema; send the keys of just one")
		} else {
			issues.Add(path, unionAdvice(failure, root))
		}
	default:
		issues.Add(path, keywordAdvice(failure.ErrorKind, value))
	}
}

func reportEach(failures []*jsonschema.ValidationError, root any, base issue.Path, issues *issue.List) {
	// The validator visits keys in random order; the same twenty must win.
	slices.SortStableFunc(failures, func(a, b *jsonschema.ValidationError) int {
		return slices.Compare(a.InstanceLocation, b.InstanceLocation)
	})
	for _, failure := range failures {
		if issues.Full() {
			return
		}
		report(failure, root, base, issues)
	}
}

func requiredWith(key string) string { return "is required when " + key + " is given" }

func addForKeys(issues *issue.List, path issue.Path, keys []string, advice string) {
	for _, key := range slices.Sorted(slices.Values(keys)) {
		issues.Add(path.With(issue.Key(key)), advice)
	}
}

// resolve returns the path and the value at location. The validator writes
// indexes and keys alike as strings, so only the value can tell them apart.
func resolve(value any, path issue.Path, location []string) (issue.Path, any) {
	for _, token := range location {
		if list, ok := value.([]any); ok {
			i, _ := strconv.Atoi(token) // the validator wrote it
			path = path.With(issue.Index(i))
			value = list[i]
		} else {
			object, _ := value.(map[string]any)
			path = path.With(issue.Key(token))
			value = object[token]
		}
	}
	return path, value
}

// unionAdvice gives the first fault under each alternative.
func unionAdvice(failure *jsonschema.ValidationError, root any) string {
	const longestReason = 160
	var reasons []string
	for _, cause := range failure.Causes {
		var faults issue.List
		report(cause, root, nil, &faults)
		if faults.Err() == nil { // which also sorts them
			continue
		}
		first := faults[0]
		reason := first.Advice
		if unionDepth := len(failure.InstanceLocation); len(first.Path) > unionDepth {
			reason = first.Path[unionDepth:].String() + " " + reason
		}
		reasons = append(reasons, "("+issue.Clip(reason, longestReason)+")")
	}
	return "fits none of the alternatives: " + issue.Choices(reasons)
}

// keywordAdvice words the failure of one keyword as the pass words its own.
func keywordAdvice(failure jsonschema.ErrorKind, value any) string {
	got := excerpt(encode(value))
	switch k := failure.(type) {
	case *kind.Type:
		return mustBe(typeNames(typesNamed(k.Want)), got)
	case *kind.Enum:
		members := make([]string, len(k.Want))
		for i, member := range k.Want {
			members[i] = string(encode(member))
		}
		return mustBe(oneOf(members), got)
	case *kind.Const:
		return mustBe(string(encode(k.Want)), got)
	case *kind.Minimum:
		return boundAdvice(atLeast.phrase, k.Want, got)
	case *kind.Maximum:
		return boundAdvice(atMost.phrase, k.Want, got)
	case *kind.ExclusiveMinimum:
		return boundAdvice(moreThan.phrase, k.Want, got)
	case *kind.ExclusiveMaximum:
		return boundAdvice(lessThan.phrase, k.Want, got)
	case *kind.MultipleOf:
		return boundAdvice("a multiple of", k.Want, got)
	case *kind.MinLength:
		return countAdvice(k.Got, countLimits{min: &k.Want}, "character")
	case *kind.MaxLength:
		return countAdvice(k.Got, countLimits{max: &k.Want}, "character")
	case *kind.MinItems:
		return countAdvice(k.Got, countLimits{min: &k.Want}, "item")
	case *kind.MaxItems:
		return countAdvice(k.Got, countLimits{max: &k.Want}, "item")
	case *kind.MinProperties:
		return countAdvice(k.Got, countLimits{min: &k.Want}, "key")
	case *kind.MaxProperties:
		return countAdvice(k.Got, countLimits{max: &k.Want}, "key")
	case *kind.Pattern:
		return patternAdvice(k.Want, k.Got)
	case *kind.Format:
		return mustBe("in the format "+k.Want, got)
	case *kind.UniqueItems:
		return fmt.Sprintf("must not have the same value twice, but items %d and %d are equal",
			k.Duplicates[0], k.Duplicates[1])
	case *kind.AdditionalItems:
		return "has " + issue.Count(k.Count, "item") + " too many"
	case *kind.FalseSchema:
		return notAllowed
	case *kind.Not:
		return `must not fit what its schema has under "not", got ` + got
	}
	return fmt.Sprintf("does not satisfy the keyword %q in its schema", strings.Join(failure.KeywordPath(), "."))
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // it was parsed from JSON
	return data
}
