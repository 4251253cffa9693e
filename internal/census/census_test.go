package census

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc"
)

const valuesPerType = 8

// tally counts cases, and keeps those that fell short.
type tally struct {
	total  int
	misses []string
}

func (c *tally) count(ok bool, format string, details ...any) {
	c.total++
	if !ok {
		c.misses = append(c.misses, fmt.Sprintf(format, details...))
	}
}

// report logs a row, and fails unless its misses are none or under a percentage.
func (c *tally) report(t *testing.T, row string, underPercent float64) {
	t.Helper()
	percent := 100 * float64(len(c.misses)) / float64(c.total)
	t.Logf("%s: %d of %d (%.2f%%)", row, len(c.misses), c.total, percent)
	for _, miss := range c.misses[:min(len(c.misses), 25)] {
		t.Logf("    %.400s", miss)
	}
	if c.total == 0 || (len(c.misses) > 0 && percent >= underPercent) {
		t.Errorf("%s: want none, or under %v%%", row, underPercent)
	}
}

type census struct {
	loads, outputs, arrivals, alterations, leaves tally

	largest     int
	largestName string
}

func TestCensus(t *testing.T) {
	var c census
	for _, goType := range allTypes() {
		s, err := serve(t, goType)
		c.loads.count(err == nil, "%v: %v", goType, err)
		if err != nil {
			continue
		}
		c.measureSchemas(t, s)
		c.sendValues(t, s)
	}

	c.loads.report(t, "types that do not load", 0)
	c.outputs.report(t, "outputs that do not fit their schema", 0)
	c.arrivals.report(t, "values that do not arrive equal", 1)
	c.alterations.report(t, "values that arrive altered", 0)
	c.leaves.report(t, "input leaves of a known form that have no type", 1)
	t.Logf("the largest schema: %d bytes, of %s", c.largest, c.largestName)
	if c.largest >= 64_000 {
		t.Error("the largest schema: want under 64 KB")
	}
}

func (c *census) measureSchemas(t *testing.T, s *subject) {
	for _, schema := range []any{s.tool.InputSchema, s.tool.OutputSchema} {
		if size := len(encode(t, schema)); size > c.largest {
			c.largest = size
			c.largestName = s.name
		}
	}

	// Each struct further in is a subject too, so only this one's own keys count.
	properties := s.inputSchema(t).Properties
	for _, field := range reflect.VisibleFields(s.carrier) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			name = field.Name
		}
		leaf := innermost(field.Type)
		isPlainStruct := leaf.Kind() == reflect.Struct && !decodesItself(leaf)
		if property := properties[name]; property != nil && !isPlainStruct && !isFreeForm(leaf) {
			c.leaves.count(isTyped(property, field.Type), "%s.%s, a %v", s.name, field.Name, leaf)
		}
	}
}

// isTyped reports whether a schema gives a type for what is innermost in a Go type.
func isTyped(n *node, t reflect.Type) bool {
	switch {
	case n.Ref != "":
		return true
	case len(n.AnyOf) > 0:
		return isTyped(n.AnyOf[0], t)
	case t == innermost(t) || n.Type == "string":
		return n.Type != ""
	case t.Kind() == reflect.Pointer:
		return isTyped(n, t.Elem())
	case t.Kind() == reflect.Map:
		var values node
		return json.Unmarshal(n.AdditionalProperties, &values) == nil && isTyped(&values, t.Elem())
	}
	return n.Items != nil && isTyped(n.Items, t.Elem())
}

// sendValues sends random values each way. encoding/json says what should arrive.
func (c *census) sendValues(t *testing.T, s *subject) {
	outputSchema := compile(t, s.tool.OutputSchema)
	random := generator{rand.New(rand.NewPCG(1, uint64(crc32.ChecksumIEEE([]byte(s.name)))))}
	for range valuesPerType {
		value := random.value(s.carrier)
		sent, err := marshal(value)
		if err != nil {
			continue
		}
		want, err := unmarshal(s.carrier, sent)
		if err != nil {
			continue // the type does not read what it writes
		}

		s.reply = value
		s.received = reflect.Value{}
		text, ok := s.call(t, sent)
		if !s.received.IsValid() {
			c.arrivals.count(false, "%s: %s", s.name, text)
			continue
		}
		isEqual := reflect.DeepEqual(s.received.Interface(), want.Interface())
		c.arrivals.count(isEqual, "%s is altered", s.name)
		c.alterations.count(isEqual, "%s: %s", s.name, sent)

		if outputSchema != nil {
			err := validate(outputSchema, text)
			c.outputs.count(ok && err == nil, "%s: %v: %s", s.name, err, text)
		}
	}
}

// compile returns nil for the missing schema of a struct with no fields.
func compile(t *testing.T, schema any) *jsonschema.Schema {
	t.Helper()
	if schema == nil {
		return nil
	}
	const location = "census:///schema"
	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(encode(t, schema)))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(location, parsed); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile(location)
}

func validate(schema *jsonschema.Schema, document string) error {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

// A key is optional by its own library's word if its url tag has omitempty, or if
// its type stands for a column that may be NULL.
func TestOptionalKeysUnderDialects(t *testing.T) {
	var keys tally
	for _, goType := range allTypes() {
		optional := optionalKeysOf(goType)
		if isSQLNull(goType) {
			goType = reflect.StructOf([]reflect.StructField{{Name: "V", Type: goType, Tag: `json:"v"`}})
			optional = []string{"v"}
		}
		if len(optional) == 0 {
			continue
		}
		schema := mustServe(t, goType, mcproc.DialectQuery, mcproc.DialectSQL).inputSchema(t)
		for _, key := range optional {
			isOffered := schema.Properties[key] != nil
			keys.count(isOffered && !slices.Contains(schema.Required, key), "%v: %s", goType, key)
		}
	}
	keys.report(t, "optional keys that are required or missing", 5)
}

func optionalKeysOf(t reflect.Type) []string {
	if t.Kind() != reflect.Struct {
		return nil
	}
	var keys []string
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("url"), ",")
		if name != "" && strings.Contains(options, "omitempty") && field.Tag.Get("json") == "" {
			keys = append(keys, name)
		}
	}
	return keys
}

func isSQLNull(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	_, hasFlag := t.FieldByName("Valid")
	_, scans := reflect.PointerTo(t).MethodByName("Scan")
	return hasFlag && scans
}
