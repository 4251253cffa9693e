package tasks

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

var scenarios = map[string]func(*testing.T, *cluster){
	"MadeRunAndReadOnThreeReplicas": madeRunAndReadOnThreeReplicas,
	"CancelStopsTheHandler":         cancelStopsTheHandler,
	"KillFailsOrRepeatsByHints":     killFailsOrRepeatsByHints,
	"QuestionOutlivesItsReplicas":   questionOutlivesItsReplicas,
	"ThousandTasksRunOnceEach":      thousandTasksRunOnceEach,
	"ShutdownLosesNone":             shutdownLosesNone,
	"ShutdownPastItsGrace":          shutdownPastItsGrace,
	"NoCredentialIsStored":          noCredentialIsStored,
}

func runScenarios(t *testing.T, newDatabase func(*testing.T) database) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, newCluster(t, newDatabase(t)))
		})
	}
}

func TestReplicasOnSQLite(t *testing.T) {
	t.Parallel()
	runScenarios(t, newSQLite)
}

func TestReplicasOnPostgres(t *testing.T) {
	t.Parallel()
	runScenarios(t, startPostgres(t).newDatabase)
}

var manners = []manner{byExtension, byTools}

func madeRunAndReadOnThreeReplicas(t *testing.T, c *cluster) {
	maker := c.start(service{Name: "maker"})
	c.start(service{Name: "worker", Workers: 4})
	reader := c.start(service{Name: "reader"})

	ids := map[manner]string{}
	for _, how := range manners {
		ids[how] = maker.connect(how, "ada").start(charge, string(how))
		ada := reader.connect(how, "ada")
		await(t, "the worker's progress to reach the reader", func() bool {
			text, _, err := ada.poll(ids[how])
			must(t, err)
			return strings.Contains(text, "at the gate of worker")
		})
	}
	c.openGate()
	for how, id := range ids {
		reader.connect(how, "ada").wantReceipt(id, receipt{Key: string(how), Replica: "worker", User: "ada"})
		reader.connect(how, "grace").wantFailure(id, "no such task")
		c.wantRuns(string(how), "worker")
	}
}

func cancelStopsTheHandler(_ *testing.T, c *cluster) {
	worker := c.start(service{Name: "worker", Workers: 4})
	other := c.start(service{Name: "other"})
	for _, how := range manners {
		key := string(how)
		owner := worker.connect(how, "ada")
		id := owner.start(report, key)
		c.awaitEvent("began", key)

		other.connect(how, "ada").cancel(id)
		c.awaitEvent("cancelled", key)
		owner.wantFailure(id, "cancelled")
		c.wantRuns(key, "worker")
	}
}

func killFailsOrRepeatsByHints(_ *testing.T, c *cluster) {
	doomed := c.start(service{Name: "doomed", Workers: 4, Lease: 6 * time.Second})
	ada := doomed.connect(byExtension, "ada")
	unsafe := ada.start(charge, "unsafe")
	safe := ada.start(report, "safe")
	c.awaitEvent("began", "unsafe")
	c.awaitEvent("began", "safe")
	doomed.kill()

	c.openGate()
	heir := c.start(service{Name: "heir", Workers: 4})
	for _, how := range manners {
		ada = heir.connect(how, "ada")
		ada.wantFailure(unsafe, "may have had its effect")
		ada.wantReceipt(safe, receipt{Key: "safe", Replica: "heir", User: "ada"})
	}
	c.wantRuns("unsafe", "doomed")
	c.wantRuns("safe", "doomed", "heir")
}

func (c *cluster) awaitQuestions(n int) {
	c.t.Helper()
	await(c.t, "the questions", func() bool {
		return len(c.db.column(c.t, "SELECT id FROM mcproc_task WHERE stage = 'waiting'")) == n
	})
}

func questionOutlivesItsReplicas(_ *testing.T, c *cluster) {
	maker := c.start(service{Name: "maker"})
	worker := c.start(service{Name: "worker", Workers: 4})
	ids := map[manner]string{}
	for _, how := range manners {
		ids[how] = maker.connect(how, "ada").start(approve, string(how))
	}
	c.awaitQuestions(len(ids))
	maker.kill()
	worker.kill()

	heir := c.start(service{Name: "heir", Workers: 4})
	for how, id := range ids {
		heir.connect(how, "ada").wantReceipt(id, receipt{Key: string(how), Replica: "heir", User: "ada", Answer: userAnswer})
		c.wantRuns(string(how), "worker", "heir")
	}
}

func thousandTasksRunOnceEach(t *testing.T, c *cluster) {
	const tasks, workers = 1000, 50
	var clients []*client
	for _, name := range []string{"first", "second", "third"} {
		clients = append(clients, c.start(service{Name: name, Workers: workers}).connect(byExtension, "ada"))
	}

	// The gate is shut, so all of them are unfinished at once.
	ids := make([]string, tasks)
	var group errgroup.Group
	group.SetLimit(100)
	for i := range ids {
		group.Go(func() (err error) {
			ids[i], err = clients[i%len(clients)].tryStart(charge, fmt.Sprint(i))
			return err
		})
	}
	must(t, group.Wait())
	await(t, "every worker to be busy", func() bool { return len(c.journal("began")) == len(clients)*workers })
	if _, err := clients[0].tryStart(charge, "one too many"); err == nil || !strings.Contains(err.Error(), "TOO_MANY_REQUESTS") {
		t.Errorf("a call past the quota gave the error %v", err)
	}

	c.openGate()
	receipts := make([]receipt, tasks)
	for i, id := range ids {
		receipts[i] = clients[(i+1)%len(clients)].receipt(id)
	}
	began := c.journal("began")
	for i, got := range receipts {
		key := fmt.Sprint(i)
		if got.Key != key || len(began[key]) != 1 || began[key][0] != got.Replica {
			t.Errorf("task %s ran in %v, and gave %+v", key, began[key], got)
		}
	}
}

func shutdownLosesNone(t *testing.T, c *cluster) {
	const tasks, workers = 12, 4
	leaving := c.start(service{Name: "leaving", Workers: workers, Grace: patience})
	ada := leaving.connect(byExtension, "ada")
	ids := map[string]string{}
	for i := range tasks {
		ids[fmt.Sprint(i)] = ada.start(charge, fmt.Sprint(i))
	}
	await(t, "every worker to be busy", func() bool { return len(c.journal("began")) == workers })
	running := c.journal("began")

	leaving.terminate()
	c.awaitEvent("stopping", "")
	heir := c.start(service{Name: "heir", Workers: tasks})
	await(t, "the heir to take the queued tasks", func() bool { return len(c.journal("began")) == tasks })
	c.openGate()
	leaving.awaitCleanExit()

	ada = heir.connect(byExtension, "ada")
	for key, id := range ids {
		want := receipt{Key: key, Replica: "heir", User: "ada"}
		if running[key] != nil {
			want.Replica = "leaving"
		}
		ada.wantReceipt(id, want)
		c.wantRuns(key, want.Replica)
	}
}

func shutdownPastItsGrace(_ *testing.T, c *cluster) {
	// Its lease is longer than the test would wait, so it must hand its tasks over.
	leaving := c.start(service{Name: "leaving", Workers: 2, Grace: time.Millisecond, Lease: time.Hour})
	ada := leaving.connect(byExtension, "ada")
	unsafe := ada.start(charge, "unsafe")
	safe := ada.start(report, "safe")
	c.awaitEvent("began", "unsafe")
	c.awaitEvent("began", "safe")
	queued := ada.start(charge, "queued")
	leaving.terminate()
	leaving.awaitCleanExit()

	c.openGate()
	ada = c.start(service{Name: "heir", Workers: 4}).connect(byExtension, "ada")
	ada.wantFailure(unsafe, "may have had its effect")
	ada.wantReceipt(safe, receipt{Key: "safe", Replica: "heir", User: "ada"})
	ada.wantReceipt(queued, receipt{Key: "queued", Replica: "heir", User: "ada"})
	c.wantRuns("unsafe", "leaving")
	c.wantRuns("safe", "leaving", "heir")
	c.wantRuns("queued", "heir")
}

func noCredentialIsStored(t *testing.T, c *cluster) {
	look := func(stage string) {
		t.Helper()
		stored := c.db.contents(t)
		// The key is in the input or the result, so it shows that the search can find a text.
		if !strings.Contains(stored, "visible-key") {
			t.Fatalf("the search does not see the %s task: %s", stage, stored)
		}
		for _, secret := range []string{tokenPrefix, "Bearer", secretHeader} {
			if strings.Contains(stored, secret) {
				t.Errorf("%q is stored with a %s task", secret, stage)
			}
		}
	}

	maker := c.start(service{Name: "maker"})
	ids := map[manner]string{}
	for _, how := range manners {
		ids[how] = maker.connect(how, "ada").start(approve, "visible-key")
	}
	look("queued")
	c.start(service{Name: "worker", Workers: 4})
	c.awaitQuestions(len(ids))
	look("waiting")
	for how, id := range ids {
		maker.connect(how, "ada").receipt(id)
	}
	look("finished")
}
