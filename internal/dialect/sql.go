package dialect

import "reflect"

// A Conversion is a dialect's own way for a type to travel as another.
type Conversion struct {
	Wire           reflect.Type
	Encode, Decode func(reflect.Value) (reflect.Value, error)

	Format string // for the schema, if one says what the wire holds
	Note   string // for its description
}

// scanner is sql.Scanner. Importing database/sql would link it into every program.
type scanner interface{ Scan(source any) error }

// NullConversion returns the conversion of a type like sql.NullString to a pointer
// to its value, or nil for any other type.
//
// Such a type is a scanner with two fields, its value and Valid, which also fits
// what sqlc writes for an enum. Or it is a struct that only embeds one.
func NullConversion(t reflect.Type) *Conversion {
	inner := t
	depth := 0
	for inner.Kind() == reflect.Struct && inner.NumField() == 1 && inner.Field(0).Anonymous {
		inner = inner.Field(0).Type
		depth++
	}
	if !isNull(inner) {
		return nil
	}
	parts := func(v reflect.Value) (value, valid reflect.Value) {
		for range depth {
			v = v.Field(0)
		}
		return v.Field(0), v.Field(1)
	}

	wire := reflect.PointerTo(inner.Field(0).Type)
	encode := func(from reflect.Value) (reflect.Value, error) {
		value, valid := parts(from)
		if !valid.Bool() {
			return reflect.Zero(wire), nil
		}
		pointer := reflect.New(value.Type())
		pointer.Elem().Set(value)
		return pointer, nil
	}
	decode := func(pointer reflect.Value) (reflect.Value, error) {
		decoded := reflect.New(t).Elem()
		if !pointer.IsNil() {
			value, valid := parts(decoded)
			value.Set(pointer.Elem())
			valid.SetBool(true)
		}
		return decoded, nil
	}
	return &Conversion{Wire: wire, Encode: encode, Decode: decode}
}

func isNull(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() != 2 {
		return false
	}
	value := t.Field(0)
	valid := t.Field(1)
	hasParts := value.IsExported() && valid.Name == "Valid" && valid.Type.Kind() == reflect.Bool
	return hasParts && reflect.PointerTo(t).Implements(reflect.TypeFor[scanner]())
}
