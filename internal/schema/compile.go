package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/portable"
	"github.com/mcproc/mcproc/internal/safe"
)

// Compile checks a schema and resolves its references. It loads nothing from
// outside the document.
//
// The result is for reading, and for package schemacheck. It may lack the private
// fields that its own Validate method needs.
func Compile(document json.RawMessage) (*jsonschema.Schema, error) {
	compiled, err := compile(document)
	if err != nil {
		oneLine := strings.Join(strings.Fields(err.Error()), " ")
		return nil, fmt.Errorf("schema is not valid: %s", oneLine)
	}
	return compiled, nil
}

func compile(document json.RawMessage) (*jsonschema.Schema, error) {
	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return nil, err
	}
	if compiled := compilePlain(parsed); compiled != nil {
		return compiled, nil
	}
	return compileAny(parsed)
}

// compileAny uses the general compiler. Only its result has a Validate method that works.
func compileAny(parsed any) (_ *jsonschema.Schema, err error) {
	defer safe.Recover(&err) // it panics on some numbers, such as one with a huge exponent
	const location = "mcproc:///schema"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default loader reads files
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) { return portable.CompilePattern(pattern) })
	if err := compiler.AddResource(location, parsed); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}
