package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/examples/planets/catalog"
	"github.com/mcproc/mcproc/mcproctest"
)

var century = catalog.Span{Years: 100}

// alignmentIn works out here what the program must answer.
func alignmentIn(t *testing.T, db string, span catalog.Span) catalog.Alignment {
	t.Helper()
	found, err := open(t, db).Align(t.Context(), span, func(int) {})
	must(t, err)
	return found
}

func wantAlignment(t *testing.T, session *mcp.ClientSession, tool string, args any, want catalog.Alignment) {
	t.Helper()
	for {
		result, err := mcproctest.Call[*mcp.CallToolResult](t, session, tool, args)
		must(t, err)
		text := result.Content[0].(*mcp.TextContent).Text
		if strings.HasPrefix(text, "The call is still running") {
			continue // only task_result says so, and a model would call it again too
		}
		var got catalog.Alignment
		if err := json.Unmarshal([]byte(text), &got); err != nil || got != want {
			t.Errorf("got %s, want %+v", text, want)
		}
		return
	}
}

// Earth overtakes Mars every 780 days. The catalog's rounded distance makes that 783.
func TestTwoPlanetsLineUpWhenOneOvertakesTheOther(t *testing.T) {
	planets := open(t, ":memory:")
	_, err := planets.DB().ExecContext(t.Context(), `DELETE FROM planets WHERE name NOT IN ('Earth', 'Mars')`)
	must(t, err)
	found, err := planets.Align(t.Context(), catalog.Span{Years: 2}, func(int) {})
	if err != nil || found.Year*365+found.Day != 783 || found.ArcDegrees > 0.25 {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestEveryWayInRunsTheLongCall(t *testing.T) {
	t.Parallel()
	want := alignmentIn(t, ":memory:", century)
	_, stateless := startHTTP(t, "-db", ":memory:")
	_, sessions := startHTTP(t, "-db", ":memory:", "-sessions")

	for _, version := range []string{mcproctest.Legacy, mcproctest.Modern} {
		for name, transport := range map[string]mcp.Transport{
			"reader":           overHTTP(stateless, ""),
			"writer":           overHTTP(stateless, testToken),
			"reader, sessions": overHTTP(sessions, ""),
			"writer, sessions": overHTTP(sessions, testToken),
			"stdio":            overStdio(t, ":memory:"),
		} {
			t.Run(name+", "+version, func(t *testing.T) {
				wantAlignment(t, dial(t, transport, version, nil), "planet_align", century, want)
			})
		}
	}

	encoded, err := json.Marshal(want)
	must(t, err)
	for _, token := range []bearer{"", testToken} {
		if _, text := send(t, token, "GET", stateless+"/api/alignment?years=100", ""); !strings.Contains(text, string(encoded)) {
			t.Errorf("REST, token %q: got %s", token, text)
		}
		if _, text := send(t, token, "POST", stateless+"/rpc/planet/align", `{"json":{"years":100}}`); !strings.Contains(text, string(encoded)) {
			t.Errorf("RPC, token %q: got %s", token, text)
		}
	}
}

// taskReport is a task as the tasks extension shows it.
type taskReport struct {
	TaskID        string `json:"taskId"`
	Status        string `json:"status"`
	StatusMessage string `json:"statusMessage"`
}

// byExtension sends one request as a writer whose client declares the tasks extension.
// name is that of the tool, or the id of the task.
func byExtension(t *testing.T, url, method, name string, params map[string]any) taskReport {
	t.Helper()
	params["_meta"] = map[string]any{
		mcp.MetaKeyProtocolVersion:    mcproctest.Modern,
		mcp.MetaKeyClientCapabilities: json.RawMessage(`{"extensions":{"io.modelcontextprotocol/tasks":{}}}`),
	}
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	must(t, err)
	_, text := sendWith(t, testToken, "POST", url+"/mcp", string(body), http.Header{
		"Accept":               {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {mcproctest.Modern},
		"Mcp-Method":           {method},
		"Mcp-Name":             {name},
	})

	var reply struct{ Result taskReport }
	message := text[max(strings.Index(text, "{"), 0):] // past the start of an event
	if err := json.Unmarshal([]byte(message), &reply); err != nil || reply.Result.TaskID == "" {
		t.Fatalf("%s gave no task: %s", method, text)
	}
	return reply.Result
}

// beginSearch returns the id of a task that is seen to be under way.
func beginSearch(t *testing.T, url string, span catalog.Span) string {
	t.Helper()
	task := byExtension(t, url, "tools/call", "planet_align", map[string]any{"name": "planet_align", "arguments": span})
	for !strings.HasSuffix(task.StatusMessage, fmt.Sprintf(" of %d years", span.Years)) {
		if task.Status != "working" {
			t.Fatalf("the task ended with no progress seen: %+v", task)
		}
		time.Sleep(50 * time.Millisecond)
		task = byExtension(t, url, "tasks/get", task.TaskID, map[string]any{"taskId": task.TaskID})
	}
	return task.TaskID
}

func TestATaskSurvivesARestart(t *testing.T) {
	t.Parallel()
	span := catalog.Span{Years: 5000}
	want := alignmentIn(t, ":memory:", span)

	for name, signal := range map[string]os.Signal{"stopped": syscall.SIGTERM, "killed": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// With these rocks the search takes many minutes. They are gone before the second
			// start, so only the second process can give the answer for the eight planets.
			db := filepath.Join(t.TempDir(), "planets.db")
			tables := open(t, db).DB()
			_, err := tables.ExecContext(t.Context(), `
				WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000)
				INSERT INTO planets (name, kind, radius_km, distance_au) SELECT 'Rock ' || n, 'dwarf', 1, 2 + n / 1000.0 FROM numbers`)
			must(t, err)

			first, url := startHTTP(t, "-db", db)
			id := beginSearch(t, url, span)
			must(t, first.Process.Signal(signal))
			if err := first.Wait(); signal == syscall.SIGTERM && err != nil {
				t.Errorf("the program did not stop cleanly: %v", err)
			}
			_, err = tables.ExecContext(t.Context(), `DELETE FROM planets WHERE kind = 'dwarf'`)
			must(t, err)

			_, url = startHTTP(t, "-db", db)
			wantAlignment(t, dial(t, overHTTP(url, testToken), "", nil), "task_result", map[string]string{"id": id}, want)
		})
	}
}

func TestOnlyTheWriterReachesItsTaskButFromAnyProcess(t *testing.T) {
	t.Parallel()
	db := filepath.Join(t.TempDir(), "planets.db")
	_, url := startHTTP(t, "-db", db)
	id := beginSearch(t, url, catalog.Span{Years: 100_000_000})
	args := map[string]string{"id": id}

	_, err := mcproctest.Call[string](t, dial(t, overHTTP(url, ""), "", nil), "task_cancel", args)
	if failure, ok := errors.AsType[*mcproc.Error](err); !ok || failure.Code != mcproc.CodeNotFound {
		t.Errorf("a reader's cancel: got %v", err)
	}
	_, err = mcproctest.Call[string](t, dial(t, overStdio(t, db), "", nil), "task_cancel", args)
	must(t, err)
	if task := byExtension(t, url, "tasks/get", id, map[string]any{"taskId": id}); task.Status != "cancelled" {
		t.Errorf("after a cancel over stdio: got %+v", task)
	}
}

func TestAReaderGetsProgressToo(t *testing.T) {
	t.Parallel()
	_, url := startHTTP(t, "-db", ":memory:")
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	messages := make(chan string, 100)
	session := dial(t, overHTTP(url, ""), "", &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, note *mcp.ProgressNotificationClientRequest) {
			messages <- note.Params.Message
			leave()
		},
	})

	params := &mcp.CallToolParams{Name: "planet_align", Arguments: catalog.Span{Years: 1_000_000}}
	params.SetProgressToken("search")
	if result, err := session.CallTool(ctx, params); !errors.Is(err, context.Canceled) {
		t.Fatalf("the call ended with no progress: %+v, %v", result, err)
	}
	if message := <-messages; !strings.HasSuffix(message, " of 1000000 years") {
		t.Errorf("got %q", message)
	}
}

// The first release's program wrote release1.sqlite, which must never change. Over
// REST it added Pluto, Éris and Vulcan, and deleted Vulcan and Venus.
func TestADatabaseOfTheFirstReleaseOpensWholeAndTakesTasks(t *testing.T) {
	t.Parallel()
	stored, err := os.ReadFile("testdata/release1.sqlite")
	must(t, err)
	db := filepath.Join(t.TempDir(), "planets.db")
	must(t, os.WriteFile(db, stored, 0o600))
	_, url := startHTTP(t, "-db", db)
	session := dial(t, overHTTP(url, testToken), "", nil)

	wantAlignment(t, session, "planet_align", century, alignmentIn(t, db, century))
	beginSearch(t, url, catalog.Span{Years: 100_000_000})
	var tasks int
	must(t, open(t, db).DB().QueryRowContext(t.Context(), `SELECT count(*) FROM mcproc_task WHERE stage = 'runnable'`).Scan(&tasks))
	if tasks != 1 {
		t.Errorf("the file holds %d running tasks", tasks)
	}

	listed, err := os.ReadFile("testdata/release1.json") // what that program listed
	must(t, err)
	if _, text := send(t, "", "GET", url+"/api/planets?limit=100", ""); strings.TrimSpace(text) != strings.TrimSpace(string(listed)) {
		t.Errorf("got %s", text)
	}
	ceres := catalog.Facts{Name: "Ceres", Kind: "dwarf", RadiusKM: 470, DistanceAU: 2.77}
	if created, err := mcproctest.Call[catalog.Planet](t, session, "planet_create", ceres); err != nil || created.ID != 12 {
		t.Errorf("want the ID after Vulcan's: got %+v, %v", created, err)
	}
}
