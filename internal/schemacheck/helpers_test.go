package schemacheck_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcproc/mcproc/internal/schema"
	"github.com/mcproc/mcproc/internal/schemacheck"
)

func compile(t testing.TB, document string) *jsonschema.Schema {
	t.Helper()
	compiled, err := schema.Compile([]byte(document))
	if err != nil {
		t.Fatalf("%s: %v", document, err)
	}
	return compiled
}

// faultsIn returns the path and the keyword of each fault, or "".
func faultsIn(t testing.TB, s *jsonschema.Schema, data string) string {
	t.Helper()
	faults, err := schemacheck.Check(t.Context(), s, []byte(data))
	if err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	var lines []string
	for _, fault := range faults {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(fault.Path(), " ", fault.Keyword)))
	}
	return strings.Join(lines, "; ")
}

func wantFaults(t *testing.T, document, data, want string) {
	t.Helper()
	if got := faultsIn(t, compile(t, document), data); got != want {
		t.Errorf("%s against %s\ngot  %s\nwant %s", data, document, got, want)
	}
}
