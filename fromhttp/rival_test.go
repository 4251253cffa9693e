package fromhttp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcproc/mcproc/fromhttp"
)

// Each refusal here is of a request that chi or echo gives to the other route.
func TestAValueCannotLeadToARouteThatARouterPrefers(t *testing.T) {
	const refused = "v: has a value that leads to another operation"
	for _, test := range []struct{ path, other, value, want string }{
		{"/u/{v}", "/u/{v}.json", ".json", refused},
		{"/u/{v}.json", "/u/me{v}", "members", refused},
		{"/u/{v}.json", "/u/me{v}", "ada", "GET /u/ada.json"},
		{"/u/{v}.json", "/u/{v}", "1.2", refused},
		{"/u/{v}.json", "/u/{v}", "12", "GET /u/12.json"},
		{"/u/{v}.json", "/other/{v}", "1.2", "GET /u/1.2.json"},
		{"/u/{v}/keys/all", "/u/me/{v}", "me", refused},
		{"/u/{v}/keys/all", "/u/me", "me", "GET /u/me/keys/all"},
		{"/u/{v}/keys/all", "/u/{v}", "me", "GET /u/me/keys/all"},
	} {
		const entry = `%q:{"get":{"operationId":%q,"parameters":[{"name":"v","in":"path","schema":{"type":"string"}}]}}`
		paths := []string{fmt.Sprintf(entry, test.path, "p"), fmt.Sprintf(entry, test.other, "other")}
		session := connect(t, fromhttp.OpenAPI(mirror, document(strings.Join(paths, ",")), nil))
		wantContains(t, outcome(call(t, session, "p", fmt.Sprintf(`{"v":%q}`, test.value))), test.want)
	}
}
