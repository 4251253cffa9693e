package input

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
)

// Issues returns the violations in a status detail, which is a google.rpc.BadRequest or
// a buf.validate.Violations, with paths by the JSON keys of the request md. It returns
// nil for any other detail. Both are read by reflection, so their types may be dynamic.
func Issues(r *registry.Registry, md protoreflect.MessageDescriptor, detail proto.Message) []mcproc.Issue {
	var issues []mcproc.Issue
	add := func(steps []string, advice string) {
		issue := mcproc.Issue{Message: advice} // a violation of the whole request is a sentence of its own
		if len(steps) > 0 {
			issue = newIssue(jsonPath(r, md, steps), advice)
		}
		issues = append(issues, issue)
	}
	const unexplained = "is not valid"
	switch m := detail.ProtoReflect(); m.Descriptor().FullName() {
	case "google.rpc.BadRequest":
		for _, violation := range messagesAt(m, "field_violations", maxIssues) {
			advice := cmp.Or(textAt(violation, "description"), textAt(violation, "reason"), unexplained)
			add(splitPath(textAt(violation, "field")), advice)
		}
	case "buf.validate.Violations":
		for _, violation := range messagesAt(m, "violations", maxIssues) {
			advice := cmp.Or(textAt(violation, "message"), textAt(violation, "rule_id"), unexplained)
			if textAt(violation, "for_key") == "true" {
				advice = "the key is not valid: " + advice
			}
			add(violatedPath(violation), advice)
		}
	}
	return issues
}

// maxSteps bounds a path: each level of an input is one step.
const maxSteps = maxDepth

// violatedPath returns the steps of a buf.validate.Violation.
func violatedPath(violation protoreflect.Message) []string {
	steps := splitPath(textAt(violation, "field_path")) // of protovalidate before v0.9
	for _, path := range messagesAt(violation, "field", 1) {
		steps = nil
		for _, element := range messagesAt(path, "elements", maxSteps) {
			steps = append(steps, textAt(element, "field_name"))
			for _, name := range []protoreflect.Name{"index", "bool_key", "int_key", "uint_key", "string_key"} {
				if subscript := element.Descriptor().Fields().ByName(name); subscript != nil && element.Has(subscript) {
					steps = append(steps, element.Get(subscript).String())
				}
			}
		}
	}
	return steps
}

// textAt returns a scalar field as text, or "" if it is not set.
func textAt(m protoreflect.Message, name protoreflect.Name) string {
	field := m.Descriptor().Fields().ByName(name)
	if field == nil || !m.Has(field) {
		return ""
	}
	return m.Get(field).String()
}

// messagesAt returns at most limit messages of a field, whether it is repeated or not.
func messagesAt(m protoreflect.Message, name protoreflect.Name, limit int) []protoreflect.Message {
	field := m.Descriptor().Fields().ByName(name)
	if field == nil || field.Message() == nil || field.IsMap() || !m.Has(field) {
		return nil
	}
	if !field.IsList() {
		return []protoreflect.Message{m.Get(field).Message()}
	}
	var messages []protoreflect.Message
	list := m.Get(field).List()
	for i := range min(list.Len(), limit) {
		messages = append(messages, list.Get(i).Message())
	}
	return messages
}

// pathStep matches ["a"], ['a'], [a], `a` or a.
var pathStep = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]|\['[^']*'\]|\[[^\]]*\]|` + "`[^`]*`" + `|[^.\[]+`)

// splitPath returns the names, indexes and map keys of a path such as items[3].labels["a"].
func splitPath(path string) []string {
	steps := pathStep.FindAllString(path, maxSteps)
	for i, step := range steps {
		if inner, isSubscript := strings.CutPrefix(step, "["); isSubscript {
			step = strings.TrimSuffix(inner, "]")
		}
		if unquoted, err := strconv.Unquote(step); err == nil {
			step = unquoted
		} else if len(step) >= 2 && step[0] == '\'' && step[len(step)-1] == '\'' {
			step = step[1 : len(step)-1]
		}
		steps[i] = step
	}
	return steps
}

// jsonPath returns steps as JSON keys and indexes. From the first that names no field, they stay as they are.
func jsonPath(r *registry.Registry, md protoreflect.MessageDescriptor, steps []string) []any {
	var path []any
	var container protoreflect.FieldDescriptor // the list or map that the last step named
	for _, step := range steps {
		parent := container
		container = nil
		index, err := strconv.Atoi(step)
		field := fieldNamed(r, md, step)
		switch {
		case parent != nil && parent.IsMap():
			path = append(path, step)
			md = parent.MapValue().Message()
		case parent != nil && err == nil && index >= 0:
			path = append(path, index)
		case field == nil:
			path = append(path, step)
			md = nil
		default:
			path = append(path, r.Key(field))
			md = field.Message()
			if field.IsList() || field.IsMap() {
				container = field
			}
		}
	}
	return path
}

// fieldNamed returns the field that a service means by name, or nil. md may be nil.
func fieldNamed(r *registry.Registry, md protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	if md == nil {
		return nil
	}
	if field := md.Fields().ByName(protoreflect.Name(name)); field != nil {
		return field
	}
	return r.FieldByKey(md, name)
}
