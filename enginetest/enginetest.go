// Package enginetest checks an implementation of [mcproc.TaskEngine] against its contract.
//
//	func TestEngine(t *testing.T) {
//		enginetest.Run(t, func(t *testing.T, run func(context.Context, string) error) mcproc.TaskEngine {
//			engine := myqueue.New(emptyDatabase(t))
//			engine.Start(run)
//			t.Cleanup(engine.Stop)
//			return engine
//		})
//	}
//
// Two duties cannot be seen through the interface, so an engine needs tests of its own
// for them: that a dead worker's task is run again, and that an expired one is deleted.
package enginetest

import (
	"context"
	"testing"

	"github.com/mcproc/mcproc"
)

// Run checks an engine, in subtests that run in parallel.
//
// Each subtest calls open for an engine of its own. That engine must be empty and
// started, with at least four workers, which call run in place of
// [mcproc.Registrar.RunTask]. Stop it in t.Cleanup: by then every run is returning.
func Run(t *testing.T, open func(t *testing.T, run func(ctx context.Context, id string) error) mcproc.TaskEngine) {
	for _, check := range checks {
		t.Run(check.name, func(t *testing.T) {
			t.Parallel()
			check.run(&trial{T: t, open: open})
		})
	}
}

var checks = []struct {
	name string
	run  func(*trial)
}{
	{"KeepsEveryByte", keepsEveryByte},
	{"UnknownTask", unknownTask},
	{"UpdateNeedsTheNextRevision", updateNeedsTheNextRevision},
	{"OneUpdateWins", oneUpdateWins},
	{"LimitCountsUnfinishedTasks", limitCountsUnfinishedTasks},
	{"LimitIsForEachUser", limitIsForEachUser},
	{"LimitIsExact", limitIsExact},
	{"ExpiredTaskIsUnknown", expiredTaskIsUnknown},
	{"EachTaskRunsOnce", eachTaskRunsOnce},
	{"RunOutlivesItsCreator", runOutlivesItsCreator},
	{"FailedRunIsRepeated", failedRunIsRepeated},
	{"RunsDoNotOverlap", runsDoNotOverlap},
	{"AnswerQueuesTheNextRun", answerQueuesTheNextRun},
	{"AnswerBeforeTheRunReturns", answerBeforeTheRunReturns},
}
