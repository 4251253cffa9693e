package main

import (
	"bytes"
	"context"
	"errors"
	"image/png"
	"log/slog"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/examples/planets/catalog"
	"github.com/mcproc/mcproc/mcproctest"
)

var (
	quiet = slog.New(slog.DiscardHandler)
	pluto = catalog.Facts{Name: "Pluto", Kind: "dwarf", RadiusKM: 1188, DistanceAU: 39.5}
)

func open(t *testing.T, file string) *catalog.Service {
	t.Helper()
	planets, err := catalog.Open(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = planets.Close() })
	return planets
}

func connect(t *testing.T, opts *mcproctest.Options) *mcp.ClientSession {
	t.Helper()
	return mcproctest.Connect(t, newRegistrar(newRouter(open(t, ":memory:"), quiet), nil, quiet), opts)
}

func writer() *mcproctest.Options {
	return &mcproctest.Options{Context: asWriter(context.Background())}
}

func TestCatalogsOfReadersAndWriters(t *testing.T) {
	mcproctest.Golden(t, connect(t, nil), "testdata/reader.json")
	mcproctest.Golden(t, connect(t, writer()), "testdata/writer.json")
}

func TestPagesCoverEveryPlanetOnce(t *testing.T) {
	session := connect(t, nil)
	var names []string
	for query := (catalog.Query{Limit: 3}); ; {
		page, err := mcproctest.Call[catalog.Page](t, session, "planet_list", query)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range page.Planets {
			names = append(names, p.Name)
		}
		if query.Cursor = page.NextCursor; query.Cursor == "" {
			break
		}
	}
	if got := strings.Join(names, " "); got != "Mercury Venus Earth Mars Jupiter Saturn Uranus Neptune" {
		t.Errorf("got %s", got)
	}
}

func TestTheStoresErrorIsDeclared(t *testing.T) {
	_, err := mcproctest.Call[catalog.Planet](t, connect(t, nil), "planet_get", catalog.Ref{ID: 42})
	if ref, ok := errNoPlanet.Match(err); !ok || ref.ID != 42 {
		t.Errorf("got %v", err)
	}
}

func TestAWriteOutlivesTheProcessAndIsNotSeededAgain(t *testing.T) {
	file := filepath.Join(t.TempDir(), "planets.db")
	session := mcproctest.Connect(t, newRegistrar(newRouter(open(t, file), quiet), nil, quiet), writer())
	created, err := mcproctest.Call[catalog.Planet](t, session, "planet_create", pluto)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := mcproctest.Call[catalog.Planet](t, session, "planet_create", pluto); !errors.Is(err, errNameTaken) {
		t.Errorf("a second Pluto: got %v", err)
	}
	page, err := open(t, file).List(t.Context(), catalog.Query{Limit: 100})
	if err != nil || len(page.Planets) != 9 || page.Planets[8] != created {
		t.Errorf("got %+v, %v", page, err)
	}
}

func TestDeletingAsksFirst(t *testing.T) {
	for _, version := range []string{mcproctest.Legacy, mcproctest.Modern} {
		for _, yes := range []bool{false, true} {
			opts := writer()
			opts.ProtocolVersion, opts.Answers = version, map[string]any{confirmDelete: yes}
			session := connect(t, opts)
			_, deleteErr := mcproctest.Call[struct{}](t, session, "planet_delete", catalog.Ref{ID: 4})
			_, getErr := mcproctest.Call[catalog.Planet](t, session, "planet_get", catalog.Ref{ID: 4})
			if (deleteErr == nil) != yes || errors.Is(getErr, errNoPlanet) != yes {
				t.Errorf("%s, answer %v: delete gave %v, then get gave %v", version, yes, deleteErr, getErr)
			}
		}
	}
}

func TestImportEndsWithItsTally(t *testing.T) {
	tally, err := mcproctest.Call[catalog.Tally](t, connect(t, writer()), "planet_import", catalog.Batch{Planets: []catalog.Facts{pluto, pluto}})
	if err != nil || tally != (catalog.Tally{Added: 1, Skipped: 1, Total: 2}) {
		t.Errorf("got %+v, %v", tally, err)
	}
}

func TestDetailsFollowFromSizeAndDistance(t *testing.T) {
	session := connect(t, writer())
	detailsOf := func(facts catalog.Facts) catalog.Details {
		created, err := mcproctest.Call[catalog.Planet](t, session, "planet_create", facts)
		must(t, err)
		details, err := mcproctest.Call[catalog.Details](t, session, "planet_details", catalog.Ref{ID: created.ID})
		must(t, err)
		return details
	}

	facts := catalog.Facts{Name: "Twice", Kind: "ice", RadiusKM: 2 * 6371, DistanceAU: 4}
	want := catalog.Details{
		Planet:     catalog.Planet{ID: 9, Facts: facts},
		EarthRadii: 2, YearDays: 8 * 365, SpeedKMS: 14.89, LightSeconds: 1996, Sunlight: 1.0 / 16,
	}
	if got := detailsOf(facts); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}

	// JSON has no infinity, which is what this distance would give.
	inside := detailsOf(catalog.Facts{Name: "Inside", Kind: "dwarf", RadiusKM: 1, DistanceAU: 1e-300})
	if math.Round(inside.Sunlight) != 46248 {
		t.Errorf("want the light at the star's surface, got %v", inside.Sunlight)
	}
}

func TestChartIsAPNG(t *testing.T) {
	file, err := mcproctest.Call[mcproc.File](t, connect(t, nil), "planet_chart", nil)
	if err != nil {
		t.Fatal(err)
	}
	if chart, err := png.Decode(file.Body); err != nil || chart.Bounds().Dy() != 8*24+8 {
		t.Errorf("want a row for each of 8 planets: %v", err)
	}
}

func TestResourcesAndPrompt(t *testing.T) {
	session := connect(t, nil)
	for uri, want := range map[string]string{"planet://3": `"name":"Earth"`, "planet://summary": "- Mars (ID 4)"} {
		read, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		if err != nil || !strings.Contains(read.Contents[0].Text, want) {
			t.Errorf("%s: got %+v, %v", uri, read, err)
		}
	}
	prompt, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "plan_trip", Arguments: map[string]string{"destination": "mars", "days": "3"}})
	if err != nil || !strings.HasPrefix(prompt.Messages[0].Content.(*mcp.TextContent).Text, "Plan a relaxed 3-day stay on mars. Its kind") {
		t.Errorf("got %+v, %v", prompt, err)
	}
	completed, err := session.Complete(t.Context(), &mcp.CompleteParams{
		Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "plan_trip"}, Argument: mcp.CompleteParamsArgument{Name: "destination", Value: "m"},
	})
	if err != nil || !slices.Equal(completed.Completion.Values, []string{"Mars", "Mercury"}) {
		t.Errorf("got %+v, %v", completed, err)
	}
}

func TestCallsAreLogged(t *testing.T) {
	var log bytes.Buffer
	session := mcproctest.Connect(t, newRegistrar(newRouter(open(t, ":memory:"), slog.New(slog.NewTextHandler(&log, nil))), nil, quiet), nil)
	if _, err := mcproctest.Call[catalog.Planet](t, session, "planet_get", catalog.Ref{ID: 42}); err == nil {
		t.Fatal("want an error")
	}
	if got := log.String(); !strings.Contains(got, "name=planet_get kind=tool") || !strings.Contains(got, "code=NOT_FOUND") {
		t.Errorf("got %s", got)
	}
}
