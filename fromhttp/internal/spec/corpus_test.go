package spec_test

import (
	"os"
	"path/filepath"
	"testing"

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
			t.Logf("%d of %d operations; inputs have %d bytes, the largest %d",
				len(contracts), len(doc.Operations), total, largest)
			if len(contracts)*100 < len(doc.Operations)*98 {
				t.Error("that is under 98%")
			}
			for _, contract := range contracts {
				load(t, contract)
			}
		})
	}
}
