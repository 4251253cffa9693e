package tasks

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience is the wait for what must happen, on a machine under load.
const patience = 90 * time.Second

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for !happened() {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s", patience, what)
		}
		time.Sleep(25 * time.Millisecond)
	}
}

// A cluster is the replicas of one test, and their database.
type cluster struct {
	t       *testing.T
	db      database
	dir     string
	started int
}

func newCluster(t *testing.T, db database) *cluster {
	c := &cluster{t: t, db: db, dir: t.TempDir()}
	must(t, os.WriteFile(filepath.Join(c.dir, journalFile), nil, 0o600))
	return c
}

// openGate lets every handler finish, now and later.
func (c *cluster) openGate() { must(c.t, os.WriteFile(filepath.Join(c.dir, gateFile), nil, 0o600)) }

// journal returns, for each key, the replicas in which an event has happened, in order.
func (c *cluster) journal(event string) map[string][]string {
	content, err := os.ReadFile(filepath.Join(c.dir, journalFile))
	must(c.t, err)
	replicas := map[string][]string{}
	for line := range strings.Lines(string(content)) {
		line, whole := strings.CutSuffix(line, "\n")
		fields := strings.Split(line, ",")
		if whole && fields[0] == event {
			replicas[fields[1]] = append(replicas[fields[1]], fields[2])
		}
	}
	return replicas
}

func (c *cluster) awaitEvent(event, key string) {
	c.t.Helper()
	await(c.t, event+" "+key, func() bool { return len(c.journal(event)[key]) > 0 })
}

// wantRuns checks in which replicas the handler for a key has begun.
func (c *cluster) wantRuns(key string, replicas ...string) {
	c.t.Helper()
	if got := c.journal("began")[key]; !slices.Equal(got, replicas) {
		c.t.Errorf("%s ran in %v, want %v", key, got, replicas)
	}
}

// A replica is a process that the test has started.
type replica struct {
	t     *testing.T
	url   string
	cmd   *exec.Cmd
	ended chan struct{}
	log   bytes.Buffer // to be read only once it has ended
}

// start returns a replica that is serving. It is killed when the test ends.
func (c *cluster) start(s service) *replica {
	t := c.t
	t.Helper()
	s.Driver = c.db.drivers[c.started%len(c.db.drivers)]
	s.Source = c.db.source
	s.Dir = c.dir
	c.started++
	settings, err := json.Marshal(s)
	must(t, err)

	r := &replica{t: t, cmd: exec.CommandContext(t.Context(), os.Args[0]), ended: make(chan struct{})}
	r.cmd.Env = []string{serviceVariable + "=" + string(settings)}
	r.cmd.Stderr = &r.log
	_, err = r.cmd.StdinPipe()
	must(t, err)
	stdout, err := r.cmd.StdoutPipe()
	must(t, err)
	must(t, r.cmd.Start())

	url, err := bufio.NewReader(stdout).ReadString('\n')
	r.url = strings.TrimSpace(url)
	go func() {
		_ = r.cmd.Wait() // those who care read ProcessState
		close(r.ended)
	}()
	t.Cleanup(func() {
		<-r.ended
		if t.Failed() {
			t.Logf("%s, on %s, printed:\n%.5000s", s.Name, s.Driver, &r.log)
		}
	})
	if err != nil {
		t.Fatalf("%s did not start: %v", s.Name, err)
	}
	return r
}

// kill is kill -9.
func (r *replica) kill() {
	must(r.t, r.cmd.Process.Kill())
	<-r.ended
}

// terminate begins a graceful shutdown.
func (r *replica) terminate() { must(r.t, r.cmd.Process.Signal(syscall.SIGTERM)) }

func (r *replica) awaitCleanExit() {
	r.t.Helper()
	<-r.ended
	if !r.cmd.ProcessState.Success() {
		r.t.Fatalf("the replica ended with %v", r.cmd.ProcessState)
	}
}
