package dialect

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/fieldtag"
)

// Known is what holds of a field with the options in use.
type Known struct {
	Input    bool
	Key      string
	Keywords []fieldtag.Keyword
	RuleTags []string // the tags that a validator reads
}

// An Unread is a tag that would change a field, if one of Options were in use.
type Unread struct {
	Tag     string
	Options []string
}

// Unread returns the first tag of a field that only dialects outside l would read.
func (l List) Unread(f reflect.StructField, known Known) (Unread, bool) {
	for tag := range foreignTags(f.Tag) {
		if slices.ContainsFunc(l, func(name Name) bool { return slices.Contains(name.definition().tags, tag) }) {
			continue
		}
		unread := Unread{Tag: tag}
		for _, d := range definitions {
			if slices.Contains(d.tags, tag) && d.changes(f, tag, known) {
				unread.Options = append(unread.Options, d.option)
			}
		}
		if len(unread.Options) > 0 {
			return unread, true
		}
	}
	return Unread{}, false
}

// foreignTags yields the names of a field's tags, but for the usual ones. A value
// that holds `:"` may add a name that the field lacks, which changes nothing.
func foreignTags(tags reflect.StructTag) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		before, rest, found := strings.Cut(string(tags), `:"`)
		for found {
			name := before[strings.LastIndexAny(before, ` "`)+1:]
			isUsual := name == "json" || name == "jsonschema" || name == "validate"
			if !isUsual && !yield(name) {
				return
			}
			before, rest, found = strings.Cut(rest, `:"`)
		}
	}
}

// changes reports whether reading one tag of a field would tell more than is known.
func (d definition) changes(f reflect.StructField, tag string, known Known) bool {
	if tag == BindingTag {
		return known.Input && addsRules(f.Tag, known.RuleTags)
	}
	f.Tag = reflect.StructTag(fmt.Sprintf("json:%q %s:%q", f.Tag.Get("json"), tag, f.Tag.Get(tag)))
	r := d.read(field(f))
	news := Without(r.Keywords, known.Keywords)
	if !known.Input {
		return r.Access.Hidden || r.Access.WriteOnly || has(news, "description")
	}

	// That a key is optional, or that a flag is off, is too little to warn of.
	saysMore := slices.ContainsFunc(news, func(k fieldtag.Keyword) bool { return k.Name == "default" || k.Value != "false" })
	renames := r.Key != "" && r.Key != known.Key && known.Key == f.Name
	return saysMore || renames || r.Unbound || r.Access.Hidden || r.Access.ReadOnly
}

// addsRules reports whether a binding tag has rules that no validator runs.
func addsRules(tags reflect.StructTag, ruleTags []string) bool {
	rules := tags.Get(BindingTag)
	if rules == "" || rules == "-" || rules == "omitempty" {
		return false
	}
	return !slices.ContainsFunc(ruleTags, func(tag string) bool { return tags.Get(tag) == rules })
}
