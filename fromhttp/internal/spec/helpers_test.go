package spec_test

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

func read(t testing.TB, document string) *spec.Document {
	t.Helper()
	doc, err := spec.Read([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// convert returns the contract of the first operation of a document, and checks that it loads.
func convert(t *testing.T, document string, opts spec.ConvertOptions) *spec.Contract {
	t.Helper()
	contract, err := read(t, document).Operations[0].Convert(opts)
	if err != nil {
		t.Fatal(err)
	}
	load(t, contract)
	return contract
}

// version2 and version3 return a document with one operation, whose members are in YAML's flow style.
func version2(members string) string {
	return "{swagger: '2.0', paths: {/a: {post: {" + members + "}}}}"
}
func version3(members string) string {
	return "{openapi: 3.0.3, paths: {/a: {post: {" + members + "}}}}"
}

// load gives the schemas of a contract to a procedure, as package fromhttp does.
func load(t testing.TB, contract *spec.Contract) {
	t.Helper()
	echo := func(_ context.Context, in map[string]json.RawMessage) (any, error) { return in, nil }
	schemas := mcproc.Schema{Input: contract.Input, Output: contract.Output}
	endpoints, err := mcproc.Endpoints(context.Background(), mcproc.NewProcedure(echo, schemas))
	if err == nil {
		_, err = endpoints[0].Schemas()
	}
	if err != nil {
		t.Fatalf("%v\ninput: %.2000s\noutput: %.2000s", err, contract.Input, contract.Output)
	}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}
