package fromhttp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
)

// The wanted texts are those of the table of styles in OpenAPI 3.0.4.
func TestEveryStyle(t *testing.T) {
	values := [3][2]string{
		{`{"type":"string"}`, `"a"`},
		{`{"type":"array","items":{"type":"integer"}}`, `[1,2]`},
		{`{"type":"object"}`, `{"R":1,"G":2}`},
	}
	for _, test := range []struct {
		in, style string
		explode   bool
		want      [3]string
	}{
		{"path", "simple", false, [3]string{"/a", "/1,2", "/R,1,G,2"}},
		{"path", "simple", true, [3]string{"/a", "/1,2", "/R=1,G=2"}},
		{"path", "label", false, [3]string{"/.a", "/.1,2", "/.R,1,G,2"}},
		{"path", "label", true, [3]string{"/.a", "/.1.2", "/.R=1.G=2"}},
		{"path", "matrix", false, [3]string{"/;X-Tag=a", "/;X-Tag=1,2", "/;X-Tag=R,1,G,2"}},
		{"path", "matrix", true, [3]string{"/;X-Tag=a", "/;X-Tag=1;X-Tag=2", "/;R=1;G=2"}},
		{"query", "form", false, [3]string{"/?X-Tag=a", "/?X-Tag=1%2C2", "/?X-Tag=R%2C1%2CG%2C2"}},
		{"query", "form", true, [3]string{"/?X-Tag=a", "/?X-Tag=1&X-Tag=2", "/?R=1&G=2"}},
		{"query", "spaceDelimited", false, [3]string{"/?X-Tag=a", "/?X-Tag=1+2", "/?X-Tag=R+1+G+2"}},
		{"query", "pipeDelimited", false, [3]string{"/?X-Tag=a", "/?X-Tag=1%7C2", "/?X-Tag=R%7C1%7CG%7C2"}},
		{"query", "deepObject", true, [3]string{"/?X-Tag=a", "/?X-Tag=1&X-Tag=2", "/?X-Tag%5BR%5D=1&X-Tag%5BG%5D=2"}},
		{"header", "simple", false, [3]string{"/ a", "/ 1,2", "/ R,1,G,2"}},
		{"header", "simple", true, [3]string{"/ a", "/ 1,2", "/ R=1,G=2"}},
		{"cookie", "form", true, [3]string{"/ X-Tag=a", "/ X-Tag=1; X-Tag=2", "/ R=1; G=2"}},
	} {
		path := "/"
		if test.in == "path" {
			path = "/{X-Tag}"
		}
		for i, value := range values {
			paths := fmt.Sprintf(`%q:{"get":{"operationId":"p","parameters":[
				{"name":"X-Tag","in":%q,"style":%q,"explode":%t,"schema":%s}]}}`, path, test.in, test.style, test.explode, value[0])
			session := connect(t, fromhttp.OpenAPI(mirror, document(paths), nil))
			wantEqual(t, outcome(call(t, session, "p", `{"X-Tag":`+value[1]+`}`)), "GET "+test.want[i])
		}
	}
}

const users = `
	"/u/{id}":{"get":{"operationId":"user"},"delete":{"operationId":"remove"}},
	"/u/me":{"get":{"operationId":"me"}},
	"/u/{id}.{format}":{"get":{"operationId":"export"}},
	"/u/{id}/keys":{"get":{"operationId":"keys"}},
	"/f/{id}":{"get":{"operationId":"file"}},
	"/f/{id}/{revision}/log":{"get":{"operationId":"log"}}`

var onlyFilesHaveSlashes = &fromhttp.Options{
	Filter:     func(op fromhttp.Operation) bool { return op.ID != "me" && op.ID != "log" },
	AllowSlash: func(op fromhttp.Operation, _ string) bool { return op.ID == "file" },
}

func TestAValueStaysInItsPlaceInThePath(t *testing.T) {
	const elsewhere = "id: has a value that leads to another operation"
	session := connect(t, fromhttp.OpenAPI(mirror, document(users), onlyFilesHaveSlashes))
	for _, test := range []struct{ tool, id, want string }{
		{"user", "a b?#%2F", "GET /u/a%20b%3F%23%252F"},
		{"user", "é", "GET /u/%C3%A9"},
		{"user", "", "must not be empty"},
		{"user", ".", `must not be empty, "." or ".."`},
		{"keys", "..", `must not be empty, "." or ".."`},
		{"user", "a/keys", `must have no "/"`},
		{"user", `a\keys`, `must have no "\"`},
		{"user", "a\n", "no control character"},
		{"user", "me", elsewhere},
		{"user", "7.csv", elsewhere},
		{"remove", "me", "DELETE /u/me"},
		{"keys", "me", "GET /u/me/keys"},
		{"file", "docs/a b.md", "GET /f/docs%2Fa%20b.md"},
		{"file", "docs/../../u/me", `".."`},
		{"file", "/etc", "must not be empty"},
		{"file", "a/1/log", elsewhere},
	} {
		id, _ := json.Marshal(test.id)
		wantContains(t, outcome(call(t, session, test.tool, `{"id":`+string(id)+`}`)), test.want)
	}
	wantEqual(t, outcome(call(t, session, "export", `{"id":7,"format":"csv"}`)), "GET /u/7.csv")
	wantContains(t, outcome(call(t, session, "export", `{"id":"7.1","format":"csv"}`)), `id: must have no "."`)
}

const tempting = `"/":{"post":{"operationId":"p",
	"parameters":[
		{"name":"authorization","in":"header"},{"name":"x_api_key","in":"header"},{"name":"Host","in":"header"},
		{"name":"X-HTTP-Method-Override","in":"header"},{"name":"X-Forwarded-For","in":"header"},
		{"name":"Connection","in":"header"},{"name":"token","in":"query","required":true},{"name":"session","in":"cookie"},
		{"name":"X-Tag","in":"header","schema":{"type":"string"}},
		{"name":"theme","in":"cookie","schema":{"type":"string"}},
		{"name":"page","in":"query","schema":{"type":"integer","default":1}},
		{"name":"ids","in":"query","explode":false,"schema":{"type":"array","items":{"type":"string"}}},
		{"name":"filter","in":"query","schema":{"type":"object"}}],
	"requestBody":{"content":{"application/x-www-form-urlencoded":{"schema":{"type":"object"}}}}}}`

func TestNoArgumentSetsWhoCallsOrWhatIsCalled(t *testing.T) {
	session := connect(t, fromhttp.OpenAPI(mirror, document(tempting), nil))
	wantEqual(t, len(listed(t, session)["p"].InputSchema.(map[string]any)["properties"].(map[string]any)), 6)
	for arguments, want := range map[string]string{
		`{}`:                                  "POST /",
		`{"page":"2","body":{"a":["b&c",1]}}`: "POST /?page=2 a=b%26c&a=1",
		`{"token":"x"}`:                       "token: unknown key",
		`{"filter":{"Token":"x"}}`:            `filter: must not have the key "Token"`,
		`{"filter":{"access_token[]":"x"}}`:   "filter: must not have the key",
		`{"filter":{"page":"-1"}}`:            `filter: must not have the key "page"`,
		`{"body":{"_method":"DELETE"}}`:       `body._method: must not have the key`,
		`{"body":{"token":"x"}}`:              `body.token: must not have the key`,
		`{"X-Tag":"a\r\nHost: b"}`:            "X-Tag: goes in a header",
		`{"theme":"a; session=b"}`:            "theme: goes in a cookie",
		`{"ids":["a,b"]}`:                     `ids: must have no "," inside an item`,
	} {
		if got := outcome(call(t, session, "p", arguments)); !strings.HasPrefix(got, want) || (want == "POST /" && got != want) {
			t.Errorf("%s: got %s, want %s", arguments, got, want)
		}
	}
}

func withBody(content string) []byte {
	return document(`"/":{"patch":{"operationId":"p","requestBody":{"content":{` + content + `}}}}`)
}

func TestEveryKindOfBody(t *testing.T) {
	const patch = `"application/json":{"schema":{"type":"object","properties":{
		"id":{"type":"integer"},"due":{"type":"string","nullable":true},"note":{"type":"string","default":"none"}}}}`
	const binary = `"application/octet-stream":{"schema":{"type":"string","format":"binary"}}`
	for _, test := range []struct{ content, body, want string }{
		{patch, `{"id":"9007199254740993","due":null,"note":null}`, `PATCH / {"id":9007199254740993,"due":null}`},
		{`"text/plain":{"schema":{"type":"string"}}`, `"a \"b\""`, `PATCH / a "b"`},
		{binary, `"aGk="`, "PATCH / hi"},
		{binary, `"hi!"`, "base64"},
	} {
		session := connect(t, fromhttp.OpenAPI(mirror, withBody(test.content), nil))
		wantContains(t, outcome(call(t, session, "p", `{"body":`+test.body+`}`)), test.want)
	}

	upload := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("file")
		must(t, err)
		content, _ := io.ReadAll(file)
		_, _ = fmt.Fprint(w, header.Filename, " ", string(content), " ", r.Form["tags"], r.Form["meta"])
	})
	session := connect(t, fromhttp.OpenAPI(upload, withBody(`"multipart/form-data":{"schema":{"type":"object","properties":{
		"file":{"type":"string","format":"binary"},"tags":{"type":"array","items":{"type":"string"}},"meta":{"type":"object"}}}}`), nil))
	result := call(t, session, "p", `{"body":{"file":"aGk=","tags":["a","b"],"meta":{"n":1}}}`)
	wantEqual(t, outcome(result), `file.txt hi [a b] [{"n":1}]`)
}

type tenantKey struct{}

// whoCalls tells all that a service could go by.
var whoCalls = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	host, _, _ := strings.Cut(r.Host, ":")
	address, _, _ := strings.Cut(r.RemoteAddr, ":")
	r.Header.Del("Accept")
	_, _ = fmt.Fprintln(w, host, address, r.TLS != nil, r.Context().Value(tenantKey{}), r.Header)
})

type headerTransport struct {
	http.RoundTripper
	header http.Header
}

func (h headerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name := range h.header {
		r.Header.Set(name, h.header.Get(name))
	}
	return h.RoundTripper.RoundTrip(r)
}

func TestTheServiceSeesTheCaller(t *testing.T) {
	const proxied = "X-Forwarded-For:[203.0.113.9]]\n"
	sent := http.Header{"Authorization": {"a"}, "X-Api-Key": {"k"}, "Cookie": {"c=1"}, "X-Forwarded-For": {"203.0.113.9"}}
	for want, headers := range map[string][]string{
		"Authorization:[a] X-Api-Key:[k] " + proxied: nil,
		"Cookie:[c=1] " + proxied:                    {"cookie"},
		proxied:                                      {},
	} {
		router := fromhttp.OpenAPI(whoCalls, document(users), &fromhttp.Options{Headers: headers})
		server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
		must(t, mcproc.NewRegistrar(router, nil).Register(server, t.Context()))
		handler := mcproc.NewHandler(server, nil)
		site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), tenantKey{}, "acme")))
		}))
		t.Cleanup(site.Close)
		client := &http.Client{Transport: headerTransport{site.Client().Transport, sent}}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
			Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: site.URL, HTTPClient: client}, nil)
		must(t, err)
		wantEqual(t, outcome(call(t, session, "me", `{}`)), "127.0.0.1 127.0.0.1 true acme map["+want)
		must(t, session.Close())
	}
}

func TestACallerWithNoRequestDoesNotLookLocal(t *testing.T) {
	prepare := func(r *http.Request) error {
		r.Header.Set("Authorization", "mine")
		if r.URL.Path != "/v2/u/me" {
			return errors.New(secret)
		}
		return nil
	}
	options := &fromhttp.Options{Prepare: prepare, BasePath: new("v2/")}
	session := connect(t, fromhttp.OpenAPI(whoCalls, document(users), options))
	wantEqual(t, outcome(call(t, session, "me", `{}`)), "mcproc.invalid 192.0.2.1 false <nil> map[Authorization:[mine]]\n")
	wantEqual(t, outcome(call(t, session, "user", `{"id":"a"}`)), "INTERNAL_SERVER_ERROR")
}

func FuzzRequest(f *testing.F) {
	f.Add("a", "b", "c")
	f.Add("a/keys", "token", "x&token=1")
	f.Add("%2e%2e", "a\x00[", "\r\n")
	type seen struct {
		*http.Request
		pattern, id string
	}
	var last *seen
	mux := http.NewServeMux()
	for _, pattern := range []string{"/", "/u/{id}", "/u/me", "/u/{id}/keys"} {
		mux.HandleFunc(pattern, func(_ http.ResponseWriter, r *http.Request) { last = &seen{r, r.Pattern, r.PathValue("id")} })
	}
	endpoints, err := mcproc.Endpoints(f.Context(), fromhttp.OpenAPI(mux, document(`"/u/me":{"post":{"operationId":"z"}},
		"/u/{id}":{"post":{"operationId":"p","parameters":[
			{"name":"free","in":"query","schema":{"type":"object"}},{"name":"X-Tag","in":"header","schema":{"type":"string"}}],
			"requestBody":{"content":{"multipart/form-data":{"schema":{"type":"object"}}}}}}`), nil))
	must(f, err)

	f.Fuzz(func(t *testing.T, id, key, value string) {
		free := map[string]string{key: value}
		input, _ := json.Marshal(map[string]any{"id": id, "free": free, "X-Tag": value, "body": free})
		last = nil
		err := endpoints[0].Invoke(t.Context(), mcproc.Call{Input: input})
		if err != nil {
			wantEqual(t, endpoints[0].PublicError(err).Code, mcproc.CodeBadRequest)
			wantEqual(t, last, nil)
			return
		}
		asJSONHasIt := func(text string) string { return string([]rune(text)) }
		key = asJSONHasIt(key)
		value = asJSONHasIt(value)
		must(t, last.ParseMultipartForm(1<<20))
		wantEqual(t, last.pattern, "/u/{id}")
		wantEqual(t, last.id, asJSONHasIt(id))
		wantEqual(t, last.URL.Query().Get(key), value)
		wantEqual(t, last.PostForm.Get(key), value)
		wantEqual(t, last.Header.Get("X-Tag"), value)
		wantEqual(t, last.Form.Has("token"), false)
	})
}
