package mcproc_test

import (
	"context"
	"errors"
	"iter"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

// countingTo yields 1, 2 and so on, and notes how far it has come.
func countingTo(last int, reached *int) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for n := 1; n <= last; n++ {
			*reached = n
			if !yield(n, nil) {
				return
			}
		}
	}
}

func TestCollectGathersEventsUpToItsLimit(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		for last, want := range map[int]string{
			0:    `{"items":[],"truncated":false}`,
			3:    `{"items":[1,2,3],"truncated":false}`,
			1000: `{"items":[1,2,3],"truncated":true}`,
		} {
			var reached int
			seen := errors.New("not called")
			watching := mcproc.Use(func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
				seen = next(ctx, call)
				return seen
			})
			typed := returning(countingTo(last, &reached), mcproc.Collect(3), watching)
			for _, p := range []mcproc.Node{typed, returning[any](countingTo(last, &reached), mcproc.Collect(3))} {
				got, err := mcproctest.Call[map[string]any](t, only(t, era, p), "p", nil) // which checks the schema
				must(t, err)
				wantJSON(t, got, want)
				wantEqual(t, reached, min(last, 4))
			}
			must(t, seen)
		}
	})
}

func TestCollectStopsBeforeTheResultIsTooLarge(t *testing.T) {
	const limit = 20_000
	endless := func(yield func(string, error) bool) {
		for yield(strings.Repeat(`"<é`, 20), nil) {
			continue
		}
	}
	session := serve(t, modern, mcproc.Router{"p": returning(endless, mcproc.Collect(1<<30))},
		&mcproc.RegistrarOptions{MaxResultBytes: limit, Logger: quiet})
	result := call(t, session, "p", "")
	wantContains(t, text(result), `"truncated":true`)
	if size := len(encode(result)); size > limit || size < limit*8/10 {
		t.Errorf("the result has %d bytes", size)
	}
}

type folder struct {
	Inside []folder `json:"inside"`
}

func TestCollectKeepsSchemasFilesAndErrors(t *testing.T) {
	trees := func(yield func(folder, error) bool) { yield(folder{[]folder{{}}}, nil) }
	files := func(yield func(mcproc.File, error) bool) {
		_ = yield(file("a.txt", "", "1"), nil) && yield(file("a.txt", "", "2"), nil)
	}
	fails := func(yield func(int, error) bool) { _ = yield(1, nil) && yield(0, mcproc.NewError(mcproc.CodeGone, "")) }
	session := serve(t, legacy, mcproc.Group(mcproc.Router{
		"trees": returning(trees), "files": returning(files), "fails": returning(fails), "plain": returning(7),
	}, mcproc.Collect(5)), nil)

	got, err := mcproctest.Call[map[string]any](t, session, "trees", nil)
	must(t, err)
	wantJSON(t, got, `{"items":[{"inside":[{"inside":[]}]}],"truncated":false}`)
	second := call(t, session, "files", "").Content[2].(*mcp.EmbeddedResource).Resource
	wantEqual(t, second.URI+" "+second.Text, "file:///items/1/a.txt 2")
	wantEqual(t, outcome(call(t, session, "fails", "")), "GONE")
	wantEqual(t, outcome(call(t, session, "plain", "")), "7")
	wantContains(t, newRegistrar(returning(trees, mcproc.Collect(0)), nil).Load(t.Context()), "at least 1")
}
