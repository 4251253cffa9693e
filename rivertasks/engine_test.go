package rivertasks_test

import (
	"context"
	"testing"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/enginetest"
)

func TestContract(t *testing.T) {
	handles := map[string]struct {
		settings    string
		connections int
	}{
		"one connection":   {"", 1},
		"many connections": {shared, 0},
	}
	for name, handle := range handles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			enginetest.Run(t, func(t *testing.T, run func(context.Context, string) error) mcproc.TaskEngine {
				db := openDB(t, newFile(t)+handle.settings)
				db.SetMaxOpenConns(handle.connections)
				engine := migrated(t, db, nil)
				start(t, engine, runFunc(run))
				return engine
			})
		})
	}
}
