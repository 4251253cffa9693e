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
func Compile(document json.RawMessage) (compiled *jsonschema.Schema, err error) {
	// The compiler panics on some numbers, such as one with a huge exponent.
	err = safe.Do(func() error {
		compiled, err = compile(document)
		return err
	})
	if err != nil {
		oneLine := strings.Join(strings.Fields(err.Error()), " ")
		return nil, fmt.Errorf("schema is not valid: %s", oneLine)
	}
	return compiled, nil
}

func compile(document json.RawMessage) (*jsonschema.Schema, error) {
	const location = "mcproc:///schema"
	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default loader reads files
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) { return portable.CompilePattern(pattern) })
	if err := compiler.AddResource(location, parsed); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}
