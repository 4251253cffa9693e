package rivertasks

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// repeatInterval is the least time between two of River's reports with one message.
// While the database is down, it would report a failed fetch ten times a second.
const repeatInterval = 10 * time.Second

// quieted returns the logger for River. It leaves out routine reports, and repeats.
func quieted(logger *slog.Logger) *slog.Logger {
	return slog.New(quietHandler{next: logger.Handler(), said: new(sync.Map)})
}

type quietHandler struct {
	next slog.Handler
	said *sync.Map // the messages of the last repeatInterval
}

func (h quietHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.next.Enabled(ctx, level)
}

func (h quietHandler) Handle(ctx context.Context, record slog.Record) error {
	message := record.Message
	_, isRepeat := h.said.LoadOrStore(message, true)
	if isRepeat {
		return nil
	}
	time.AfterFunc(repeatInterval, func() { h.said.Delete(message) })
	return h.next.Handle(ctx, record)
}

func (h quietHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return quietHandler{next: h.next.WithAttrs(attrs), said: h.said}
}

func (h quietHandler) WithGroup(name string) slog.Handler {
	return quietHandler{next: h.next.WithGroup(name), said: h.said}
}
