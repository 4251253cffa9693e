package safe

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestResultsPassThrough(t *testing.T) {
	if err := Do(func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("Do gave %v", err)
	}
	if got, err := Get(func() int { return 7 }); got != 7 || err != nil {
		t.Errorf("Get gave %d, %v", got, err)
	}
}

func TestAPanicDoesNotUnwrapToItsValue(t *testing.T) {
	err := Do(func() error { panic(io.EOF) })
	if err == nil || err.Error() != "panic: EOF" || errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestAPanicHasItsStackAndIsClaimedOnce(t *testing.T) {
	_, err := Get(func() int { panic("boom") })
	p, ok := errors.AsType[*Panic](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	if !strings.Contains(string(p.Stack), t.Name()) {
		t.Errorf("the stack lacks the test:\n%s", p.Stack)
	}
	if !p.Claim() {
		t.Error("the first claim failed")
	}
	if p.Claim() {
		t.Error("the second claim succeeded")
	}
}
