package tasks

import (
	"strings"
	"testing"
	"time"
)

const unavailable = "The store of tasks cannot be used now"

func TestPostgresIsDown(t *testing.T) {
	t.Parallel()
	server := startPostgres(t)
	c := newCluster(t, server.newDatabase(t))
	var replicas []*replica
	for _, driver := range c.db.drivers {
		// Runs must outlast the outage, however slow the machine is.
		replicas = append(replicas, c.start(service{Name: driver, Workers: 1, Lease: 5 * time.Minute}))
	}
	earlier := replicas[0].connect(byExtension, "ada").start(charge, "earlier")
	c.awaitEvent("began", "earlier")

	server.crash()
	for _, r := range replicas {
		for _, how := range manners {
			ada := r.connect(how, "ada")
			ada.wantRefusal()
			ada.wantFailure(earlier, unavailable) // not that there is no such task
		}
	}
	c.openGate()
	c.awaitEvent("ended", "earlier") // its result must wait for the database
	server.start(t)
	c.wantRecovery(replicas[0], earlier)
}

// The nearest that SQLite comes to being down is a writer that never finishes.
func TestSQLiteIsLocked(t *testing.T) {
	t.Parallel()
	db := newSQLite(t)
	db.source = strings.Replace(db.source, "busy_timeout(10000)", "busy_timeout(1000)", 1)
	c := newCluster(t, db)
	r := c.start(service{Name: "only", Workers: 1, Lease: 5 * time.Minute})
	earlier := r.connect(byExtension, "ada").start(charge, "earlier")
	c.awaitEvent("began", "earlier")

	tx, err := db.handle.BeginTx(t.Context(), nil)
	must(t, err)
	_, err = tx.ExecContext(t.Context(), "UPDATE mcproc_format SET version = version")
	must(t, err)
	for _, how := range manners {
		r.connect(how, "ada").wantRefusal()
	}
	c.openGate()
	c.awaitEvent("ended", "earlier")
	must(t, tx.Rollback())
	c.wantRecovery(r, earlier)
}

// wantRefusal checks that a call gets a clear error and no task, and learns nothing of the database.
func (c *client) wantRefusal() {
	c.t.Helper()
	id, err := c.tryStart(charge, "refused")
	if id != "" || err == nil || !strings.Contains(err.Error(), unavailable) || !strings.Contains(err.Error(), "SERVICE_UNAVAILABLE") {
		c.t.Fatalf("got the task %q and the error %v", id, err)
	}
	for _, detail := range []string{"127.0.0.1", "postgres", "SQL", "locked", "rivertasks"} {
		if strings.Contains(err.Error(), detail) {
			c.t.Errorf("the error tells of %s: %v", detail, err)
		}
	}
}

// wantRecovery checks that after an outage the task from before it finishes, that a new
// one runs, and that nothing came of the refused calls.
func (c *cluster) wantRecovery(r *replica, earlier string) {
	t := c.t
	t.Helper()
	ada := r.connect(byExtension, "ada")
	var later string
	await(t, "the replica to find the database again", func() bool {
		later, _ = ada.tryStart(charge, "later") // it may yet meet a connection from before
		return later != ""
	})

	for key, id := range map[string]string{"earlier": earlier, "later": later} {
		c.wantRuns(key, ada.receipt(id).Replica)
	}
	c.wantRuns("refused")
	if stored := c.db.column(t, "SELECT id FROM mcproc_task"); len(stored) != 2 {
		t.Errorf("%d tasks are stored, want 2", len(stored))
	}
}
