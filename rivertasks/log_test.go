package rivertasks

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestRiversLogIsQuieted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var printed strings.Builder
		logger := quieted(slog.New(slog.NewTextHandler(&printed, nil)))
		logger.Info("started")
		for range 150 {
			logger.With("queue", "a").Error("cannot fetch")
			time.Sleep(fetchInterval)
		}
		logger.Warn("something else")

		for message, want := range map[string]int{"started": 0, "cannot fetch": 2, "something else": 1} {
			if got := strings.Count(printed.String(), message); got != want {
				t.Errorf("%q was logged %d times, want %d", message, got, want)
			}
		}
	})
}
