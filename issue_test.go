package mcproc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
)

func TestInvalidInputHasTheFormOfTheInputCheck(t *testing.T) {
	ours := text(call(t, only(t, modern, taking[box[[]int]]()), "p", `{"v":["x"]}`))
	theirs := mcproc.InvalidInput(mcproc.Issue{Path: []any{"v", 0}, Message: `v[0]: must be an integer, got "x"`})
	wantEqual(t, text(call(t, only(t, modern, failing(theirs)), "p", "")), ours)

	flood := text(call(t, only(t, modern, failing(mcproc.InvalidInput(make([]mcproc.Issue, 30)...))), "p", ""))
	wantEqual(t, strings.Count(flood, `"path":[]`), 20)
}

func TestCodeForStatus(t *testing.T) {
	var codes []mcproc.Code
	for _, status := range []int{404, 429, 418, 504, 507, 200} {
		codes = append(codes, mcproc.CodeForStatus(status))
	}
	wantEqual(t, fmt.Sprint(codes),
		"[NOT_FOUND TOO_MANY_REQUESTS BAD_REQUEST GATEWAY_TIMEOUT INTERNAL_SERVER_ERROR INTERNAL_SERVER_ERROR]")
}
