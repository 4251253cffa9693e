package once

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
)

func TestOnlyASuccessIsKept(t *testing.T) {
	loads := 0
	s := New(func(context.Context) (int, error) {
		loads++
		switch loads {
		case 1:
			return 0, errors.New("not yet")
		case 2:
			panic("boom")
		}
		return loads, nil
	})
	for _, want := range []string{"0 not yet", "0 panic: boom", "3 <nil>", "3 <nil>"} {
		if got := fmt.Sprint(s.Get(t.Context())); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWaitersShareOneLoadAndMayGiveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		loads := 0
		finish := make(chan struct{})
		s := New(func(context.Context) (int, error) {
			<-finish
			loads++
			return loads, nil
		})
		results := make(chan string)
		get := func(ctx context.Context) {
			go func() { results <- fmt.Sprint(s.Get(ctx)) }()
			synctest.Wait()
		}
		wantResult := func(want string) {
			if got := <-results; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
		impatient, cancel := context.WithCancel(t.Context())
		get(t.Context())
		get(t.Context())
		get(impatient)

		cancel()
		wantResult("0 context canceled")
		close(finish)
		wantResult("1 <nil>")
		wantResult("1 <nil>")
	})
}

func TestACallerWhoHasLeftStartsNoLoad(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := New(func(context.Context) (int, error) { return 1, nil })
	for range 50 { // without the check, each try is a toss of a coin
		if _, err := s.Get(ctx); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	}
}
