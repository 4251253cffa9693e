package schema

import (
	"encoding/json"
	"reflect"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/safe"
)

// loosen keeps of a hook's schema only shape and prose. The rest may speak of
// valid input, and a client refuses an output that breaks its schema.
func loosen(s *jsonschema.Schema) *jsonschema.Schema {
	loose := proseOf(s)
	loose.Type = s.Type
	// Nothing tells which parts a marshaler writes as null, so each may be.
	if s.Items != nil && len(s.PrefixItems) == 0 {
		loose.Items = orNull(loosen(s.Items))
	}
	if s.Properties != nil {
		loose.Properties = jsonschema.NewProperties()
		for name, property := range s.Properties.FromOldest() {
			loose.Properties.Set(name, orNull(loosen(property)))
		}
	}
	return loose
}

// fitMarshaler corrects a hook's output schema by what the zero value sends.
func fitMarshaler(s *jsonschema.Schema, t reflect.Type) *jsonschema.Schema {
	var zero []byte
	err := safe.Do(func() (err error) {
		zero, err = json.Marshal(reflect.New(t).Interface())
		return err
	})
	if err != nil {
		return s // a zero value that cannot be sent says nothing
	}
	if string(zero) == "null" {
		return orNull(s)
	}
	if !isOfType(string(zero), s.Type) {
		return proseOf(s)
	}
	return s
}
