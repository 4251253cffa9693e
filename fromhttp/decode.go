package fromhttp

import (
	"encoding/json"
	"fmt"
	"reflect"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/mcproc/mcproc"
)

// asEncodingJSON reads as encoding/json does with UseNumber, in two thirds of the time.
// Without UseNumber, a large id inside an any would be rounded.
var asEncodingJSON = jsonv2.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	jsonv2.WithUnmarshalers(jsonv2.JoinUnmarshalers(
		jsonv2.UnmarshalFunc(func(data []byte, number *json.Number) error { return json.Unmarshal(data, number) }),
		jsonv2.UnmarshalFunc(func(data []byte, anything *any) error {
			*anything = treeOf(data)
			return nil
		}),
	)),
)

// decode stores a successful reply in what out points to.
func (r *reply) decode(out any) error {
	if anything, ok := out.(*any); ok {
		*anything = r.value()
		return nil
	}
	if r.isRedirect() {
		return r.redirectError()
	}
	switch out := out.(type) {
	case *struct{}:
		return nil
	case *mcproc.File:
		*out = r.file()
		return nil
	case **mcproc.File:
		*out = new(r.file())
		return nil
	case *string:
		if !r.isJSON() || json.Unmarshal(r.body, out) != nil {
			*out = string(r.body)
		}
		return nil
	}
	if len(r.body) == 0 {
		return nil
	}
	if err := jsonv2.Unmarshal(r.body, out, asEncodingJSON); err != nil {
		return fmt.Errorf("fromhttp: %s: the reply is no %v: %w", r.route, reflect.TypeOf(out).Elem(), err)
	}
	return nil
}
