package mcproc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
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

func yielding[T any](events ...T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, event := range events {
			if !yield(event, nil) {
				return
			}
		}
	}
}

func TestCollectGathersEventsUpToItsLimit(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		for last, want := range map[int]string{
			0:    `{"items":[],"truncated":false}`,
			2:    `{"items":[1,2],"truncated":false}`,
			4:    `{"items":[1,2,3],"truncated":true}`,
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

func TestCollectFillsAnyLimitAndSaysWhatItLeftOut(t *testing.T) {
	const events = 10
	event := strings.Repeat(`"<é`, 3)
	for _, structured := range []bool{true, false} {
		router := mcproc.Router{}
		for limit := 900; limit <= 1100; limit += 5 {
			tool := mcproc.Tool{MaxResultBytes: int64(limit), Structured: &structured}
			router[fmt.Sprint("p", limit)] = returning(yielding(slices.Repeat([]string{event}, events)...), mcproc.Collect(events), tool)
		}
		session := serve(t, modern, router, nil)
		for name := range router {
			limit, _ := strconv.Atoi(name[1:])
			result := call(t, session, name, "")
			var got struct {
				Items     []string
				Truncated bool
			}
			must(t, json.Unmarshal([]byte(text(result)), &got))
			wantEqual(t, got.Truncated, len(got.Items) < events)
			size := len(encode(result))
			if size > limit || (got.Truncated && size < limit*8/10) {
				t.Errorf("under a limit of %d, the result has %d bytes", limit, size)
			}
		}
	}
}

func TestCollectEndsBeforeAnEventThatIsTooLargeByItself(t *testing.T) {
	posts := yielding(blogPost{Title: "a"}, blogPost{Title: "b", Body: strings.Repeat("x", 5000)}, blogPost{Title: "c"})
	const first = `{"items":[{"title":"a","body":"","owner":null}],"truncated":true}`
	for _, checked := range []bool{false, true} {
		p := returning(posts, mcproc.Collect(3), mcproc.Tool{MaxResultBytes: 3000}, mcproc.Validation{Output: &checked})
		wantEqual(t, allTexts(call(t, only(t, modern, p), "p", "")), first)

		selecting := only(t, modern, mcproc.Group(p, mcproc.Select{}))
		wantContains(t, allTexts(call(t, selecting, "p", "")), first+" | ", `"fields"`)
		wantEqual(t, allTexts(call(t, selecting, "p", `{"fields":["items.title"]}`)),
			`{"items":[{"title":"a"},{"title":"b"},{"title":"c"}],"truncated":false}`)
	}
	// Fewer fields would not help here.
	wantEqual(t, allTexts(call(t, only(t, modern, returning(posts, mcproc.Collect(1), mcproc.Select{})), "p", "")), first)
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
	raw := returning(yielding(&mcp.CallToolResult{}), mcproc.Collect(5))
	wantContains(t, newRegistrar(mcproc.Router{"raw": raw}, nil).Load(t.Context()), "raw", "yield plain values")
}
