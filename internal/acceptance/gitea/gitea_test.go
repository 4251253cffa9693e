package gitea

import (
	"encoding/base64"
	"maps"
	"net/http/httputil"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
	"github.com/mcproc/mcproc/internal/acceptance/caller"
	"github.com/mcproc/mcproc/mcproctest"
)

type object = map[string]any

const (
	filePath = "docs/launch plans/é 100%.md"
	fileText = "# Launch\n\nAt dawn.\n"
)

// serveMCP returns the URL of one MCP server, for all of Gitea's users.
func serveMCP(t *testing.T, gitea *service) string {
	t.Helper()
	// Gitea is the service that issued the tokens, so Authorization is forwarded.
	router := fromhttp.OpenAPI(httputil.NewSingleHostReverseProxy(gitea.url), gitea.document, &fromhttp.Options{
		AllowSlash: func(_ fromhttp.Operation, parameter string) bool { return parameter == "filepath" },
	})
	return caller.Serve(t, router)
}

func TestGitea(t *testing.T) {
	// Gitea may make its first user an administrator, so that is neither caller.
	gitea := startGitea(t, "founder", "alice", "bob")
	endpoint := serveMCP(t, gitea)

	for _, revision := range []string{mcproctest.Legacy, mcproctest.Modern} {
		t.Run(revision, func(t *testing.T) {
			s := story{
				alice:    caller.Connect(t, endpoint, revision, caller.Authorization("token "+gitea.tokens["alice"])),
				bob:      caller.Connect(t, endpoint, revision, caller.Authorization("token "+gitea.tokens["bob"])),
				stranger: caller.Connect(t, endpoint, revision, ""),
				repo:     "plans-" + revision,
			}
			// Each step builds on those before it.
			steps := []struct {
				name string
				run  func(*testing.T)
			}{
				{"Alice makes a private repository", s.makeRepository},
				{"she opens an issue", s.openIssue},
				{"an edit changes nothing else", s.editIssue},
				{"she reads a file by a path with slashes", s.readFile},
				{"she attaches a file", s.attachFile},
				{"others see none of it", s.othersSeeNothing},
				{"no path leaves its operation", s.pathsStayPut},
				{"calls at once keep their callers", s.callAtOnce},
				{"she deletes the repository", s.deleteRepository},
			}
			for _, step := range steps {
				if !t.Run(step.name, step.run) {
					return
				}
			}
		})
	}
}

// A story is what three callers of one MCP server do about Alice's repository.
type story struct {
	alice, bob, stranger *mcp.ClientSession
	repo                 string
}

// inRepo adds the arguments that name the repository.
func (s story) inRepo(args object) object {
	all := object{"owner": "alice", "repo": s.repo}
	maps.Copy(all, args)
	return all
}

func (s story) makeRepository(t *testing.T) {
	args := object{"body": object{"name": s.repo, "private": true, "auto_init": true}}
	repo := caller.Call[object](t, s.alice, "createCurrentUserRepo", args)
	if repo["full_name"] != "alice/"+s.repo || repo["private"] != true {
		t.Errorf("got %v, want a private repository of Alice's", repo)
	}
	caller.Refused(t, mcproc.CodeConflict, s.alice, "createCurrentUserRepo", args)
}

// openIssue sets every field that an edit could wipe by sending its zero value.
func (s story) openIssue(t *testing.T) {
	milestone := caller.Call[object](t, s.alice, "issueCreateMilestone", s.inRepo(object{"body": object{"title": "Spring"}}))
	issue := caller.Call[object](t, s.alice, "issueCreateIssue", s.inRepo(object{"body": object{
		"title":     "Launch",
		"body":      "Pick a day & a <place>.",
		"assignees": []string{"alice"},
		"milestone": milestone["id"],
		"due_date":  "2040-03-01T00:00:00Z",
		"ref":       "main",
	}}))
	for key, want := range (object{"number": 1.0, "title": "Launch", "body": "Pick a day & a <place>.", "ref": "main"}) {
		if issue[key] != want {
			t.Errorf("%s is %v, want %v", key, issue[key], want)
		}
	}
	for _, key := range []string{"assignees", "milestone", "due_date"} {
		if issue[key] == nil {
			t.Errorf("%s was not set", key)
		}
	}
}

func (s story) editIssue(t *testing.T) {
	first := s.inRepo(object{"index": 1})
	want := caller.Call[object](t, s.alice, "issueGetIssue", first)
	caller.Call[object](t, s.alice, "issueEditIssue", s.inRepo(object{"index": 1, "body": object{"title": "Launch in March"}}))
	got := caller.Call[object](t, s.alice, "issueGetIssue", first)

	want["title"] = "Launch in March"
	want["updated_at"] = got["updated_at"]
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the edited issue is\n%v\nwant\n%v", got, want)
	}
}

func (s story) readFile(t *testing.T) {
	content := base64.StdEncoding.EncodeToString([]byte(fileText))
	caller.Call[object](t, s.alice, "repoCreateFile", s.inRepo(object{
		"filepath": filePath, "body": object{"content": content},
	}))

	file := s.inRepo(object{"filepath": filePath, "ref": "main"})
	if got := caller.Call[object](t, s.alice, "repoGetContents", file); got["path"] != filePath || got["content"] != content {
		t.Errorf("got %v, want the file at %q", got, filePath)
	}
	if got := caller.Call[string](t, s.alice, "repoGetRawFile", file); got != fileText {
		t.Errorf("the raw file is %q, want %q", got, fileText)
	}
}

// attachFile sends a multipart body.
func (s story) attachFile(t *testing.T) {
	args := s.inRepo(object{"index": 1, "name": "plan.txt", "body": object{"attachment": []byte(fileText)}})
	got := caller.Call[object](t, s.alice, "issueCreateIssueAttachment", args)
	if got["name"] != "plan.txt" || got["size"] != float64(len(fileText)) {
		t.Errorf("got %v, want plan.txt of %d bytes", got, len(fileText))
	}
}

func (s story) othersSeeNothing(t *testing.T) {
	// Alice can make each of these calls, so a refusal is no mistake in the arguments.
	calls := map[string]object{
		"repoGet":         s.inRepo(nil),
		"issueGetIssue":   s.inRepo(object{"index": 1}),
		"issueEditIssue":  s.inRepo(object{"index": 1, "body": object{"title": "Mine"}}),
		"repoGetContents": s.inRepo(object{"filepath": filePath}),
		"repoGetRawFile":  s.inRepo(object{"filepath": filePath}),
	}
	for tool, args := range calls {
		caller.Call[any](t, s.alice, tool, args)
		caller.Refused(t, mcproc.CodeNotFound, s.bob, tool, args)
		caller.Refused(t, mcproc.CodeNotFound, s.stranger, tool, args)
	}
	caller.Refused(t, mcproc.CodeUnauthorized, s.stranger, "userGetCurrent", object{})

	type found struct {
		Data []object `json:"data"`
	}
	for name, session := range map[string]*mcp.ClientSession{"Alice": s.alice, "Bob": s.bob, "a stranger": s.stranger} {
		repos := caller.Call[found](t, session, "repoSearch", object{"q": s.repo}).Data
		sees := slices.ContainsFunc(repos, func(repo object) bool { return repo["name"] == s.repo })
		if sees != (session == s.alice) {
			t.Errorf("the search of %s found %v", name, repos)
		}
	}
}

func (s story) pathsStayPut(t *testing.T) {
	caller.Refused(t, mcproc.CodeBadRequest, s.alice, "repoGetRawFile", s.inRepo(object{"filepath": "../issues/1"}))
	caller.Refused(t, mcproc.CodeBadRequest, s.alice, "repoGet", object{"owner": "alice", "repo": s.repo + "/issues"})
	// GET /users/search is another operation than GET /users/{username}.
	caller.Refused(t, mcproc.CodeBadRequest, s.alice, "userGet", object{"username": "search"})
}

func (s story) callAtOnce(t *testing.T) {
	var callers sync.WaitGroup
	for name, session := range map[string]*mcp.ClientSession{"alice": s.alice, "bob": s.bob} {
		for range 5 {
			callers.Go(func() {
				user, err := mcproctest.Call[object](t, session, "userGetCurrent", object{})
				if err != nil || user["login"] != name {
					t.Errorf("%s was served as %v, with the error %v", name, user["login"], err)
				}
			})
		}
	}
	callers.Wait()
}

// deleteRepository gets a reply with no body.
func (s story) deleteRepository(t *testing.T) {
	caller.Call[any](t, s.alice, "repoDelete", s.inRepo(nil))
	caller.Refused(t, mcproc.CodeNotFound, s.alice, "repoGet", s.inRepo(nil))
}
