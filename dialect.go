package mcproc

import (
	"fmt"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/dialect"
	"github.com/mcproc/mcproc/internal/shape"
)

// A TagDialect is an [Option] that reads the struct tags which a service has for
// another framework. The bounds and enums in them are enforced.
//
// Dialects add up. The later wins a conflict, and a field's jsonschema tag wins
// over all. The names that they give apply to inputs only, and only where a field
// has no json name. A field tagged json:"-" stays hidden.
type TagDialect string

const (
	// DialectGin reads binding as rules, beside any validate tags. It reads form and
	// uri as names, and the default and time_format of a form field. It implies
	// [Validation.OptionalByDefault].
	//
	// A [Validation.Validator] whose tag name is "binding", as that of Gin is, runs
	// the binding rules.
	DialectGin TagDialect = "gin"

	// DialectSwag reads the tags of swaggo/swag: example, enums, default, format,
	// title, the bounds, swaggertype, swaggerignore, readonly and the rule
	// "optional". It implies [Validation.OptionalByDefault].
	DialectSwag TagDialect = "swag"

	// DialectHuma reads the tags of Huma: doc, example, enum, default, format,
	// pattern, the bounds, required, readOnly, writeOnly and hidden. It reads query
	// and path as names. A header or cookie field is not taken from a caller.
	DialectHuma TagDialect = "huma"

	// DialectQuery reads url, query, form, schema and param as names, as
	// go-querystring, Echo and gorilla/schema do. Such keys are optional.
	DialectQuery TagDialect = "query"

	// DialectSQL makes sql.NullString and its kin travel as their value or null, in
	// inputs and outputs. Such keys are optional. A [Convert] of the type wins.
	DialectSQL TagDialect = "sql"
)

func (d TagDialect) apply(c *config) error {
	name := dialect.Name(d)
	if !name.Exists() {
		return fmt.Errorf("the TagDialect %q is unknown; "+
			"use DialectGin, DialectSwag, DialectHuma, DialectQuery or DialectSQL", d)
	}
	c.wireSettings = appended(c.wireSettings, codec.Adjust(func(opts *shape.Options) {
		opts.Dialects = append(opts.Dialects, name)
	}))
	return nil
}
