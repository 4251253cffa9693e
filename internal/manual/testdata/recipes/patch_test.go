package page

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/oapi-codegen/nullable"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
	"github.com/mcproc/mcproc/openapi"
)

func storedIssue() Issue {
	return Issue{ID: 7, Title: "Crash", Assignee: "ada", Labels: map[string]string{"area": "editor", "kind": "bug"}}
}

func TestAbsentNullAndSet(t *testing.T) {
	session := mcproctest.Connect(t, mcproc.NewRegistrar(router, nil), nil)
	rest, err := openapi.NewHandler(t.Context(), router, nil)
	must(t, err)

	for patch, change := range map[string]func(*Issue){
		`{"id":7,"title":"Crash on save"}`: func(i *Issue) { i.Title = "Crash on save" },
		`{"id":7,"assignee":"grace"}`:      func(i *Issue) { i.Assignee = "grace" },
		`{"id":7,"assignee":null}`:         func(i *Issue) { i.Assignee = "" },
		`{"id":7,"title":null}`:            func(*Issue) {},
		`{"id":7,"labels":{"area":null,"size":"small"}}`: func(i *Issue) {
			i.Labels = map[string]string{"kind": "bug", "size": "small"}
		},
	} {
		want := storedIssue()
		change(&want)

		issues[7] = storedIssue()
		got, err := mcproctest.Call[Issue](t, session, "issue_update", json.RawMessage(patch))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s over MCP gave %+v, %v; want %+v", patch, got, err, want)
		}

		issues[7] = storedIssue()
		request := httptest.NewRequest("PATCH", "/issues/7", strings.NewReader(patch))
		request.Header.Set("Content-Type", "application/json")
		reply := httptest.NewRecorder()
		rest.ServeHTTP(reply, request)
		if reply.Code != http.StatusOK || !reflect.DeepEqual(issues[7], want) {
			t.Errorf("%s over REST gave %d, %+v; want %+v", patch, reply.Code, issues[7], want)
		}
	}
}

func TestTheSchemaOffersNull(t *testing.T) {
	session := mcproctest.Connect(t, mcproc.NewRegistrar(router, nil), nil)
	list, err := session.ListTools(t.Context(), nil)
	must(t, err)
	properties := list.Tools[0].InputSchema.(map[string]any)["properties"].(map[string]any)
	assignee, err := json.Marshal(properties["assignee"])
	must(t, err)
	const want = `{"anyOf":[{"type":"string"},{"type":"null"}],"description":"Send null to unassign the issue"}`
	if string(assignee) != want {
		t.Errorf("got %s, want %s", assignee, want)
	}
}

func TestARuleDoesNotSeeIntoTheWrapper(t *testing.T) {
	type input struct {
		Name nullable.Nullable[string] `json:"name,omitempty" validate:"max=4"`
	}
	echo := func(_ context.Context, in input) (string, error) { return in.Name.Get() }
	session := mcproctest.Connect(t, mcproc.NewRegistrar(mcproc.Router{"echo": mcproc.NewProcedure(echo)}, nil), nil)
	got, err := mcproctest.Call[string](t, session, "echo", map[string]any{"name": "too long"})
	if err != nil || got != "too long" {
		t.Errorf("got %q, %v; the page says that the rule lets this pass", got, err)
	}
}
