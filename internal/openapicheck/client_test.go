package openapicheck

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	_ "github.com/oapi-codegen/runtime" // the generated client imports it

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
)

type (
	point struct {
		X    float64 `json:"x"`
		Name string  `json:"name"`
	}
	filter struct {
		ID  int64    `json:"id"`
		Any []filter `json:"any,omitempty"`
	}
	// everything has each kind of value that a query or a body can hold.
	everything struct {
		Text    string            `json:"text"`
		Flag    bool              `json:"flag"`
		Int     int64             `json:"int"`
		Narrow  int32             `json:"narrow"`
		Huge    uint64            `json:"huge"`
		Double  float64           `json:"double"`
		Single  float32           `json:"single"`
		Quoted  int64             `json:"quoted,string"`
		Order   string            `json:"order" validate:"oneof=asc desc"`
		When    time.Time         `json:"when"`
		Bytes   []byte            `json:"bytes"`
		Absent  *int              `json:"absent,omitempty"`
		Open    any               `json:"open"`
		Tags    []string          `json:"tags"`
		One     []string          `json:"one"`
		IDs     []int64           `json:"ids"`
		Near    point             `json:"near"`
		Labels  map[string]string `json:"labels"`
		Points  []point           `json:"points"`
		Filter  filter            `json:"filter"`
		Grid    [][]int           `json:"grid"`
		Details map[string]any    `json:"details"`
	}
	// inPath has each kind of value that a path can hold.
	inPath struct {
		Text   string    `json:"text"`
		Int    int64     `json:"int"`
		Double float64   `json:"double"`
		When   time.Time `json:"when"`
		Tags   []string  `json:"tags"`
		IDs    []int64   `json:"ids"`
		Near   point     `json:"near"`
	}
	// nested has a route of its own: the generator does not escape JSON in a path,
	// and net/url then forgets the escapes of the other variables.
	nested struct {
		Points []point `json:"points"`
	}
	// samples are by operation. The client sends each, and prints what came back.
	samples struct {
		Query  everything        `json:"query"`
		Body   everything        `json:"body"`
		Path   inPath            `json:"path"`
		Nested nested            `json:"nested"`
		Free   map[string]string `json:"free"`
		Bare   []float64         `json:"bare"`
	}
)

func newSamples() samples {
	const awkward = `a,b/c d&e=f+é%41"`
	when := time.Date(2027, 3, 1, 9, 0, 0, 5, time.UTC)
	ids := []int64{math.MaxInt64, math.MinInt64}
	near := point{X: math.Pi, Name: awkward}
	all := everything{
		Text: awkward, Flag: true, Int: 1<<53 + 1, Narrow: math.MinInt32, Huge: math.MaxUint64,
		Double: math.Pi, Single: 0.1, Quoted: 7, Order: "desc", When: when, Bytes: []byte{0xfb, 0xff}, Open: "5",
		Tags: []string{awkward, "[draft]"}, One: []string{"[a,b]"}, IDs: ids,
		Near: near, Labels: map[string]string{"a b": awkward}, Points: []point{near, {}},
		Filter:  filter{ID: ids[0], Any: []filter{{Any: []filter{{ID: 2}}}}},
		Grid:    [][]int{{1, 2}, {}},
		Details: map[string]any{"n": 1.5, "list": []any{true}},
	}
	path := inPath{
		Text: awkward, Int: all.Int, Double: math.Pi, When: when, Tags: all.Tags, IDs: ids, Near: near,
	}
	free := map[string]string{"key": awkward} // the generator does not escape these keys
	return samples{
		Query: all, Body: all, Path: path, Nested: nested{[]point{{X: 1, Name: "a,b"}, {}}},
		Free: free, Bare: []float64{math.Pi, 1e-7},
	}
}

func echo[T any](method, path string) mcproc.Node {
	return mcproc.NewProcedure(func(_ context.Context, in T) (T, error) { return in, nil }, at(method, path))
}

func TestAGeneratedClientRoundTripsEveryKindOfParameter(t *testing.T) {
	echoes := mcproc.Router{
		"query":  echo[everything]("GET", "/query"),
		"body":   echo[everything]("POST", "/body"),
		"path":   echo[inPath]("GET", "/path/{text}/{int}/{double}/{when}/{tags}/{ids}/{near}"),
		"nested": echo[nested]("GET", "/nested/{points}"),
		"free":   echo[map[string]string]("GET", "/free"),
		"bare":   echo[[]float64]("GET", "/bare"),
		"other":  router, // whose part of the client must compile
	}
	handler, err := openapi.NewHandler(t.Context(), echoes, options)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()
	description, err := openapi.Document(t.Context(), echoes, options)
	if err != nil {
		t.Fatal(err)
	}

	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/client")); err != nil {
		t.Fatal(err)
	}
	documentFile := filepath.Join(folder, "openapi.json")
	if err := os.WriteFile(documentFile, description, 0o600); err != nil {
		t.Fatal(err)
	}
	generated := filepath.Join(folder, "client.go")
	runGo(t, "tool", "oapi-codegen", "-generate", "types,client", "-package", "main", "-o", generated, documentFile)

	want := newSamples()
	sent, _ := json.Marshal(want)
	printed := runGo(t, "run", generated, filepath.Join(folder, "main.go"), server.URL, string(sent))
	var got samples
	if err := json.Unmarshal(printed, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("sent %s\ngot  %s", sent, printed)
	}
}

func runGo(t *testing.T, arguments ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), "go", arguments...)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(arguments[:2], " "), err, &complaints)
	}
	return output
}
