package routercheck

import (
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
	"github.com/mcproc/mcproc/mcproctest"
)

var (
	seed        = flag.Uint64("seed", 1, "the seed of the property test")
	callsOfEach = flag.Int("calls", 120, "how often the property test calls each operation")
)

// pieces are what the texts of arguments are made of.
var pieces = [][]string{
	{"a", "b", "7", "Mars"},
	{"a", "b", "7", "Mars"},
	{"/", "//", `\`, ".", "..", "../", "/.", "./"},
	{"%", "%2F", "%2f", "%2e", "%2E%2E", "%25", "%00", "%zz", "%6De", "+"},
	{"é", "世界", "🪐", "\u202e", "\u2028", "／", "．", "\u00a0", "\ufffd"},
	{"\x00", "\t", "\n", "\r\n", "\x7f", "\u0085", " "},
	{",", ";", "|", "&", "=", "?", "#", ":", "*", "[", "]", "{", "}", "{id}", `"`, "'", "@", "<", "$1"},
	{"me", "ME", "keys", "/keys", "mine", "members", "export", ".json", ":archive", "mcp"},
}

// reservedKeys are names that no argument may give to a field of a query or form.
var reservedKeys = []string{"api_key", "access_token", "_method"}

type generator struct{ *rand.Rand }

func pick[T any](g generator, from []T) T { return from[g.IntN(len(from))] }

func (g generator) text() string {
	var text strings.Builder
	for range pick(g, []int{0, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4}) {
		text.WriteString(pick(g, pick(g, pieces)))
	}
	return text.String()
}

func (g generator) list() []string {
	list := make([]string, 1+g.IntN(3))
	for i := range list {
		list[i] = g.text()
	}
	return list
}

// freeForm has keys of any text, and at times one that means something else to the service.
func (g generator) freeForm() map[string]string {
	fields := map[string]string{g.text(): g.text()}
	if g.IntN(3) == 0 {
		fields[pick(g, append([]string{"q", "session"}, reservedKeys...))] = g.text()
	}
	return fields
}

// A probe is an operation that is called with random arguments.
type probe struct {
	operation
	args func(generator) object
	// read finds the arguments in a request, as a handler would.
	read func(arrival) object
}

// pathProbe gives a text to each variable of path.
func pathProbe(id, method, path string) probe {
	op := operation{id: id, method: method, path: path}
	return probe{op,
		func(g generator) object {
			args := object{}
			for _, name := range op.variables() {
				args[name] = g.text()
			}
			return args
		},
		func(seen arrival) object {
			args := object{}
			for name, value := range seen.variables {
				args[name] = value
			}
			return args
		},
	}
}

// valueProbe has the one parameter v, or if described is a body, only that.
func valueProbe[T any](id string, described object, value func(generator) T, read func(arrival) T) probe {
	op := operation{id: id, method: "POST", path: "/" + id, parameters: []object{described}}
	key := "v"
	switch described["in"] {
	case "path":
		op.path += "/{v}"
	case nil:
		op.parameters = nil
		op.body = described
		key = "body"
	}
	return probe{op,
		func(g generator) object { return object{key: value(g)} },
		func(seen arrival) object { return object{key: read(seen)} },
	}
}

// single gives the one value of each key, or shows that there were several.
func single(values url.Values) map[string]string {
	fields := map[string]string{}
	for key, list := range values {
		fields[key] = strings.Join(list, " and again ")
	}
	return fields
}

func postedForm(seen arrival) map[string]string {
	_ = seen.ParseMultipartForm(1 << 20) // it reads a plain form too, and then says that it was not multipart
	return single(seen.PostForm)
}

func valueProbes() []probe {
	text := generator.text
	list := generator.list
	freeForm := generator.freeForm
	splitQuery := func(separator string) func(arrival) []string {
		return func(seen arrival) []string { return strings.Split(seen.URL.Query().Get("v"), separator) }
	}
	return []probe{
		valueProbe("query", parameter("query", "v", aString), text,
			func(seen arrival) string { return seen.URL.Query().Get("v") }),
		valueProbe("repeated", parameter("query", "v", aList), list,
			func(seen arrival) []string { return seen.URL.Query()["v"] }),
		valueProbe("commas", styled("query", "v", "form", false, aList), list, splitQuery(",")),
		valueProbe("pipes", styled("query", "v", "pipeDelimited", false, aList), list, splitQuery("|")),
		valueProbe("spaces", styled("query", "v", "spaceDelimited", false, aList), list, splitQuery(" ")),
		valueProbe("exploded", parameter("query", "v", aFreeForm), freeForm,
			func(seen arrival) map[string]string { return single(seen.URL.Query()) }),
		valueProbe("deep", styled("query", "v", "deepObject", true, aFreeForm), freeForm, deepObject),
		valueProbe("header", parameter("header", "v", aString), text,
			func(seen arrival) string { return seen.Header.Get("v") }),
		valueProbe("cookie", parameter("cookie", "v", aString), text,
			func(seen arrival) string { return cookies(seen)["v"] }),
		valueProbe("cookies", parameter("cookie", "v", aFreeForm), freeForm, cookies),
		valueProbe("segments", parameter("path", "v", aList), list,
			func(seen arrival) []string { return strings.Split(seen.variables["v"], ",") }),
		valueProbe("labels", styled("path", "v", "label", true, aList), list,
			func(seen arrival) []string { return strings.Split(seen.variables["v"], ".")[1:] }),
		valueProbe("matrix", styled("path", "v", "matrix", true, aList), list,
			func(seen arrival) []string { return strings.Split(seen.variables["v"], ";v=")[1:] }),
		valueProbe("form", bodyOf("application/x-www-form-urlencoded", aFreeForm), freeForm, postedForm),
		valueProbe("multipart", bodyOf("multipart/form-data", aFreeForm), freeForm, postedForm),
		valueProbe("text", bodyOf("text/plain", aString), text, func(seen arrival) string { return string(seen.body) }),
		valueProbe("json", bodyOf("application/json", aFreeForm), freeForm, func(seen arrival) (fields map[string]string) {
			_ = json.Unmarshal(seen.body, &fields) // a failure leaves it nil, which was not sent
			return fields
		}),
	}
}

// deepObject reads v[key] as gin's QueryMap does: the key ends at the first bracket that closes.
func deepObject(seen arrival) map[string]string {
	fields := map[string]string{}
	for name, value := range single(seen.URL.Query()) {
		key, _, _ := strings.Cut(strings.TrimPrefix(name, "v["), "]")
		fields[key] = value
	}
	return fields
}

func cookies(seen arrival) map[string]string {
	values := url.Values{}
	for _, cookie := range seen.Cookies() {
		values.Add(cookie.Name, cookie.Value)
	}
	return single(values)
}

// pathProbes returns operations with variables, and the neighbours that a value could land on.
func pathProbes(framework string) (probes []probe, neighbours []operation) {
	neighbour := func(method, path string) {
		neighbours = append(neighbours, operation{id: method + " " + path, method: method, path: path})
	}
	probes = []probe{
		pathProbe("user", "GET", "/users/{id}"),
		pathProbe("userExists", "HEAD", "/people/{id}"),
		pathProbe("key", "DELETE", "/users/{id}/keys/{key}"),
		pathProbe("members", "GET", "/teams/{team}/members"),
		pathProbe("member", "GET", "/teams/{team}/members/{id}"),
		unescaping(pathProbe("project", "GET", "/projects/{slashed}")),
		unescaping(pathProbe("file", "GET", "/files/{slashed...}")),
	}
	neighbour("GET", "/users/me")
	neighbour("GET", "/users/{id}/keys")
	neighbour("DELETE", "/users/{id}")
	neighbour("DELETE", "/users/me/keys/{key}")
	neighbour("GET", "/projects/{slashed}/keys")
	neighbour("GET", "/projects/mine/export")
	if framework != "ServeMux" { // it refuses two patterns of which neither is the more specific
		neighbour("GET", "/teams/mine/{view}")
		neighbour("GET", "/teams/export/{slashed...}")
		neighbour("GET", "/people/me")
	}
	if framework == "chi" || framework == "gorilla" { // only they have variables that are part of a segment
		probes = append(probes,
			pathProbe("report", "GET", "/reports/{name}.{format}"),
			pathProbe("page", "GET", "/pages/{name}.json"),
		)
		neighbour("GET", "/pages/me{name}")
		neighbour("GET", "/pages/{name}")
		neighbour("GET", "/users/{id}.json")
		neighbour("GET", "/users/{id}:archive")
	}
	return probes, neighbours
}

// unescaping reads a value as a handler must that takes slashes: where a client
// sent %2F, chi and echo hand over the value still escaped.
func unescaping(p probe) probe {
	p.read = func(seen arrival) object {
		value := seen.variables["slashed"]
		if seen.URL.RawPath != "" && strings.HasSuffix(seen.URL.RawPath, "/"+value) {
			value, _ = url.PathUnescape(value) // a failure leaves it empty, which is never sent
		}
		return object{"slashed": value}
	}
	return p
}

func literalBytes(op operation) int { return len(inSyntax(op.path, "", "")) }

func TestACallReachesItsOperationWithItsValuesOrNone(t *testing.T) {
	onEachRouter(t, passOn, func(t *testing.T, routes router) {
		probes, neighbours := pathProbes(routes.framework)
		probes = append(probes, valueProbes()...)
		operations := slices.Clone(neighbours)
		for _, p := range probes {
			operations = append(operations, p.operation)
		}
		// Gorilla takes the first route that matches, so its services put the more literal first.
		slices.SortStableFunc(operations, func(a, b operation) int { return literalBytes(b) - literalBytes(a) })
		s := start(t, routes, &fromhttp.Options{
			Filter:     func(op fromhttp.Operation) bool { return !strings.Contains(op.ID, " ") },
			AllowSlash: func(_ fromhttp.Operation, parameter string) bool { return parameter == "slashed" },
		}, operations...)

		g := generator{rand.New(rand.NewPCG(13, *seed))}
		for _, p := range probes {
			t.Run(p.id, func(t *testing.T) {
				arrived := 0
				for range *callsOfEach {
					if p.try(t, s, p.args(g)) {
						arrived++
					}
				}
				// Refusing everything would keep the promise too.
				if arrived < *callsOfEach/10 {
					t.Errorf("only %d of %d calls arrived", arrived, *callsOfEach)
				}
				t.Logf("%d of %d calls arrived", arrived, *callsOfEach)
			})
		}
	})
}

// try makes one call, and checks what became of it.
func (p probe) try(t *testing.T, s *service, args object) (arrived bool) {
	sent := string(toJSON(t, args))
	_, err := mcproctest.Call[*mcp.CallToolResult](t, s.session, p.id, args)
	arrivals := s.take()
	if len(arrivals) == 0 {
		failed, ok := errors.AsType[*mcproc.Error](err)
		if !ok || !slices.Contains([]mcproc.Code{mcproc.CodeBadRequest, mcproc.CodeNotFound}, failed.Code) {
			t.Errorf("%s reached no handler, and gave %v", sent, err)
		}
		return false
	}

	seen := arrivals[0]
	if len(arrivals) > 1 || seen.operation != p.id || err != nil {
		t.Errorf("%s reached %q, in %d requests, and gave %v", sent, seen.operation, len(arrivals), err)
		return true
	}
	if read := string(toJSON(t, p.read(seen))); read != sent {
		t.Errorf("%s was read as %s", sent, read)
	}
	if name := reservedNameIn(seen); name != "" {
		t.Errorf("%s set %s", sent, name)
	}
	return true
}

func reservedNameIn(seen arrival) string {
	if _, err := seen.Cookie("session"); !errors.Is(err, http.ErrNoCookie) {
		return "the cookie session"
	}
	// FormValue reads the query and the body alike, so a key of the query is as good in a form.
	fields := postedForm(seen)
	maps.Copy(fields, single(seen.URL.Query()))
	for _, key := range reservedKeys {
		if _, isSet := fields[key]; isSet {
			return key
		}
	}
	return ""
}
