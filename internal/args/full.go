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
		issues.Add(path, "is not valid JSON")
	}
}

func report(failure *jsonschema.ValidationError, root any, base issue.Path, issues *issue.List) {
	path, value := resolve(root, base, failure.InstanceLocation)
	switch k := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		if len(failure.Causes) == 0 {
			issues.Add(path, "does not fit its schema")
		}
		// The validator visits keys in random order; the same twenty must win.
		slices.SortStableFunc(failure.Causes, func(a, b *jsonschema.ValidationError) int {
			return slices.Compare(a.InstanceLocation, b.InstanceLocation)
		})
		for _, cause := range failure.Causes {
			if !issues.Full() {
				report(cause, root, base, issues)
			}
		}
	case *kind.Required:
		addForKeys(issues, path, k.Missing, "is required")
	case *kind.DependentRequired:
		addForKeys(issues, path, k.Missing, "is required when "+k.Prop+" is given")
	case *kind.Dependency:
		addForKeys(issues, path, k.Missing, "is required when "+k.Prop+" is given")
	case *kind.AdditionalProperties:
		addForKeys(issues, path, k.Properties, "unknown key; leave it out")
	case *kind.PropertyNames:
		addForKeys(issues, path, []string{k.Property}, "is not an allowed key")
	case *kind.AnyOf:
		issues.Add(path, unionAdvice(failure, root))
	case *kind.OneOf:
		if k.Subschemas != nil {
			issues.Add(path, "fits more than one of the alternatives in its schema; send the keys of just one")
		} else {
			issues.Add(path, unionAdvice(failure, root))
		}
	default:
		issues.Add(path, keywordAdvice(failure.ErrorKind, value))
	}
}

func addForKeys(issues *issue.List, path issue.Path, keys []string, advice string) {
	for _, key := range slices.Sorted(slices.Values(keys)) {
		issues.Add(path.With(issue.Key(key)), advice)
	}
}

// resolve tells indexes from keys by following location through the value.
func resolve(value any, path issue.Path, location []string) (issue.Path, any) {
	for _, token := range location {
		if list, ok := value.([]any); ok {
			i, _ := strconv.Atoi(token) // the validator wrote it
			path, value = path.With(issue.Index(i)), list[i]
		} else {
			object, _ := value.(map[string]any)
			path, value = path.With(issue.Key(token)), object[token]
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
		if report(cause, root, nil, &faults); faults.Err() == nil {
			continue
		}
		reason := faults[0].Advice
		if inner := faults[0].Path[min(len(failure.InstanceLocation), len(faults[0].Path)):]; len(inner) > 0 {
			reason = inner.String() + " " + reason
		}
		reasons = append(reasons, "("+issue.Clip(reason, longestReason)+")")
	}
	return "fits none of the alternatives: " + issue.Choices(reasons)
}

func keywordAdvice(failure jsonschema.ErrorKind, value any) string {
	got := excerpt(encode(value))
	switch k := failure.(type) {
	case *kind.Type:
		var types typeSet
		for _, name := range k.Want {
			types |= typesByName[name]
		}
		return "must be " + typeNames(types) + ", got " + got
	case *kind.Enum:
		members := make([]string, len(k.Want))
		for i, member := range k.Want {
			members[i] = string(encode(member))
		}
		return "must be " + oneOf(members) + ", got " + got
	case *kind.Const:
		return "must be " + string(encode(k.Want)) + ", got " + got
	case *kind.Minimum:
		return boundAdvice("at least", k.Want, got)
	case *kind.Maximum:
		return boundAdvice("at most", k.Want, got)
	case *kind.ExclusiveMinimum:
		return boundAdvice("more than", k.Want, got)
	case *kind.ExclusiveMaximum:
		return boundAdvice("less than", k.Want, got)
	case *kind.MultipleOf:
		return boundAdvice("a multiple of", k.Want, got)
	case *kind.MinLength:
		return countAdvice(k.Got, &k.Want, nil, "character")
	case *kind.MaxLength:
		return countAdvice(k.Got, nil, &k.Want, "character")
	case *kind.MinItems:
		return countAdvice(k.Got, &k.Want, nil, "item")
	case *kind.MaxItems:
		return countAdvice(k.Got, nil, &k.Want, "item")
	case *kind.MinProperties:
		return countAdvice(k.Got, &k.Want, nil, "key")
	case *kind.MaxProperties:
		return countAdvice(k.Got, nil, &k.Want, "key")
	case *kind.Pattern:
		return patternAdvice(k.Want, k.Got)
	case *kind.Format:
		return "must be in the format " + k.Want + ", got " + got
	case *kind.UniqueItems:
		return fmt.Sprintf("must not have the same value twice, but items %d and %d are equal", k.Duplicates[0], k.Duplicates[1])
	case *kind.AdditionalItems:
		return "has " + issue.Count(k.Count, "item") + " too many"
	case *kind.FalseSchema:
		return "is not allowed; leave it out"
	case *kind.Not:
		return `must not fit what its schema has under "not", got ` + got
	}
	return fmt.Sprintf("does not satisfy the keyword %q in its schema", strings.Join(failure.KeywordPath(), "."))
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // it was parsed from JSON
	return data
}
