// Bench measures mcproc beside its peers, interleaved in one process, and prints
// ratios. A missed target is reported, not failed: a busy machine can miss any.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/bench/distinct"
)

func main() {
	rounds := flag.Int("rounds", 41, "how many turns each contender gets")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this file")
	var names []string
	for _, bench := range benchmarks {
		names = append(names, bench.name)
	}
	only := flag.String("only", "", "run only these, with commas between them: "+strings.Join(names, ", "))
	flag.Parse()
	chosen := names
	if *only != "" {
		chosen = strings.Split(*only, ",")
	}
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			log.Fatalf("-only names %q, which is none of %s", name, strings.Join(names, ", "))
		}
	}

	if *profile != "" {
		file, err := os.Create(*profile)
		check(err)
		check(pprof.StartCPUProfile(file))
		defer pprof.StopCPUProfile()
	}
	fmt.Printf("%s %s/%s, %d CPUs, the median of %d rounds\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), *rounds)
	for _, bench := range benchmarks {
		if slices.Contains(chosen, bench.name) {
			bench.run(*rounds)
		}
	}
}

var benchmarks = []struct {
	name string
	run  func(rounds int)
}{
	{"call", oneCall},
	{"register", registering},
	{"perrequest", perRequest},
	{"list", listing},
	{"nested", nestedInput},
	{"imported", imported},
	{"grpc", importedGRPC},
	{"growth", growth},
	{"load", loadBesideFirstRelease},
	{"search", searching},
	{"poll", polling},
	{"tasks", tasksOnEngines},
}

func oneCall(rounds int) {
	for _, revision := range []string{legacy, modern} {
		m := searchCall(revision)
		bare := sending("floor", floor(), m)
		other := sending("mcp-go", mcpGo(10), m)
		// This stands behind the same HTTP handler as the floor, with no guards.
		us := sending("mcproc", sharing(ours(10)(context.Background())), m)
		guarded := sending("mcproc with NewHandler", oursShared(10), m)
		sdk := sending("mcp.AddTool", sharing(addTool(10)()), m)
		race("One call on a shared server, "+revision, rounds, bare, us, guarded, other, sdk)
		atMost(1.25, us, bare)
		atMost(1.15, guarded, bare)
		atMost(1, us, other)
		atMost(1, guarded, other)
		atLeast(2, sdk, guarded)
	}
}

func registering(rounds int) {
	m := searchCall(legacy)
	us := sending("mcproc", oursRebuilt(100), m)
	sdk := sending("mcp.AddTool", sdkHandler(addTool(100)), m)
	race("A new server with 100 tools, and one call", rounds, us, sdk)
	atLeast(15, sdk, us)
}

func perRequest(rounds int) {
	m := searchCall(legacy)
	shared := sending("shared", oursShared(10), m)
	contenders := []*contender{shared}
	for _, n := range []int{10, 100, 1000} {
		contenders = append(contenders, sending(fmt.Sprint(n, " tools"), oursPerRequest(n), m))
	}
	race("One call through NewPerRequestHandler", rounds, contenders...)
	for _, c := range contenders[1:] {
		atMost(1.6, c, shared)
	}
}

func listing(rounds int) {
	m := message{revision: legacy, method: "tools/list", wants: toolName(98)}
	us := sending("mcproc", oursShared(100), m)
	other := sending("mcp-go", mcpGo(100), m)
	sdk := sending("mcp.AddTool", sharing(addTool(100)()), m)
	race("tools/list of 100 tools", rounds, us, other, sdk)
	atLeast(3, other, us)
}

func nestedInput(rounds int) {
	m := storeCall(100)
	us := sending("mcproc", oursShared(10), m)
	sdk := sending("mcp.AddTool", sharing(addTool(10)()), m)
	other := sending("mcp-go", mcpGo(10), m)
	race("A call whose input has 100 nested items", rounds, us, sdk, other)
	atLeast(1.5, sdk, us)
}

// growth compares each cost with the same at ten times the size.
func growth(rounds int) {
	series := [][]*contender{
		{loading(100), loading(1000)},
		{rowsIn(200), rowsIn(2000), rowsIn(20_000)},
		{rowsOut(200), rowsOut(2000), rowsOut(20_000)},
	}
	for _, sizes := range series {
		race("Ten times the size", max(rounds/4, 1), sizes...)
		for i, large := range sizes[1:] {
			small := sizes[i]
			fmt.Printf("  %s: time x %.1f, memory x %.1f\n", large.name, ratio(large, small), large.bytes/small.bytes)
		}
	}
}

func loading(procedures int) *contender {
	return &contender{
		name: fmt.Sprint(procedures, " procedures"),
		work: func() { check(mcproc.NewRegistrar(distinct.Router(procedures), nil).Load(context.Background())) },
	}
}

func rowsIn(n int) *contender {
	return sending(fmt.Sprint(n, " rows in"), oursShared(10), storeCall(n))
}

func rowsOut(n int) *contender {
	rows := newTable(n)
	procedure := mcproc.NewProcedure(func(context.Context, query) (table, error) { return rows, nil }, described)
	return sending(fmt.Sprint(n, " rows out"), serving(mcproc.Router{toolName(0): procedure}), searchCall(legacy))
}
