package rivertasks_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
	"github.com/mcproc/mcproc/rivertasks"
)

// openFormat1 returns a database as the first release of this module left it.
func openFormat1(t *testing.T) *sql.DB {
	t.Helper()
	db := openDB(t, newFile(t)+shared)
	migrator, err := rivermigrate.New(riversqlite.New(db), &rivermigrate.Config{Logger: testLogger(t)})
	must(t, err)
	_, err = migrator.Migrate(t.Context(), rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: 8})
	must(t, err)
	golden, err := os.ReadFile("testdata/format1.sql")
	must(t, err)
	execute(t, db, string(golden))
	return db
}

// goldenID returns the id of a task in the golden file.
func goldenID(name string) string { return name + strings.Repeat("A", 26-len(name)) }

type order struct {
	Key string `json:"key"`
}

type approval struct {
	Note string `json:"note"`
}

// goldenRouter has the tools that the golden file names.
func goldenRouter() mcproc.Node {
	work := func(ctx context.Context, in order) (string, error) {
		return in.Key + " for " + mcproc.UserFromContext(ctx), nil
	}
	ask := func(ctx context.Context, in order) (string, error) {
		answer, err := mcproc.Ask[approval](ctx, "approval", "Approve "+in.Key+"?")
		return in.Key + " " + answer.Note, err
	}
	return mcproc.Group(mcproc.Router{
		"charge":  mcproc.NewProcedure(work),
		"report":  mcproc.NewProcedure(work, mcproc.Tool{Idempotent: new(true)}),
		"approve": mcproc.NewProcedure(ask),
	}, mcproc.Task{}, mcproc.RequireScopes("work"), mcproc.Meta{Description: "A long call."})
}

func TestFormat1IsReadAndRun(t *testing.T) {
	t.Parallel()
	resume := func(ctx context.Context, user string) (context.Context, error) {
		return mcproc.WithScopes(mcproc.WithUser(ctx, user), "work"), nil
	}
	engine := migrated(t, openFormat1(t), rivertasks.Options{})
	registrar := mcproc.NewRegistrar(goldenRouter(), &mcproc.RegistrarOptions{
		Tasks: &mcproc.TaskOptions{Engine: engine, Resume: resume, Wait: patience},
	})
	start(t, engine, registrar)

	ada, err := resume(t.Context(), "ada")
	must(t, err)
	session := mcproctest.Connect(t, registrar, &mcproctest.Options{
		Context: ada,
		Answers: map[string]any{"Approve waiting?": approval{Note: "is approved"}},
	})
	for name, want := range map[string]string{
		"QUEUED":       "queued for ada",
		"REPEATABLE":   "repeatable for ada",
		"UNREPEATABLE": "may have had its effect",
		"WAITING":      "waiting is approved",
		"COMPLETED":    `"structuredContent":{"key":"completed","replica":"first","user":"ada"}`,
		"CANCELLED":    "was cancelled",
		"FAILED":       "may have had its effect",
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "task_result", Arguments: map[string]any{"id": goldenID(name)}})
		must(t, err)
		got, err := json.Marshal(result)
		must(t, err)
		if !strings.Contains(string(got), want) {
			t.Errorf("the task %s gave %s, want %s", name, got, want)
		}
	}
}

// An earlier release may share the database during an upgrade, so what is written matters too.
func TestFormat1IsWritten(t *testing.T) {
	t.Parallel()
	golden := openFormat1(t)
	task, _, err := migrated(t, golden, rivertasks.Options{}).Get(t.Context(), goldenID("QUEUED"))
	must(t, err)
	if !task.Expires.Equal(time.Date(2100, time.January, 1, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("the task expires at %v", task.Expires)
	}
	fresh := openDB(t, newFile(t)+shared)
	create(t, migrated(t, fresh, rivertasks.Options{}), task)

	for _, query := range []string{
		`SELECT group_concat(sql, '; ' ORDER BY name) FROM sqlite_schema WHERE name LIKE 'mcproc%'`,
		`SELECT group_concat(version) FROM mcproc_format`,
		`SELECT json_array(queue, id, stage, revision, expires_ms, lease_ms, failures,
			quote(user_sha256), quote(user_id), quote(state), quote(input), quote(result))
		FROM mcproc_task WHERE job_id = 1`,
		`SELECT json_array(queue, kind, json(args), max_attempts, state) FROM river_job WHERE id = 1`,
	} {
		if got, want := words(t, fresh, query), words(t, golden, query); got != want {
			t.Errorf("the stored form has changed, which needs a new format:\n got %s\nwant %s", got, want)
		}
	}
}

// words returns the one value of a query, with single spaces.
func words(t *testing.T, db *sql.DB, query string) string {
	t.Helper()
	var text string
	must(t, db.QueryRowContext(t.Context(), query).Scan(&text))
	return strings.Join(strings.Fields(text), " ")
}

func TestNewerFormatIsRefused(t *testing.T) {
	t.Parallel()
	db := openFormat1(t)
	execute(t, db, `INSERT INTO mcproc_format VALUES (2)`)
	engine := newEngine(t, db, rivertasks.Options{})
	wantError(t, engine.Migrate(t.Context()), "stored in format 2")
	wantError(t, engine.Start(t.Context(), newHolder()), "upgrade rivertasks")
}
