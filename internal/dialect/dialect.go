// Package dialect reads the struct tags of other frameworks, and says what they
// mean in our own terms. Each framework has a file, which follows its source.
package dialect

import (
	"reflect"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/fieldtag"
)

// Name is the value of a TagDialect.
type Name string

// The dialects.
const (
	Gin   Name = "gin"
	Swag  Name = "swag"
	Huma  Name = "huma"
	Query Name = "query"
	SQL   Name = "sql"
)

// definition is all that is known of a dialect.
type definition struct {
	name   Name
	option string   // the constant that turns it on
	tags   []string // those that it reads
	read   func(field) Reading
}

var definitions = []definition{
	{Gin, "DialectGin", []string{BindingTag, "form", "uri"}, readGin},
	{Swag, "DialectSwag", swagTags, readSwag},
	{Huma, "DialectHuma", humaTags, readHuma},
	{Query, "DialectQuery", queryTags, readQuery},
	{SQL, "DialectSQL", nil, func(field) Reading { return Reading{} }}, // it goes by types
}

// Exists reports whether n is one of the dialects.
func (n Name) Exists() bool { return n.definition() != nil }

func (n Name) definition() *definition {
	for i := range definitions {
		if definitions[i].name == n {
			return &definitions[i]
		}
	}
	return nil
}

// A List holds the dialects in use, weakest first.
type List []Name

// Has reports whether a dialect is in use.
func (l List) Has(name Name) bool { return slices.Contains(l, name) }

// OptionalByDefault reports whether a framework in use takes any key that no rule
// requires to be optional.
func (l List) OptionalByDefault() bool { return l.Has(Gin) || l.Has(Swag) }

// A Reading is what dialects say of one field.
type Reading struct {
	// These three are for inputs, and unset if the field has a json name.
	Key     string
	Unbound bool // the framework does not fill the field from arguments
	Time    TimeFormat

	Access fieldtag.Access

	// Keywords are those of the jsonschema tag, and a few that only dialects have.
	// Unlike there, required=false makes a key optional.
	Keywords []fieldtag.Keyword

	// ChecksFormat says that the framework refuses a string that breaks its format.
	ChecksFormat bool
}

// Read returns what the dialects say of a field.
func (l List) Read(f reflect.StructField) Reading {
	var all Reading
	for _, name := range l {
		all.overrideWith(name.definition().read(field(f)))
	}
	return all
}

func (r *Reading) overrideWith(later Reading) {
	if later.Key != "" || later.Unbound {
		r.Key = later.Key
		r.Unbound = later.Unbound
	}
	if later.Time.Layout != "" {
		r.Time = later.Time
	}
	r.Access = r.Access.Join(later.Access) // no dialect can show what another hides
	r.Keywords = append(Without(r.Keywords, later.Keywords), later.Keywords...)
	r.ChecksFormat = r.ChecksFormat || later.ChecksFormat
}

// Without returns the keywords whose names are not among stronger. A keyword such
// as enum stands once for each value, and the values of two sources must not mix.
func Without(keywords, stronger []fieldtag.Keyword) []fieldtag.Keyword {
	return slices.DeleteFunc(slices.Clone(keywords), func(k fieldtag.Keyword) bool { return has(stronger, k.Name) })
}

func has(keywords []fieldtag.Keyword, name string) bool {
	return slices.ContainsFunc(keywords, func(k fieldtag.Keyword) bool { return k.Name == name })
}

// IsOptional reports whether the dialects say that a caller may leave the key out.
func (r Reading) IsOptional() bool {
	return slices.Contains(r.Keywords, fieldtag.Keyword{Name: "required", Value: "false"})
}

func (r *Reading) add(name string, values ...string) {
	for _, value := range values {
		r.Keywords = append(r.Keywords, fieldtag.Keyword{Name: name, Value: value})
	}
}

// copyTags adds the tags that mean what the keywords of the same names do.
func (r *Reading) copyTags(f field, names ...string) {
	for _, name := range names {
		if value := f.Tag.Get(name); value != "" {
			r.add(name, value)
		}
	}
}

// nameBy takes the key from the first of the tags that gives one. Failing that, a
// tag of "-" leaves the field unbound.
func (r *Reading) nameBy(f field, tags ...string) {
	if f.hasJSONName() {
		return
	}
	for _, tag := range tags {
		name, _ := f.split(tag)
		if name == "-" {
			r.Unbound = true
			continue
		}
		if name != "" {
			// Brackets mark a list in a query string. Some clients refuse them in a key.
			r.Key = strings.TrimSuffix(name, "[]")
			r.Unbound = false
			return
		}
	}
}
