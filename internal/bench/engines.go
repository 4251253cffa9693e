package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // the driver

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/rivertasks"
)

var withPostgres = flag.Bool("postgres", true, "include Postgres in the benchmark tasks; installing it needs micromamba")

// One run of a contender here is a batch, which the clients send at the same time.
const (
	clients   = 16
	perClient = 32
	batch     = clients * perClient
)

// riverSettles is longer than River takes to mark its last jobs as complete.
const riverSettles = 300 * time.Millisecond

// An engineTrial is a service whose tasks are on one engine.
type engineTrial struct {
	name    string
	handler http.Handler
	tasks   *contender
	jobs    *contender // bare River on the same database, or nil
}

// tasksOnEngines measures how many tasks each engine gets through, and a poll on each database.
func tasksOnEngines(rounds int) {
	life := newLifetime()
	defer life.end()

	memory := newTrial(life, "memory", nil)
	stored := []*engineTrial{onSQLite(life)}
	if *withPostgres {
		stored = append(stored, onPostgres(life))
	}

	contenders := []*contender{memory.tasks}
	for _, trial := range stored {
		contenders = append(contenders, trial.tasks, trial.jobs)
	}
	takeTurns(max(rounds/4, 1), contenders...)
	fmt.Printf("\nBatches of %d, from %d clients\n", batch, clients)
	for _, c := range contenders {
		fmt.Printf("  %-34s %11.0f a second %6.0f allocs each\n", c.name, batch/median(c.seconds), c.allocs/batch)
	}
	for _, trial := range stored {
		fmt.Printf("  On %s, a task takes the time of %.2f bare jobs, or %.2f tasks in memory\n",
			trial.name, ratio(trial.tasks, trial.jobs), ratio(trial.tasks, memory.tasks))
	}

	for _, trial := range stored {
		racePolls("A poll of a task on "+trial.name, rounds, trial.handler)
	}
}

func onSQLite(life *lifetime) *engineTrial {
	dir, err := os.MkdirTemp("", "mcproc-bench-")
	check(err)
	life.Cleanup(func() { check(os.RemoveAll(dir)) })
	db, err := sql.Open("sqlite", filepath.Join(dir, "tasks.db")+"?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)")
	check(err)
	life.Cleanup(func() { check(db.Close()) })
	db.SetMaxOpenConns(1) // as River advises

	engine, err := rivertasks.SQLite(db, nil)
	check(err)
	trial := newTrial(life, "SQLite", engine)
	trial.jobs = bareJobs(life, trial.name, riversqlite.New(db))
	return trial
}

func onPostgres(life *lifetime) *engineTrial {
	pool := startPostgres(life)
	engine, err := rivertasks.PostgresPool(pool, nil)
	check(err)
	trial := newTrial(life, "Postgres", engine)
	trial.jobs = bareJobs(life, trial.name, riverpgxv5.New(pool))
	return trial
}

// newTrial starts a service on engine, or in memory if that is nil.
func newTrial(life *lifetime, name string, engine *rivertasks.Engine) *engineTrial {
	ran := make(chan struct{}, batch)
	announcing := func(ctx context.Context, in query) (table, error) {
		select {
		case ran <- struct{}{}:
		default: // only the calls beside the polls get here, after the last batch
		}
		return search(ctx, in)
	}

	var registrar *mcproc.Registrar
	if engine == nil {
		registrar = withTasks(10, announcing, nil)
	} else {
		registrar = withTasks(10, announcing, engine)
		check(engine.Migrate(life.Context()))
		check(engine.Start(life.Context(), registrar))
		life.Cleanup(func() { check(engine.Stop(context.Background())) })
	}
	handler := mcproc.NewHandler(serversOf(registrar)(context.Background()), asJSON)

	var users [clients]http.Handler
	for client := range users {
		users[client] = asUser(fmt.Sprint("user ", client), handler)
	}
	work := func() {
		var ids [clients][perClient]string
		inBatch(func(client, i int) { ids[client][i] = startTask(users[client]) })
		awaitBatch(ran) // so that most tasks are polled only once
		inBatch(func(client, i int) { awaitTask(users[client], ids[client][i]) })
	}
	return &engineTrial{name: name, handler: handler, tasks: &contender{name: "tasks, " + name, work: work, settle: riverSettles}}
}

// searchJob has the arguments of a task.
type searchJob struct{ query }

func (searchJob) Kind() string { return "search" }

// bareJobs inserts jobs one by one, and waits until each has run. They store no result.
// River has the settings that rivertasks gives it, and the tables that it has made.
func bareJobs[Tx any](life *lifetime, database string, driver riverdriver.Driver[Tx]) *contender {
	ran := make(chan struct{}, batch)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[searchJob]) error {
		ran <- struct{}{}
		_, err := search(ctx, job.Args.query)
		return err
	}))
	client, err := river.NewClient(driver, &river.Config{
		Workers:                workers,
		Queues:                 map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 100}},
		FetchCooldown:          2 * time.Millisecond,
		FetchPollInterval:      100 * time.Millisecond,
		LeaderElectionDisabled: true,
		Logger:                 slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	check(err)
	check(client.Start(context.Background()))
	life.Cleanup(func() { check(client.Stop(context.Background())) })

	var job searchJob
	check(json.Unmarshal([]byte(queryJSON), &job))
	work := func() {
		inBatch(func(int, int) {
			_, err := client.Insert(life.Context(), job, nil)
			check(err)
		})
		awaitBatch(ran)
	}
	return &contender{name: "bare River jobs, " + database, work: work, settle: riverSettles}
}

// inBatch has each client take its steps in order, and waits for them all.
func inBatch(step func(client, i int)) {
	var group sync.WaitGroup
	for client := range clients {
		group.Go(func() {
			for i := range perClient {
				step(client, i)
			}
		})
	}
	group.Wait()
}

func awaitBatch(ran <-chan struct{}) {
	limit := time.After(time.Minute)
	for done := range batch {
		select {
		case <-ran:
		case <-limit:
			log.Fatalf("only %d of a batch of %d ran within a minute", done, batch)
		}
	}
}
