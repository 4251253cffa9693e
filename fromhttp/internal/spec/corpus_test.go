package spec_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

func TestRealDocuments(t *testing.T) {
	folder := os.Getenv("MCPROC_OPENAPI_DIR")
	if folder == "" {
		t.Skip("set MCPROC_OPENAPI_DIR to a folder of OpenAPI documents")
	}
	files, err := os.ReadDir(folder)
	if err != nil || len(files) == 0 {
		t.Fatalf("no documents in %s: %v", folder, err)
	}
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join(folder, file.Name()))
			if err != nil {
				t.Fatal(err)
			}
			start := time.Now()
			doc := read(t, string(text))
			var contracts []*spec.Contract
			var total, largest int
			for _, op := range doc.Operations {
				contract, err := op.Convert(spec.ConvertOptions{Output: true})
				if err != nil {
					t.Logf("%s %s is left out: %v", op.Method, op.Path, err)
					continue
				}
				contracts = append(contracts, contract)
				total += len(contract.Input)
				largest = max(largest, len(contract.Input))
			}
			t.Logf("%d of %d operations in %v; inputs have %d bytes, the largest %d",
				len(contracts), len(doc.Operations), time.Since(start).Round(time.Millisecond), total, largest)
			if len(contracts)*100 < len(doc.Operations)*98 {
				t.Error("that is under 98%")
			}
			for _, contract := range contracts {
				load(t, contract)
			}
		})
	}
}

func read(t testing.TB, document string) *spec.Document {
	t.Helper()
	doc, err := spec.Read([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

type arguments = map[string]json.RawMessage

// load gives the schemas of a contract to a procedure, as package fromhttp does.
func load(t testing.TB, contract *spec.Contract) *mcproc.Endpoint {
	t.Helper()
	echo := func(_ context.Context, in arguments) (any, error) { return in, nil }
	schemas := mcproc.Schema{Input: contract.Input}
	if contract.Output != nil {
		schemas.Output = contract.Output
	}
	endpoints, err := mcproc.Endpoints(t.Context(), mcproc.NewProcedure(echo, schemas))
	if err == nil {
		_, err = endpoints[0].Schemas()
	}
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, contract.Input)
	}
	return endpoints[0]
}
