package warning_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/internal/warning"
)

// loggerInto returns a logger that writes neither time nor level.
func loggerInto(log *strings.Builder) *slog.Logger {
	return slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey || a.Key == slog.LevelKey {
			return slog.Attr{}
		}
		return a
	}}))
}

func TestEachKindIsOneRecordForEachLogger(t *testing.T) {
	var first, second strings.Builder
	logger := loggerInto(&first)
	var report warning.Report
	report.Add(logger, "a", warning.New("%d long", 60))
	report.Add(logger, "a", warning.OfInput("x", "untyped"))
	report.Add(logger, "b", warning.New("%d long", 60))
	report.Add(logger, "c", warning.New("%d long", 70))
	report.Add(logger, "d", warning.OfInput("y.z", "untyped"))
	report.Add(loggerInto(&second), "e", warning.OfInput("", "untyped"))
	report.Log()

	want := `msg="mcproc: 60 long" procedure=a count=3 others="[b c(70 long)]"` + "\n" +
		`msg="mcproc: input field \"x\": untyped" procedure=a count=2 others=[d(y.z)]` + "\n"
	if first.String() != want {
		t.Errorf("got  %swant %s", &first, want)
	}
	if want := `msg="mcproc: untyped" procedure=e` + "\n"; second.String() != want {
		t.Errorf("got  %swant %s", &second, want)
	}
}

func TestARecordCountsAllAndListsAHundred(t *testing.T) {
	var log strings.Builder
	logger := loggerInto(&log)
	var report warning.Report
	for range 500 {
		report.Add(logger, "tool", warning.New("odd"))
	}
	report.Log()

	counted, others, _ := strings.Cut(log.String(), " others=")
	if !strings.HasSuffix(counted, "count=500") || strings.Count(others, "tool") != 100 {
		t.Errorf("got %s", &log)
	}
}
