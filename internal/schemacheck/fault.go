package schemacheck

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/issue"
)

// Keyword names what a value breaks.
type Keyword string

// The keywords that a value can break directly. The others only lead to these.
const (
	Type                 Keyword = "type"
	Const                Keyword = "const"
	Enum                 Keyword = "enum"
	Not                  Keyword = "not"
	Format               Keyword = "format"
	Pattern              Keyword = "pattern"
	MinLength            Keyword = "minLength"
	MaxLength            Keyword = "maxLength"
	Minimum              Keyword = "minimum"
	Maximum              Keyword = "maximum"
	ExclusiveMinimum     Keyword = "exclusiveMinimum"
	ExclusiveMaximum     Keyword = "exclusiveMaximum"
	MultipleOf           Keyword = "multipleOf"
	MinItems             Keyword = "minItems"
	MaxItems             Keyword = "maxItems"
	AdditionalItems      Keyword = "additionalItems"
	UniqueItems          Keyword = "uniqueItems"
	Contains             Keyword = "contains"
	MinContains          Keyword = "minContains"
	MaxContains          Keyword = "maxContains"
	MinProperties        Keyword = "minProperties"
	MaxProperties        Keyword = "maxProperties"
	Required             Keyword = "required"
	DependentRequired    Keyword = "dependentRequired"
	AdditionalProperties Keyword = "additionalProperties"
	PropertyNames        Keyword = "propertyNames"

	False           Keyword = "false" // the schema that nothing fits, or a loop of references
	NoBranch        Keyword = "anyOf" // or oneOf
	SeveralBranches Keyword = "oneOf"
)

// Fault is one way in which a value breaks a schema.
type Fault struct {
	Keyword Keyword
	Schema  *jsonschema.Schema // which has the keyword

	Key          string  // for the four keywords that are about one key
	Given        string  // for DependentRequired: the key that asks for Key
	Count        int     // for a limit on a count: what was counted
	Equal        [2]int  // for UniqueItems: the positions of two equal items
	Members      []any   // for Enum
	Alternatives []Fault // for NoBranch: the first fault under each likely branch

	doc *document
	at  valueID
}

// placed returns fault as one of the given value.
func (d *document) placed(fault Fault, at valueID) Fault {
	fault.doc = d
	fault.at = at
	return fault
}

// Path leads from the root of the data to the value, or to the key, at fault.
func (f Fault) Path() issue.Path {
	d := f.doc
	path := make(issue.Path, 0, f.depth()+1)
	for id := f.at; id != rootValue; id = d.values[id].parent {
		part := d.values[id]
		if d.values[part.parent].kind == kindArray {
			path = append(path, issue.Index(int(part.position)))
		} else {
			path = append(path, issue.Key(d.nameOf(id)))
		}
	}
	slices.Reverse(path)
	if slices.Contains([]Keyword{Required, DependentRequired, AdditionalProperties, PropertyNames}, f.Keyword) {
		path = append(path, issue.Key(f.Key))
	}
	return path
}

// Text returns the string at fault, unquoted.
func (f Fault) Text() string { return f.doc.values[f.at].text }

// Literal returns the start of the value at fault, as JSON. An array or object is empty.
func (f Fault) Literal() []byte {
	switch f.doc.values[f.at].kind {
	case kindArray:
		return []byte("[]")
	case kindObject:
		return []byte("{}")
	case kindString:
		quoted, _ := jsontext.AppendQuote(nil, issue.Excerpt(f.Text())) // the parser has checked it
		return quoted
	}
	return []byte(f.Text())
}

func (f Fault) depth() int16 { return f.doc.values[f.at].depth }

func (f Fault) isSame(other Fault) bool {
	return f.at == other.at && f.Keyword == other.Keyword && f.Schema == other.Schema && f.Key == other.Key
}

// report gathers faults.
type report struct {
	faults    []Fault
	limit     int
	explained map[question]bool
}

func (r *report) full() bool { return len(r.faults) >= r.limit }

func (r *report) add(fault Fault) {
	if !r.full() && !slices.ContainsFunc(r.faults, fault.isSame) {
		r.faults = append(r.faults, fault)
	}
}

// isFirstVisit keeps two ways to one fault from doubling the work at each level.
func (r *report) isFirstVisit(q question) bool {
	if r.limit == 1 {
		return true // the first way ends the search
	}
	if r.explained[q] {
		return false
	}
	if r.explained == nil {
		r.explained = map[question]bool{}
	}
	r.explained[q] = true
	return true
}
