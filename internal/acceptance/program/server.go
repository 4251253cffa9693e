package program

import (
	"bytes"
	"net"
	"syscall"
	"testing"
	"time"
)

const (
	startLimit = time.Minute
	stopLimit  = 10 * time.Second // then the server is killed
)

// FreePort returns a port on 127.0.0.1 that nothing listens on.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

// Start starts a server, and returns once ready returns nil. The server is
// stopped when the test ends, and what it printed is shown if the test failed.
func (h *Home) Start(ready func() error, program string, args ...string) {
	t := h.t
	t.Helper()

	var output bytes.Buffer
	cmd := h.command(t.Context(), program, args) // that context ends just before the clean-up
	cmd.Stdout = &output
	cmd.Stderr = &output
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = stopLimit
	must(t, cmd.Start())

	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // a server that was told to stop always gives an error
		close(ended)
	}()
	t.Cleanup(func() {
		<-ended
		if t.Failed() {
			t.Logf("%s printed:\n%s", program, &output)
		}
	})

	deadline := time.After(startLimit)
	for {
		err := ready()
		if err == nil {
			return
		}
		select {
		case <-ended:
			t.Fatalf("%s ended before it was ready: %v", program, cmd.ProcessState)
		case <-deadline:
			t.Fatalf("%s was not ready in %v: %v", program, startLimit, err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}
