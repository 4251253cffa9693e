package openapi_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
)

func TestAListInAPathIsSplitAtCommas(t *testing.T) {
	a := serve(t, mcproc.Router{
		"tags":   echo[input](at("GET", "/tags/{tags}/of/{the-rest}")),
		"rest":   echo[input](at("GET", "/rest/{tags...}")),
		"bare":   echo[[]int](at("GET", "/bare/{input}")),
		"map":    echo[map[string][]int](at("GET", "/map/{ids}")),
		"near":   echo[input](at("GET", "/near/{near}")),
		"points": echo[input](at("GET", "/points/{points}")),
	})
	for path, want := range map[string]string{
		`/tags/a,b/of/c,d`:          `200 {"the-rest":"c,d","tags":["a","b"]}`,
		`/tags/a%2Cb,%2F,,%25/of/c`: `200 {"the-rest":"c","tags":["a,b","/","","%"]}`,
		`/tags/a%2cb/of/c`:          `200 {"the-rest":"c","tags":["a,b"]}`,
		`/tags/[a],[b]/of/c`:        `200 {"the-rest":"c","tags":["[a]","[b]"]}`,
		`/tags/["a","b"]/of/c`:      `200 {"the-rest":"c","tags":["a","b"]}`,
		`/rest/a/b,c`:               `200 {"tags":["a/b","c"]}`,
		`/near/x,1`:                 `200 {"near":{"x":1}}`,
		`/near/x,1,y`:               `400 *near: must be an object`,
		`/tags/[draft]/of/c`:        `200 {"the-rest":"c","tags":["[draft]"]}`,
		`/bare/1,2`:                 `200 [1,2]`,
		`/bare/1,x`:                 `400 *[1]: must be an integer`,
		`/map/1,2`:                  `200 {"ids":[1,2]}`,
		`/points/[{"x":1},{"x":2}]`: `200 {"points":[{"x":1},{"x":2}]}`,
	} {
		a.expect("GET "+path, want)
	}
}

func newHandler(t testing.TB, root mcproc.Node, opts openapi.Options) http.Handler {
	t.Helper()
	opts.Logger = slog.New(slog.DiscardHandler)
	handler, err := openapi.NewHandler(context.Background(), root, &opts)
	if err != nil {
		t.Fatal(err)
	}
	return handler
}

// get calls a handler directly, with the target as it stands.
func get(handler http.Handler, target *url.URL) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, "/", nil)
	request.URL = target
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	return recorder
}

func TestAnEscapedCommaStaysBesideBareCharacters(t *testing.T) {
	target, _ := url.Parse("/é%2Cb,c") // as curl sends it
	got := get(newHandler(t, echo[input](at("GET", "/{tags}")), openapi.Options{}), target).Body.String()
	if got != `{"tags":["é,b","c"]}` {
		t.Errorf("got %s", got)
	}
}

type everyStyle struct {
	Path   []string          `json:"path"`
	Text   string            `json:"text,omitempty"`
	Number float64           `json:"number,omitempty"`
	Tags   []string          `json:"tags,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	Nested []everyStyle      `json:"nested,omitempty"`
	Open   any               `json:"open,omitempty"`
}

// FuzzQuery sends any query, and then two texts in each style of the document.
func FuzzQuery(f *testing.F) {
	f.Add("text=a&tags[]=b&labels[c]=d&nested[0][path][0]=e", "a,b", "[c]")
	f.Add(`nested=[{"path":[]}]&open[a][]=1&number=1e400`, "%2C/", "é&=+")
	handler := newHandler(f, echo[everyStyle](at("GET", "/{path}")), openapi.Options{})
	f.Fuzz(func(t *testing.T, query, first, second string) {
		reply := get(handler, &url.URL{Path: "/" + first, RawPath: "/" + second, RawQuery: query})
		if reply.Code >= http.StatusInternalServerError || !json.Valid(reply.Body.Bytes()) {
			t.Fatalf("got %d %s", reply.Code, reply.Body)
		}
		if utf8.ValidString(first) && utf8.ValidString(second) {
			checkRoundTrip(t, handler, first, second)
		}
	})
}

func checkRoundTrip(t *testing.T, handler http.Handler, first, second string) {
	pair := []string{first, second}
	if joined := strings.TrimSpace(strings.Join(pair, ",")); joined[0] == '[' && json.Valid([]byte(joined)) {
		return // a JSON array is read as one
	}
	want := everyStyle{
		Path:   pair,
		Text:   first,
		Tags:   pair,
		Labels: map[string]string{"k": second},
		Nested: []everyStyle{{Path: pair}},
	}
	nested, _ := json.Marshal(want.Nested)
	query := url.Values{"text": {first}, "tags": pair, "labels[k]": {second}, "nested": {string(nested)}}
	target, err := url.Parse("/" + url.PathEscape(first) + "," + url.PathEscape(second) + "?" + query.Encode())
	if err != nil {
		t.Fatal(err)
	}
	reply := get(handler, target)
	var got everyStyle
	if err := json.Unmarshal(reply.Body.Bytes(), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s gave %d %s", target, reply.Code, reply.Body)
	}
}
