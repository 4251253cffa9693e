package mcproc_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
)

// wantCheap invokes p, checks the memory that took, and returns any error's JSON.
func wantCheap(t *testing.T, p mcproc.Node, input string, maxBytes uint64) string {
	t.Helper()
	e, call := endpointOf(t, p), mcproc.Call{Input: []byte(input)}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := e.Invoke(t.Context(), call)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > maxBytes {
		t.Errorf("%.40s: allocated %d bytes", input, allocated)
	}
	return encode(e.PublicError(err))
}

func TestAFloodOfFaultsCostsLittle(t *testing.T) {
	for _, item := range []string{`"x"`, `{}`, `1.5`} {
		input := fmt.Sprintf(`{"lines":[%s0]}`, strings.Repeat(item+",", (4<<20)/(len(item)+1)))
		wantEqual(t, strings.Count(wantCheap(t, echo[search](), input, 1<<20), `"path"`), 20)
	}
}

func TestFaultsInAMapCostInProportion(t *testing.T) {
	type stamped struct {
		Owner string `json:"-" validate:"required"`
	}
	type input struct {
		Stamped map[string]stamped `json:"stamped,omitempty" validate:"dive"`
		Words   map[string]string  `json:"words,omitempty" validate:"dive,alpha"`
	}
	const entries, bytesEach = 3000, 2000
	filled := func(field, value string) string {
		members := make([]string, entries)
		for i := range members {
			members[i] = fmt.Sprintf(`"%d]":%s`, i, value)
		}
		return fmt.Sprintf(`{%q:{%s}}`, field, strings.Join(members, ","))
	}
	wantEqual(t, wantCheap(t, taking[input](), filled("stamped", "{}"), entries*bytesEach), "null")
	refusal := wantCheap(t, taking[input](), filled("words", `"1"`), entries*bytesEach)
	for i := range 20 {
		wantContains(t, refusal, fmt.Sprintf(`"path":["words","%d]"]`, i))
	}
}

func TestALongKeyCannotMultiplyALongList(t *testing.T) {
	type input struct {
		Lists map[string][]int `json:"lists" validate:"dive,dive,min=1"`
	}
	below := func(keyBytes, items int) string {
		return fmt.Sprintf(`{"lists":{%q:[%s1]}}`, strings.Repeat("k", keyBytes), strings.Repeat("1,", items))
	}
	wantContains(t, wantCheap(t, taking[input](), below(100_000, 10_000), 4<<20), "BAD_REQUEST", "shorten the keys")
	wantEqual(t, wantCheap(t, taking[input](), below(100_000, 10), 16<<20), "null")
	wantEqual(t, wantCheap(t, taking[input](), below(40, 50_000), 32<<20), "null")
}
