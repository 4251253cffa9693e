package mcproc

import (
	"fmt"
	"reflect"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/shape"
)

// Enum lists the values that T may have in an input: as a field, an item or a map key.
// The schema names them, and any other is refused. Outputs are not checked. T must be
// a named type, and not a predeclared one such as string.
//
//	mcproc.Enum(StatusOpen, StatusClosed)
func Enum[T comparable](members ...T) Option {
	t := reflect.TypeFor[T]()
	values := make([]reflect.Value, len(members))
	for i, member := range members {
		values[i] = reflect.ValueOf(member)
	}
	setting := codec.Adjust(func(opts *shape.Options) {
		if opts.Enums == nil {
			opts.Enums = map[reflect.Type][]reflect.Value{}
		}
		opts.Enums[t] = values
	})
	return optionFunc(func(c *config) error {
		switch {
		case t.PkgPath() == "":
			return fmt.Errorf("the Enum of %v would hold for every %v; use constants of a named type, or a oneof rule", t, t)
		case t.Kind() == reflect.Interface || t.Kind() == reflect.Pointer:
			return fmt.Errorf("the Enum of %v compares no values, as it is of kind %v; use the type of its members", t, t.Kind())
		case len(members) == 0:
			return fmt.Errorf("the Enum of %v has no members; list them", t)
		}
		c.wireSettings = appended(c.wireSettings, setting)
		return nil
	})
}
