package tasks

import (
	"os"
	"strings"
	"testing"

	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"
)

// toPostgres puts the golden file, which is for SQLite, in the words of Postgres.
var toPostgres = strings.NewReplacer(
	" blob", " bytea",
	"unhex('", `bytea('\x`,
	`\"`, `\\"`, // a cast to bytea reads escapes
)

func format1IsReadAndRun(t *testing.T, db database) {
	migrator, err := rivermigrate.New(riverdatabasesql.New(db.handle), nil)
	must(t, err)
	_, err = migrator.Migrate(t.Context(), rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: 8})
	must(t, err)
	golden, err := os.ReadFile("../../../rivertasks/testdata/format1.sql")
	must(t, err)
	_, err = db.handle.ExecContext(t.Context(), toPostgres.Replace(string(golden)))
	must(t, err)

	c := newCluster(t, db)
	c.openGate()
	ada := c.start(service{Name: "heir", Workers: 4}).connect(byExtension, "ada")
	id := func(name string) string { return name + strings.Repeat("A", 26-len(name)) }
	ada.wantReceipt(id("QUEUED"), receipt{Key: "queued", Replica: "heir", User: "ada"})
	ada.wantReceipt(id("REPEATABLE"), receipt{Key: "repeatable", Replica: "heir", User: "ada"})
	ada.wantReceipt(id("WAITING"), receipt{Key: "waiting", Replica: "heir", User: "ada", Answer: userAnswer})
	ada.wantReceipt(id("COMPLETED"), receipt{Key: "completed", Replica: "first", User: "ada"})
	ada.wantFailure(id("UNREPEATABLE"), "may have had its effect")
	ada.wantFailure(id("FAILED"), "may have had its effect")
	ada.wantFailure(id("CANCELLED"), "cancelled")
}
