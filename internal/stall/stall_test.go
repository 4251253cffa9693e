package stall_test

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/mcproc/mcproc/internal/safe"
	"github.com/mcproc/mcproc/internal/stall"
)

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestAReaderGivesAllOfItsBody(t *testing.T) {
	content := strings.Repeat("abc", 3_000)
	body := iotest.HalfReader(strings.NewReader(content))
	if err := iotest.TestReader(stall.Reader(t.Context(), body), []byte(content)); err != nil {
		t.Error(err)
	}
}

func TestAReadThatIsGivenUpNeverTouchesTheCallersBuffer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		late := readerFunc(func(p []byte) (int, error) {
			time.Sleep(time.Hour)
			return copy(p, "late"), nil
		})
		buffer := []byte("mine")
		_, err := stall.Reader(ctx, late).Read(buffer)
		time.Sleep(2 * time.Hour)
		if !errors.Is(err, context.DeadlineExceeded) || string(buffer) != "mine" {
			t.Errorf("got %v and %q", err, buffer)
		}
	})
}

func TestAReadThatNeverReturnsIsAnError(t *testing.T) {
	_, err := io.ReadAll(stall.Reader(t.Context(), readerFunc(func([]byte) (int, error) { panic("boom") })))
	if _, ok := errors.AsType[*safe.Panic](err); !ok {
		t.Errorf("a panic gave %v", err)
	}
	exits := func() error {
		runtime.Goexit()
		return nil
	}
	if <-stall.Start(exits) == nil {
		t.Error("Goexit gave no error")
	}
}
