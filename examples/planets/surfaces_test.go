package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

const testToken = "test-token"

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	if r = r.Clone(r.Context()); b != "" {
		r.Header.Set("Authorization", "Bearer "+string(b))
	}
	return http.DefaultTransport.RoundTrip(r)
}

func serve(t *testing.T) string {
	t.Helper()
	crash := func(context.Context, struct{}) (string, error) { panic("the database password") }
	router := mcproc.Router{
		"v1":    newRouter(open(t, ":memory:"), quiet),
		"crash": mcproc.NewProcedure(crash, mcproc.Tool{}),
	}
	handler, err := newHandler(t.Context(), router, newRegistrar(router, nil, quiet), config{token: testToken}, quiet)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func send(t *testing.T, token bearer, method, url, body string) (int, string) {
	t.Helper()
	return sendWith(t, token, method, url, body, http.Header{})
}

func sendWith(t *testing.T, token bearer, method, url, body string, header http.Header) (int, string) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	request.Header = header
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Transport: token}).Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

func parse(t *testing.T, text string) (value map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return value
}

func TestEverySurfaceGivesTheSameOutcome(t *testing.T) {
	const notFound = `{"defined":false,"code":"NOT_FOUND","message":"Not Found"}`
	for _, test := range []struct {
		name, path, input string
		method, route     string
		token             bearer
		status            int
		want              string
	}{
		{"good", "v1/planet/get", `{"id":3}`, "GET", "/planets/3", "", 200,
			`{"id":3,"name":"Earth","kind":"terrestrial","radiusKm":6371,"distanceAu":1}`},
		{"declared error", "v1/planet/get", `{"id":42}`, "GET", "/planets/42", "", 404,
			`{"defined":true,"code":"NOT_FOUND","message":"Planet not found","data":{"id":42}}`},
		{"invalid", "v1/planet/list", `{"limit":500}`, "GET", "/planets?limit=500", "", 400,
			`{"defined":false,"code":"BAD_REQUEST","message":"Input validation failed",
				"data":{"issues":[{"path":["limit"],"message":"limit: must be at most 100, got 500"}]}}`},
		{"unauthorized", "v1/planet/create", `{}`, "POST", "/planets", "", 401,
			`{"defined":false,"code":"UNAUTHORIZED","message":"Authentication is required"}`},
		{"authorized", "v1/planet/create", `{"name":"earth","kind":"gas","radiusKm":1,"distanceAu":1}`, "POST", "/planets", testToken, 409,
			`{"defined":true,"code":"CONFLICT","message":"A planet has that name"}`},
		{"panicking", "crash", `{}`, "POST", "/crash", "", 500,
			`{"defined":false,"code":"INTERNAL_SERVER_ERROR","message":"Internal Server Error"}`},
		{"hidden", "v1/planet/delete", `{"id":3}`, "DELETE", "/planets/3", "", 404, notFound},
		{"absent", "v1/planet/explode", `{"id":3}`, "POST", "/explosions", "", 404, notFound},
	} {
		t.Run(test.name, func(t *testing.T) {
			base, want := serve(t), parse(t, test.want)

			body := map[string]string{"POST": test.input}[test.method]
			status, text := send(t, test.token, test.method, base+"/api"+test.route, body)
			if status != test.status || !reflect.DeepEqual(parse(t, text), want) {
				t.Errorf("REST: got %d %s", status, text)
			}

			status, text = send(t, test.token, "POST", base+"/rpc/"+test.path, `{"json":`+test.input+`}`)
			inner, _ := parse(t, text)["json"].(map[string]any)
			if delete(inner, "status"); status != test.status || !reflect.DeepEqual(inner, want) {
				t.Errorf("RPC: got %d %s", status, text)
			}

			session := dial(t, overHTTP(base, test.token), "", nil)
			tool := strings.ReplaceAll(test.path, "/", "_")
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(test.input)})
			if test.want == notFound {
				if err == nil || !strings.Contains(err.Error(), `unknown tool "`+tool+`"`) {
					t.Errorf("MCP: got %v, %v", result, err)
				}
			} else if err != nil || result.IsError != (test.status != 200) || !reflect.DeepEqual(parse(t, result.Content[0].(*mcp.TextContent).Text), want) {
				t.Errorf("MCP: got %+v, %v", result, err)
			}
		})
	}
}

func TestAWrongTokenIsRefused(t *testing.T) {
	if status, _ := send(t, "wrong", "GET", serve(t)+"/api/planets", ""); status != http.StatusUnauthorized {
		t.Errorf("got %d", status)
	}
}

func TestTheReferencePageNeedsNoOtherHost(t *testing.T) {
	base := serve(t)
	_, page := send(t, "", "GET", base+"/docs/", "")
	if strings.Contains(page, `src="http`) || strings.Contains(page, `href="http`) || !strings.Contains(page, "/docs/swagger-ui-bundle.js") {
		t.Errorf("got %s", page)
	}
	if status, _ := send(t, "", "GET", base+"/docs/swagger-ui-bundle.js", ""); status != http.StatusOK {
		t.Errorf("the script: got %d", status)
	}
	for token, showsDelete := range map[bearer]bool{"": false, testToken: true} {
		if _, document := send(t, token, "GET", base+"/openapi.json", ""); strings.Contains(document, `"delete"`) != showsDelete {
			t.Errorf("token %q: want the delete operation shown: %v", token, showsDelete)
		}
	}
}
