package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"testing"
)

// A lifetime holds a benchmark's servers and files. It stands in for a test, so that
// package program, of the acceptance tests, can run a server here.
type lifetime struct {
	testing.TB // nil: the methods below are all that program calls

	ctx      context.Context
	cancel   context.CancelFunc
	cleanups []func()
	failed   bool
}

func newLifetime() *lifetime {
	ctx, cancel := context.WithCancel(context.Background())
	return &lifetime{ctx: ctx, cancel: cancel}
}

// end does what the end of a test does. Postgres, which is told to stop by the end of
// the context, serves the connections that it has until they are closed.
func (l *lifetime) end() {
	l.cancel()
	cleanups := l.cleanups
	l.cleanups = nil // a clean-up that fails comes back here
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
}

func (l *lifetime) Context() context.Context        { return l.ctx }
func (l *lifetime) Cleanup(cleanup func())          { l.cleanups = append(l.cleanups, cleanup) }
func (l *lifetime) Helper()                         {}
func (l *lifetime) Failed() bool                    { return l.failed }
func (l *lifetime) Logf(format string, args ...any) { log.Printf(format, args...) }
func (l *lifetime) Fatal(args ...any)               { l.Fatalf("%s", fmt.Sprint(args...)) }

func (l *lifetime) Fatalf(format string, args ...any) {
	l.failed = true
	l.end()
	log.Fatalf(format, args...)
}
