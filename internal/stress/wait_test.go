package stress

import (
	"context"
	"fmt"
	"time"
)

// patience is the wait for what must happen, on a machine under load.
const patience = 2 * time.Minute

// lifetime is how long a replica keeps an idle session, or a task in memory. It is
// short, since the test must see them go, and grows with the time that a request
// spends behind those of other clients.
func lifetime() time.Duration {
	return 1500*time.Millisecond + time.Duration(*clients)*50*time.Millisecond
}

// await asks, less and less often, until something has happened or ctx ends.
func await(ctx context.Context, what string, happened func() bool) error {
	const firstPause, longestPause = 4 * time.Millisecond, 128 * time.Millisecond
	for pause := firstPause; !happened(); pause = min(2*pause, longestPause) {
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", what, ctx.Err())
		case <-time.After(pause):
		}
	}
	return nil
}

// inBackground starts do, and returns a function that waits for it. Call that once.
func inBackground(do func() error) (wait func() error) {
	done := make(chan error, 1)
	go func() { done <- do() }()
	return func() error { return <-done }
}
