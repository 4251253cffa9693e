package mcproc_test

import (
	"context"
	"testing"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/enginetest"
)

func TestMemoryEngineKeepsTheContract(t *testing.T) {
	enginetest.Run(t, func(_ *testing.T, run func(context.Context, string) error) mcproc.TaskEngine {
		return mcproc.NewMemoryEngine(run)
	})
}
