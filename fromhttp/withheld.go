package fromhttp

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"github.com/mcproc/mcproc"
)

// withoutWithheld takes the keys that e keeps out of its output out of an error's
// data too. A service may well answer 409 with the record that it has, and that body
// is JSON of no known type, which Fields cannot reach.
func withoutWithheld(err error, e *mcproc.Endpoint) error {
	failure, ok := errors.AsType[*mcproc.Error](err)
	if !ok || failure.Data == nil || failure.Status == 0 { // only the service's answers have a status
		return err
	}
	withheld := withheldKeys(e)
	if len(withheld) == 0 {
		return err
	}
	pruned := *failure
	pruned.Data = nil // a text may be the start of such JSON
	if body, isJSON := failure.Data.(json.RawMessage); isJSON {
		pruned.Data = without(treeOf(body), withheld)
	}
	return &pruned
}

// withheldKeys returns, in lower case, the keys that the output's Go type has and its
// schema lacks.
func withheldKeys(e *mcproc.Endpoint) map[string]bool {
	if e.OutputKind() != mcproc.OutputValue {
		return nil
	}
	schemas, _ := e.Schemas() // the call could not have run if they were faulty
	outputSchema := string(schemas.Output)
	known := map[reflect.Type]*naming{}
	namingOf(e.OutputType(), known)
	withheld := map[string]bool{}
	for _, n := range known {
		for _, field := range n.fields {
			if !field.isEmbedded && !strings.Contains(outputSchema, `"`+field.inJSON+`":{`) {
				withheld[strings.ToLower(field.inJSON)] = true
			}
		}
	}
	return withheld
}

// without removes keys from a tree at every depth.
func without(tree any, keys map[string]bool) any {
	switch tree := tree.(type) {
	case map[string]any:
		for key, member := range tree {
			if keys[strings.ToLower(key)] {
				delete(tree, key)
			} else {
				without(member, keys)
			}
		}
	case []any:
		for _, item := range tree {
			without(item, keys)
		}
	}
	return tree
}
