package gitea

import (
	"encoding/json"
	"fmt"
	"net/http/httputil"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
	"github.com/mcproc/mcproc/internal/acceptance/caller"
	"github.com/mcproc/mcproc/mcproctest"
)

// A model that knows no tool's name, and has little room for results, does a job.
func TestGiteaThroughSearch(t *testing.T) {
	gitea := startGitea(t, "founder", "alice")
	imported := fromhttp.OpenAPI(httputil.NewSingleHostReverseProxy(gitea.url), gitea.document, nil)
	router := mcproc.Group(imported, mcproc.Select{}, mcproc.Tool{MaxResultBytes: 12_000})
	endpoint := caller.ServeWith(t, router, &mcproc.RegistrarOptions{Search: &mcproc.Search{}})

	for _, revision := range []string{mcproctest.Legacy, mcproctest.Modern} {
		t.Run(revision, func(t *testing.T) {
			m := model{t, caller.Connect(t, endpoint, revision, caller.Authorization("token "+gitea.tokens["alice"]))}
			list, err := json.Marshal(caller.Tools(t, m.session))
			t.Logf("the list takes %d bytes", len(list))
			if err != nil || len(list) >= 3000 {
				t.Errorf("the list takes %d bytes, %v", len(list), err)
			}

			repo := "found-" + revision
			m.use(m.find("create a repository", "createCurrentUserRepo"), object{"body": object{"name": repo}})
			open := m.find("create an issue", "issueCreateIssue")
			for i := range 10 {
				m.use(open, object{"owner": "alice", "repo": repo, "body": object{"title": fmt.Sprint("Step ", i)}})
			}

			issues := m.find("list the issues of a repository", "issueListIssues")
			args := object{"owner": "alice", "repo": repo}
			advice := caller.Refused(t, mcproc.CodePayloadTooLarge, m.session, issues.CallWith, object{"name": issues.Name, "arguments": args})
			if issues.CallWith != "call_read_tool" || !strings.Contains(advice, `"fields"`) {
				t.Errorf("%s advises: %s", issues.CallWith, advice)
			}
			args["fields"] = []string{"title", "user.login"}
			if got := m.use(issues, args); strings.Count(got, `{"title":"Step `) != 10 || !strings.Contains(got, `"user":{"login":"alice"}}`) {
				t.Errorf("got %s", got)
			}

			remove := m.find("delete a repository", "repoDelete")
			delete(args, "fields")
			caller.Refused(t, mcproc.CodeBadRequest, m.session, "call_read_tool", object{"name": remove.Name, "arguments": args})
			m.use(remove, args)
			caller.Refused(t, mcproc.CodeNotFound, m.session, "repoGet", args)
		})
	}
}

type model struct {
	t       *testing.T
	session *mcp.ClientSession
}

type hit struct{ Name, CallWith string }

// find returns the hit that a model would pick.
func (m model) find(query, want string) hit {
	m.t.Helper()
	hits := caller.Call[struct{ Tools []hit }](m.t, m.session, "search_tools", object{"query": query}).Tools
	for _, found := range hits {
		if found.Name == want {
			return found
		}
	}
	m.t.Fatalf("%q finds %v, and not %s", query, hits, want)
	return hit{}
}

// use returns a result's JSON, with its keys in order.
func (m model) use(found hit, args object) string {
	m.t.Helper()
	data, err := json.Marshal(caller.Call[any](m.t, m.session, found.CallWith, object{"name": found.Name, "arguments": args}))
	if err != nil {
		m.t.Fatal(err)
	}
	return string(data)
}
