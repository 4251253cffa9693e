package openapi_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
)

const (
	masked   = `{"defined":false,"code":"INTERNAL_SERVER_ERROR","message":"Internal Server Error"}`
	notFound = `404 {"defined":false,"code":"NOT_FOUND","message":"Not Found"}`
)

type point struct {
	X int `json:"x"`
}

type input struct {
	ID     int            `json:"id,omitempty"`
	Rest   string         `json:"the-rest,omitempty"`
	Tags   []string       `json:"tags,omitempty"`
	Near   *point         `json:"near,omitempty"`
	Points []point        `json:"points,omitempty"`
	Counts map[string]int `json:"counts,omitempty"`
}

func at(method, path string) mcproc.Meta { return mcproc.Meta{Method: method, Path: path} }

func echo[T any](opts ...mcproc.Option) mcproc.Node {
	return mcproc.NewProcedure(func(_ context.Context, in T) (T, error) { return in, nil }, opts...)
}

func giving[Out any](out func() Out, opts ...mcproc.Option) mcproc.Node {
	return mcproc.NewProcedure(func(ctx context.Context, _ struct{}) (Out, error) {
		mcproc.ResponseHeader(ctx).Set("Mine", "yes")
		return out(), nil
	}, opts...)
}

func counting(n int, last error) func() iter.Seq2[point, error] {
	return func() iter.Seq2[point, error] {
		return func(yield func(point, error) bool) {
			for i := 0; i != n; i++ {
				if !yield(point{i}, nil) {
					return
				}
			}
			if last != nil {
				yield(point{}, last)
			}
		}
	}
}

type api struct {
	*testing.T
	url string
}

func serve(t *testing.T, router mcproc.Router) api {
	t.Helper()
	handler, err := openapi.NewHandler(t.Context(), router, &openapi.Options{Logger: slog.New(slog.DiscardHandler), MaxBodyBytes: 100})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.StripPrefix("/api/", handler))
	t.Cleanup(server.Close)
	return api{t, server.URL + "/api"}
}

// send takes a line such as `POST /a {"x":1}`, and returns the status and body.
func (a api) send(line string, header ...string) (string, http.Header) {
	a.Helper()
	parts := append(strings.SplitN(line, " ", 3), "")
	request, err := http.NewRequestWithContext(a.Context(), parts[0], a.url+parts[1], strings.NewReader(parts[2]))
	if err != nil {
		a.Fatal(err)
	}
	if parts[2] != "" {
		request.Header.Set("Content-Type", "application/json; charset=utf-8")
	}
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		a.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return "broken off", response.Header
	}
	return fmt.Sprintf("%d %s", response.StatusCode, body), response.Header
}

// expect matches the whole reply, or around a * its two ends.
func (a api) expect(line, want string, header ...string) http.Header {
	a.Helper()
	got, replyHeader := a.send(line, header...)
	if start, part, wild := strings.Cut(want, "*"); got != want && (!wild || !strings.HasPrefix(got, start) || !strings.Contains(got, part)) {
		a.Errorf("%s\ngot  %s\nwant %s", line, got, want)
	}
	return replyHeader
}

func TestInput(t *testing.T) {
	a := serve(t, mcproc.Router{
		"a b":    mcproc.Router{"c": echo[input]()},
		"get":    echo[input](at("get", "/things/{id}"), mcproc.Validation{Strict: new(true)}),
		"put":    echo[input](at("PUT", "/things/{id}")),
		"delete": echo[input](at("DELETE", "/things/")),
		"rest":   echo[input](at("GET", "/files/{the-rest...}")),
		"list":   echo[[]int](at("GET", "/list")),
		"bare":   echo[[]int](),
	})
	for line, want := range map[string]string{
		`POST /a%20b/c {"id":"1"}`:                                  `200 {"id":1}`,
		"POST /a%20b/c \uFEFF{}":                                    `200 {}`,
		`POST /a%20b/c`:                                             `200 {}`,
		`PUT /things/1 {"id":2,"tags":["a"]}`:                       `200 {"id":1,"tags":["a"]}`,
		`PUT /things/1 {"ID":2}`:                                    `400 *did you mean`,
		`PUT /things/1 {`:                                           `400 *not valid JSON`,
		`PUT /things/1 {} {}`:                                       `400 *text after the value`,
		`GET /things/1?id=2&id[]=3&tags=a&tags=b+c`:                 `200 {"id":1,"tags":["a","b c"]}`,
		`GET /things/1?tags[]=[1]&near[x]=2&counts[a]=3`:            `200 {"id":1,"tags":["[1]"],"near":{"x":2},"counts":{"a":3}}`,
		`GET /things/1?points[1][x]=2&points[0][x]=1&near=`:         `200 {"id":1,"points":[{"x":1},{"x":2}]}`,
		`GET /things/1?near=1&near[x]=2`:                            `400 *both as a value and with keys`,
		`GET /things/1?near[x]=1&near[x]=2`:                         `400 *near.x: must be an integer, got an array`,
		`GET /things/1?tasg=a`:                                      `400 *did you mean \"tags\"`,
		`GET /things/1?a=%zz`:                                       `400 *The query is malformed`,
		`GET /things/1?counts` + strings.Repeat("[a]", 5000) + "=1": `400 *"issues"`,
		`GET /things/x`:                                             `400 *id: must be an integer, got \"x\"`,
		`DELETE /things/?id=1 {"tags":["a"]}`:                       `200 {"id":1,"tags":["a"]}`,
		`GET /files/a/b%2Fc%2541`:                                   `200 {"the-rest":"a/b/c%41"}`,
		`GET /list?input=1&input=2`:                                 `200 [1,2]`,
		`GET /list?other=1`:                                         `400 *goes under the key \"input\"`,
		`POST /bare [1]`:                                            `200 [1]`,
		`POST /bare [` + strings.Repeat(" ", 100) + `]`:             `413 *PAYLOAD_TOO_LARGE`,
	} {
		a.expect(line, want)
	}
}

func TestABrowserCannotPostAcrossSites(t *testing.T) {
	a := serve(t, mcproc.Router{"p": echo[input]()})
	for _, contentType := range []string{"text/plain", "application/x-www-form-urlencoded", "multipart/form-data; boundary=a", ""} {
		a.expect(`POST /p {}`, "415 *UNSUPPORTED_MEDIA_TYPE", "Content-Type", contentType)
		a.expect(`POST /p`, "415 *UNSUPPORTED_MEDIA_TYPE", "Content-Type", contentType, "Sec-Fetch-Site", "cross-site")
	}
}

func TestOutput(t *testing.T) {
	fileOf := func(name, mimeType string, body ...io.Reader) func() mcproc.File {
		return func() mcproc.File {
			return mcproc.File{Name: name, MIMEType: mimeType, Body: io.MultiReader(append([]io.Reader{strings.NewReader("abc")}, body...)...)}
		}
	}
	broken := iotest.ErrReader(errors.New("password"))
	failAfter := mcproc.Use(func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		return errors.Join(next(ctx, call), errors.New("the commit failed"))
	})
	a := serve(t, mcproc.Router{
		"created": giving(func() string { return "<a>" }, mcproc.Meta{SuccessStatus: 201}),
		"none":    giving(func() struct{} { return struct{}{} }),
		"nil":     giving(func() *point { return nil }),
		"late":    giving(func() int { return 1 }, failAfter),
		"file":    giving(fileOf("a\"\r\nX: y/日.txt", "text/html\r\nX: y")),
		"reader":  giving(func() io.Reader { return strings.NewReader("abc") }),
		"nested":  giving(func() []mcproc.File { return []mcproc.File{fileOf("a", "")()} }),
		"unread":  giving(func() mcproc.File { return mcproc.File{MIMEType: "a/b", Body: broken} }),
		"cut":     giving(fileOf("", "a/b", broken)),
		"stream":  giving(counting(2, nil)),
		"empty":   giving(counting(0, nil)),
		"midway":  giving(counting(1, errors.New("password"))),
		"early":   giving(counting(0, mcproc.NewError(mcproc.CodeGone, ""))),
		"endless": giving(counting(-1, nil), at("GET", "")),
	})
	const first = "200 event: message\ndata: {\"x\":0}\n\n"
	for line, want := range map[string][2]string{
		"POST /created": {`201 "<a>"`, "application/json"},
		"POST /none":    {"204 ", ""},
		"POST /nil":     {"204 ", ""},
		"POST /late":    {"500 " + masked, "application/json"},
		"POST /file":    {"200 abc", "application/octet-stream"},
		"POST /reader":  {"200 abc", "text/plain; charset=utf-8"},
		"POST /nested":  {`200 ["YWJj"]`, "application/json"},
		"POST /unread":  {"500 " + masked, "application/json"},
		"POST /cut":     {"broken off", "a/b"},
		"POST /stream":  {first + "event: message\ndata: {\"x\":1}\n\nevent: done\ndata: {}\n\n", "text/event-stream"},
		"POST /empty":   {"200 event: done\ndata: {}\n\n", "text/event-stream"},
		"POST /midway":  {first + "event: error\ndata: " + masked + "\n\n", "text/event-stream"},
		"POST /early":   {"410 *GONE", "application/json"},
		"HEAD /endless": {"200 ", "text/event-stream"},
	} {
		header := a.expect(line, want[0])
		if header.Get("Content-Type") != want[1] || header.Get("Mine") != "yes" || header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s: got %v", line, header)
		}
	}
	if _, header := a.send("POST /file"); header.Get("Content-Disposition") != "attachment; filename*=utf-8''a%22%0D%0AX%3A%20y_%E6%97%A5.txt" {
		t.Errorf("got %v", header)
	}
}

func TestUnmatchedAndHiddenRoutes(t *testing.T) {
	hidden := mcproc.Visible(func(context.Context, *mcproc.Endpoint) bool { return false })
	a := serve(t, mcproc.Router{
		"open":    echo[input](at("GET", "/open")),
		"secret":  echo[input](at("POST", "/secret"), hidden),
		"tree":    echo[input](at("GET", "/tree/{the-rest...}"), hidden),
		"thing":   echo[input](at("GET", "/things/{the-rest}")),
		"special": echo[point](at("GET", "/things/special"), hidden),
		"purge":   echo[input](at("DELETE", "/things/purge"), hidden),
		"sdk":     giving(func() *mcp.CallToolResult { return nil }),
	})
	if allow := a.expect("PUT /open", "405 *METHOD_NOT_SUPPORTED").Get("Allow"); allow != "GET, HEAD" {
		t.Errorf("Allow: %s", allow)
	}
	for _, line := range []string{
		"GET /absent", "GET /open/", "GET /./open", "POST /sdk", "POST /secret", "GET /secret", "POST /secret " + strings.Repeat("x", 200), "GET /tree", "GET /tree/a",
		"DELETE /things/purge", "DELETE /things/other",
	} {
		a.expect(line, notFound)
	}
	a.expect("GET /things/special", `200 {"the-rest":"special"}`)
}

func TestEveryMistakeIsReportedAtConstruction(t *testing.T) {
	mistakes := map[string]struct {
		node mcproc.Node
		want string
	}{
		"b": {echo[input](at("GET", "/x/{the-rest}")), "openapi: b: the route GET /x/{the-rest} clashes with GET /x/{id} of a"},
		"c": {echo[input](at("GET", "/c/{nope}")), `openapi: c: the path variable "nope" has no input field`},
		"d": {echo[input](at("GET", "/d/{id}.json")), "must be a whole segment"},
		"e": {echo[input](at("GET", "/e//f")), "no request can have the path"},
		"f": {echo[input](at("GET POST", "")), "is not an HTTP method"},
		"g": {echo[input](mcproc.Meta{SuccessStatus: 99}), "SuccessStatus 99"},
		"h": {mcproc.NewContract[input, input](), "openapi: h: the contract has no handler"},
		"i": {echo[chan int](), "mcproc: i: input type: JSON cannot carry"},
	}
	router := mcproc.Router{"a": echo[input](at("GET", "/x/{id}"))}
	for key, mistake := range mistakes {
		router[key] = mistake.node
	}
	_, err := openapi.NewHandler(t.Context(), router, nil)
	for _, mistake := range mistakes {
		if !strings.Contains(fmt.Sprint(err), mistake.want) {
			t.Errorf("missing %s in: %v", mistake.want, err)
		}
	}
	if _, err := openapi.NewHandler(t.Context(), router, &openapi.Options{Filter: func(e *mcproc.Endpoint) bool { return e.Path()[0] == "a" }}); err != nil {
		t.Errorf("what is filtered out failed the load: %v", err)
	}
}

func TestWhatADocumentCannotSayIsAnError(t *testing.T) {
	_, err := openapi.Document(t.Context(), mcproc.Router{
		"a": echo[input](at("GET", "/x/{id}")),
		"b": echo[input](at("PUT", "/x/{the-rest}"), mcproc.Meta{OperationID: "a"}),
	}, nil)
	if got := fmt.Sprint(err); !strings.Contains(got, `the operation ID "a" is also used`) || !strings.Contains(got, "cannot tell the path") {
		t.Errorf("got %v", err)
	}
}
