// Package schema turns the shape of a Go type into a JSON Schema.
//
// [Input] and [Output] walk a shape. The schema of each part is built in layers:
// what its Go type says (build.go, object.go, leaf.go), then its type's hooks
// (hooks.go), and in an input its jsonschema tag (keywords.go) and its validate
// tag (rules.go). An input's schema says what is valid. An output's says only
// what is sent, since clients refuse a result that breaks it.
//
// invopop/jsonschema supplies the model, the keywords and the hooks, but not the
// walk: its own differs from that of encoding/json.
//
// [HandWritten], [Form] and [Compile] work on finished documents.
package schema
