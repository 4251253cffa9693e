package mcproctest

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/schemadoc"
)

// goldenFormat is the version of the golden file. Every later release reads it.
const goldenFormat = 1

const updateVariable = "MCPROCTEST_UPDATE"

// catalog is a golden file.
type catalog struct {
	Format            int                     `json:"format"`
	Tools             []*mcp.Tool             `json:"tools,omitempty"`
	Resources         []*mcp.Resource         `json:"resources,omitempty"`
	ResourceTemplates []*mcp.ResourceTemplate `json:"resourceTemplates,omitempty"`
	Prompts           []*mcp.Prompt           `json:"prompts,omitempty"`
}

// Golden compares the tools, resources, templates and prompts that session sees
// with those in a JSON file, and fails the test with a list of the differences.
// Spacing and the order of keys do not count.
//
// To write the file, run the test with MCPROCTEST_UPDATE=1 in the environment. If
// the test binary defines an -update flag, that does the same.
func Golden(t testing.TB, session *mcp.ClientSession, file string) {
	t.Helper()
	got, err := encodeCatalog(session)
	if err != nil {
		t.Fatalf("mcproctest: listing the catalog: %v", err)
	}
	if updating() {
		if err := writeGolden(file, got); err != nil {
			t.Fatalf("mcproctest: %v", err)
		}
		return
	}
	if err := compareWithGolden(file, got); err != nil {
		t.Errorf("mcproctest: %s: %v\nIf the catalog is right, write the file with %s=1 go test",
			file, err, updateVariable)
	}
}

func writeGolden(file string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o644)
}

func compareWithGolden(file string, got []byte) error {
	want, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	want = bytes.TrimPrefix(want, []byte("\uFEFF")) // some Windows editors add this mark
	return compareCatalogs(want, got)
}

func updating() bool {
	value := os.Getenv(updateVariable)
	// The flag is only looked up. To define it here would panic in a test binary
	// that has its own.
	if f := flag.Lookup("update"); f != nil && value == "" {
		value = f.Value.String()
	}
	update, _ := strconv.ParseBool(value) // anything else means no
	return update
}

func encodeCatalog(session *mcp.ClientSession) ([]byte, error) {
	ctx := context.Background()
	c := catalog{Format: goldenFormat}
	var err error
	// A client may ask only for the lists that the server has declared.
	capabilities := session.InitializeResult().Capabilities
	if capabilities.Tools != nil {
		c.Tools, err = collect(session.Tools(ctx, nil))
		if err != nil {
			return nil, err
		}
	}
	if capabilities.Resources != nil {
		c.Resources, err = collect(session.Resources(ctx, nil))
		if err != nil {
			return nil, err
		}
		c.ResourceTemplates, err = collect(session.ResourceTemplates(ctx, nil))
		if err != nil {
			return nil, err
		}
	}
	if capabilities.Prompts != nil {
		c.Prompts, err = collect(session.Prompts(ctx, nil))
		if err != nil {
			return nil, err
		}
	}
	return schemadoc.Indented(c)
}

func collect[T any](list iter.Seq2[T, error]) ([]T, error) {
	var items []T
	for item, err := range list {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// catalogLists names each list in a golden file, and the key that identifies its items.
var catalogLists = []struct{ name, key string }{
	{"tools", "name"},
	{"resources", "uri"},
	{"resourceTemplates", "uriTemplate"},
	{"prompts", "name"},
}

func compareCatalogs(wantJSON, gotJSON []byte) error {
	var want, got map[string]any
	if err := json.Unmarshal(wantJSON, &want); err != nil {
		return fmt.Errorf("the file is not a JSON object: %w", err)
	}
	if want["format"] != float64(goldenFormat) {
		return fmt.Errorf("the file has format %v, and this release of mcproc reads format %d",
			want["format"], goldenFormat)
	}
	if err := json.Unmarshal(gotJSON, &got); err != nil {
		return err
	}
	var changes differences
	for _, list := range catalogLists {
		changes.compare(list.name, byKey(want[list.name], list.key), byKey(got[list.name], list.key))
	}
	if len(changes) > 0 {
		return fmt.Errorf("the catalog has changed (- file, + server):\n%v", changes)
	}
	return nil
}

// byKey lets a feature be compared with its namesake, wherever it stands.
func byKey(list any, key string) map[string]any {
	features := map[string]any{}
	items, _ := list.([]any)
	for _, item := range items {
		feature, _ := item.(map[string]any)
		features[fmt.Sprint(feature[key])] = item
	}
	return features
}
