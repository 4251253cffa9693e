package main

import (
	"cmp"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A contender is one way to do a piece of work, with its cost in each round.
type contender struct {
	name          string
	work          func()
	settle        time.Duration // a pause after each turn, for work that goes on in the background
	seconds       []float64     // for one run of work
	allocs, bytes float64
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// sending returns the work of serving m, once the reply is seen to be right.
func sending(name string, handler http.Handler, m message) *contender {
	serve := serverOf(handler, m)
	if reply := serve().Body.String(); !strings.Contains(reply, m.wants) {
		log.Fatalf("%s gave a wrong reply: %.300s", name, reply)
	}
	return &contender{name: name, work: func() { serve() }}
}

// serverOf returns a function that has handler serve m.
func serverOf(handler http.Handler, m message) func() *httptest.ResponseRecorder {
	body := m.body()
	header := http.Header{
		"Content-Type":         {"application/json"},
		"Accept":               {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {m.revision},
	}
	if m.revision == modern {
		// This revision requires the method and the name in headers too.
		header.Set("Mcp-Method", m.method)
		header.Set("Mcp-Name", cmp.Or(m.tool, m.task))
	}
	return func() *httptest.ResponseRecorder {
		r, err := http.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(body))
		check(err)
		r.Header = header
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		return w
	}
}

// race prints what one run of each contender costs.
func race(title string, rounds int, contenders ...*contender) {
	takeTurns(rounds, contenders...)
	fmt.Printf("\n%s\n", title)
	for _, c := range contenders {
		fmt.Printf("  %-34s %11.1f µs %10.0f allocs %10.0f KiB\n",
			c.name, median(c.seconds)*1e6, c.allocs, c.bytes/1024)
	}
}

// takeTurns runs the contenders in turns, so that a change in the machine's speed
// falls on all of them.
func takeTurns(rounds int, contenders ...*contender) {
	for _, c := range contenders {
		c.takeTurn() // to warm up
		c.seconds = nil
	}
	for round := range rounds {
		for i := range contenders {
			// Another one goes first in each round.
			contenders[(i+round+1)%len(contenders)].takeTurn()
		}
	}
}

// takeTurn repeats c's work for a short while, and records the cost of one run.
func (c *contender) takeTurn() {
	const turn = 40 * time.Millisecond
	var before, after runtime.MemStats
	runtime.GC() // so that no contender pays for another's garbage
	runtime.ReadMemStats(&before)

	var runs float64
	start := time.Now()
	for time.Since(start) < turn {
		c.work()
		runs++
	}
	elapsed := time.Since(start)

	runtime.ReadMemStats(&after)
	c.seconds = append(c.seconds, elapsed.Seconds()/runs)
	c.allocs = float64(after.Mallocs-before.Mallocs) / runs
	c.bytes = float64(after.TotalAlloc-before.TotalAlloc) / runs
	time.Sleep(c.settle)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// ratio is the median, over the rounds, of a's time divided by b's.
func ratio(a, b *contender) float64 {
	ratios := make([]float64, len(a.seconds))
	for i := range ratios {
		ratios[i] = a.seconds[i] / b.seconds[i]
	}
	return median(ratios)
}

func atMost(target float64, a, b *contender) {
	verdict(a, b, "at most", target, ratio(a, b) <= target)
}

func atLeast(target float64, a, b *contender) {
	verdict(a, b, "at least", target, ratio(a, b) >= target)
}

func verdict(a, b *contender, bound string, target float64, met bool) {
	outcome := "MISSED"
	if met {
		outcome = "met"
	}
	fmt.Printf("  %s / %s = %.2f (target: %s %g, %s)\n", a.name, b.name, ratio(a, b), bound, target, outcome)
}
