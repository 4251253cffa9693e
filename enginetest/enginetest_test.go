package enginetest

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcproc/mcproc"
)

// faultVariable gives TestSampleEngine a fault, in a process where it is free to fail.
const faultVariable = "ENGINETEST_FAULT"

func TestSampleEngine(t *testing.T) {
	chosen := fault(os.Getenv(faultVariable))
	if chosen != "" {
		patience = 5 * time.Second
	}
	Run(t, func(_ *testing.T, run func(context.Context, string) error) mcproc.TaskEngine {
		return &sample{fault: chosen, run: run, tasks: map[string]mcproc.TaskRecord{}, running: map[string]int{}}
	})
}

// findings says which check must find each fault, and in what words.
var findings = []struct {
	fault          fault
	check, message string
}{
	{storesText, "KeepsEveryByte", "Get gave"},
	{roundsExpiry, "KeepsEveryByte", "Get gave Expires"},
	{keepsInput, "KeepsEveryByte", "Get gave Input"},
	{updateInserts, "UnknownTask", "Update to revision 2"},
	{takesLaterRevision, "UpdateNeedsTheNextRevision", "want false"},
	{updateIsTwoSteps, "OneUpdateWins", "updates to one revision succeeded"},
	{countsFinished, "LimitCountsUnfinishedTasks", "want true"},
	{skipsWaiting, "LimitCountsUnfinishedTasks", "want false"},
	{foldsUsers, "LimitIsForEachUser", `the user "Ada"`},
	{createIsTwoSteps, "LimitIsExact", "want the limit of 3"},
	{keepsExpired, "ExpiredTaskIsUnknown", "want false"},
	{countsExpired, "ExpiredTaskIsUnknown", "leave their user's count"},
	{runsTwice, "EachTaskRunsOnce", "run 2 times"},
	{borrowsContext, "RunOutlivesItsCreator", "ended with that of Create"},
	{neverRetries, "FailedRunIsRepeated", "the task to be finished"},
	{queuesOnProgress, "RunsDoNotOverlap", "run 4 times"},
	{ignoresAnswer, "AnswerQueuesTheNextRun", "the task to be waiting"},
	{dropsEarlyAnswer, "AnswerBeforeTheRunReturns", "the task to be finished"},
}

func TestFaultsAreFound(t *testing.T) {
	var group sync.WaitGroup // they mostly sleep, so more may run at once than t.Parallel allows
	for _, finding := range findings {
		group.Go(func() {
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSampleEngine$/^"+finding.check+"$")
			cmd.Env = append(os.Environ(), faultVariable+"="+string(finding.fault))
			output, err := cmd.CombinedOutput()
			if err == nil || !strings.Contains(string(output), finding.message) {
				t.Errorf("on an engine that %s, %s must fail with %q, but gave %v:\n%s", finding.fault, finding.check, finding.message, err, output)
			}
		})
	}
	group.Wait()
}

func TestEveryCheckHasAFaultToFind(t *testing.T) {
	tried := map[string]bool{}
	for _, finding := range findings {
		tried[finding.check] = true
	}
	for _, check := range checks {
		if !tried[check.name] {
			t.Errorf("nothing shows that %s can fail", check.name)
		}
	}
}
