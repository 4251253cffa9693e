package mcproc_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
	"github.com/mcproc/mcproc/rpc"
)

type (
	// Member has a secret that only a Convert hides.
	Member struct{ Name, Hash string }
	// sealedMember has one that its own method sends.
	sealedMember struct{ Member }
	hasName      interface{ memberName() string }

	login struct {
		ID       int    `json:"id" jsonschema:"readOnly"`
		Password string `json:"password,omitempty" jsonschema:"writeOnly"`
		Hash     string `json:"hash" jsonschema:"-"`
		Deputy   *login `json:"deputy,omitempty"`
	}
)

func (m Member) memberName() string                 { return m.Name }
func (s sealedMember) MarshalJSON() ([]byte, error) { return json.Marshal(s.Member) }

var (
	ann      = Member{"ann", "SECRET"}
	annLogin = login{ID: 1, Password: "SECRET", Hash: "SECRET"}

	memberByPointer = mcproc.Convert(
		func(m *Member) ([]string, error) { return []string{m.Name}, nil },
		func(names []string) (*Member, error) { return &Member{Name: names[0]}, nil })
	memberByInterface = mcproc.Convert(
		func(m hasName) ([]string, error) { return []string{m.memberName()}, nil },
		func(names []string) (hasName, error) { return Member{Name: names[0]}, nil })
	memberRedacted = mcproc.Convert(
		func(m *Member) (Member, error) { return Member{Name: m.Name}, nil },
		func(m Member) (*Member, error) { return &m, nil })
)

func oneEvent[E any](event E, opts ...mcproc.Option) mcproc.Node {
	return returning(iter.Seq2[E, error](func(yield func(E, error) bool) { yield(event, nil) }), opts...)
}

func errorWithData[D any](data D, opts ...mcproc.Option) mcproc.Node {
	conflict := mcproc.ErrorType[D]{Code: mcproc.CodeConflict}
	return failing(conflict.New(data), append(opts, conflict)...)
}

func postTo(handler http.Handler, path, body string) string {
	request := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, request)
	return reply.Body.String()
}

// repliesOf calls p with no arguments over MCP, REST and RPC.
func repliesOf(t *testing.T, p mcproc.Node) []string {
	t.Helper()
	root := mcproc.Router{"p": p}
	rest, err := openapi.NewHandler(t.Context(), root, nil)
	must(t, err)
	remote, err := rpc.NewHandler(t.Context(), root, nil)
	must(t, err)
	return []string{text(call(t, only(t, modern, p), "p", "{}")), postTo(rest, "/p", "{}"), postTo(remote, "/p", "{}")}
}

func TestSecretsStayOffEveryTransport(t *testing.T) {
	openOutput := mcproc.Schema{Output: json.RawMessage(`{"type":"object"}`)}
	namesOutput := mcproc.Schema{Output: json.RawMessage(`{"type":"array"}`)}
	for name, test := range map[string]struct {
		procedure mcproc.Node
		want      string
	}{
		"a converted pointer":    {returning(&ann, memberByPointer), `["ann"]`},
		"its value":              {returning(ann, memberByPointer), `["ann"]`},
		"its value in an any":    {returning(map[string]any{"m": ann}, memberByPointer), `{"m":["ann"]}`},
		"a redacted copy":        {returning(&ann, memberRedacted), `{"Name":"ann","Hash":""}`},
		"an implementation":      {returning([]any{ann, &ann}, memberByInterface), `[["ann"],["ann"]]`},
		"an interface":           {returning[hasName](sealedMember{ann}, memberByInterface, namesOutput), `["ann"]`},
		"an interface as event":  {oneEvent[hasName](sealedMember{ann}, memberByInterface), `["ann"]`},
		"an interface as data":   {errorWithData[hasName](sealedMember{ann}, memberByInterface), `"data":["ann"]`},
		"embedded, in an any":    {returning([]any{struct{ Member }{ann}}, memberByPointer), "INTERNAL_SERVER_ERROR"},
		"tags":                   {returning(login{Deputy: &annLogin}), `{"id":0,"deputy":{"id":1}}`},
		"tags in an any":         {returning[any]([]any{annLogin}), `[{"id":1}]`},
		"tags in an event":       {oneEvent(annLogin), `{"id":1}`},
		"tags in error data":     {errorWithData(annLogin), `"data":{"id":1}`},
		"tags under a Schema":    {returning(annLogin, openOutput), `{"id":1}`},
		"a Convert of any error": {errorWithData(io.EOF, errorsAsText), `"data":"EOF"`},
	} {
		t.Run(name, func(t *testing.T) {
			for _, reply := range repliesOf(t, test.procedure) {
				if !strings.Contains(reply, test.want) || strings.Contains(reply, "SECRET") {
					t.Errorf("got %s, want %s and no secret", reply, test.want)
				}
			}
		})
	}
}

var errorsAsText = mcproc.Convert(
	func(err error) (string, error) { return err.Error(), nil },
	func(text string) (error, error) { return fmt.Errorf("%s", text), nil })

func TestAnEmbeddedConvertedTypeIsALoadError(t *testing.T) {
	for _, p := range []mcproc.Node{
		returning(struct{ Member }{ann}, memberByPointer),
		taking[struct{ *Member }](memberByPointer),
	} {
		endpoints, err := mcproc.Endpoints(t.Context(), p)
		must(t, err)
		_, err = endpoints[0].Schemas()
		wantContains(t, fmt.Sprint(err), "embeds mcproc_test.Member", "make it a named field")
	}
}

type selfSendingLogin struct{ Login login }

func (s selfSendingLogin) MarshalJSON() ([]byte, error) { return json.Marshal(s.Login) }

func TestWhatCannotHoldInAMarshalerIsWarnedOf(t *testing.T) {
	var log logs
	serve(t, modern, mcproc.Router{
		"output":    returning(selfSendingLogin{}),
		"data":      errorWithData(selfSendingLogin{}),
		"converted": returning(sealedMember{}, memberByPointer),
	}, &mcproc.RegistrarOptions{Logger: log.logger()})
	wantContains(t, log.String(), "output type: mcproc_test.selfSendingLogin marshals itself", "login.Password",
		"error CONFLICT: data type", "the Convert of mcproc_test.Member")
}

func describeLogin(_ context.Context, in login) (string, error) {
	if in.Deputy != nil {
		return fmt.Sprintf("id %d, deputy %d", in.ID, in.Deputy.ID), nil
	}
	return fmt.Sprintf("id %d, password %q, hash %q", in.ID, in.Password, in.Hash), nil
}

func TestOnlyARouteSetsAReadOnlyKey(t *testing.T) {
	root := mcproc.Router{
		"create": mcproc.NewProcedure(describeLogin),
		"update": mcproc.NewProcedure(describeLogin, mcproc.Meta{Method: "POST", Path: "/logins/{id}"}),
		"open":   mcproc.NewProcedure(describeLogin, mcproc.Schema{Input: json.RawMessage(`{"type":"object"}`)}),
		"read":   mcproc.NewProcedure(describeLogin, mcproc.Resource{URITemplate: "login://all/{id}"}),
	}
	session := serve(t, modern, root, nil)
	wantEqual(t, outcome(call(t, session, "create", `{"id":7,"password":"p"}`)), `id 0, password "p", hash ""`)
	wantContains(t, outcome(call(t, session, "create", `{"hash":"h"}`)), "hash: unknown key")
	wantEqual(t, outcome(call(t, session, "open", `{"id":7,"hash":"h"}`)), `id 0, password "", hash ""`)
	wantEqual(t, outcome(call(t, session, "update", `{"id":7,"deputy":{"id":8}}`)), "id 7, deputy 0")

	resource, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "login://all/7"})
	must(t, err)
	wantContains(t, resource.Contents[0].Text, "id 7")
	rest, err := openapi.NewHandler(t.Context(), root, nil)
	must(t, err)
	wantContains(t, postTo(rest, "/logins/7", `{"deputy":{"id":8}}`), "id 7, deputy 0")
}

func TestAClientKeepsWhatItsServerTakesAndSends(t *testing.T) {
	e := endpointOf(t, echo[login]())
	data, err := e.MarshalInput(login{ID: 1, Password: "p", Hash: "h"})
	must(t, err)
	wantEqual(t, string(data), `{"id":1,"password":"p"}`)

	var got login
	must(t, e.Unmarshal([]byte(`{"id":1,"password":"p","hash":"h","new":true}`), &got))
	wantEqual(t, got, login{ID: 1})
}

func TestNoMadeUpValueReachesAConvertFunction(t *testing.T) {
	type userID int
	type assignment struct {
		Assignee userID `json:"assignee,omitempty"`
	}
	var calls logs
	lookUp := mcproc.Convert(
		func(id userID) (string, error) {
			_, err := fmt.Fprintf(&calls, "encode(%d)", id)
			return "ann@example.com", err
		},
		func(address string) (userID, error) {
			_, _ = fmt.Fprintf(&calls, "decode(%q)", address)
			return 0, io.EOF
		})
	got := outcome(call(t, only(t, modern, taking[assignment](lookUp)), "p", `{"assignee":"x"}`))
	wantEqual(t, got, `assignee: is not a valid value, got "x"; see its description in the schema`)
	wantEqual(t, calls.String(), `decode("x")`)
}

func TestAValueThatContainsItselfIsAMaskedError(t *testing.T) {
	var self any
	self = &self
	for _, p := range []mcproc.Node{returning(self), errorWithData(self), oneEvent(self)} {
		for _, reply := range repliesOf(t, p) {
			wantContains(t, reply, "INTERNAL_SERVER_ERROR")
		}
	}
}

// closeCount is a body that counts how often it is closed.
type closeCount struct {
	io.Reader
	closed int
}

func (c *closeCount) Close() error {
	c.closed++
	return nil
}

func TestAFileThatIsNotSentIsStillClosed(t *testing.T) {
	type upload struct{ File mcproc.File }
	type output struct {
		Skipped   *mcproc.File  `json:"-"`
		Hidden    []mcproc.File `jsonschema:"-"`
		WriteOnly mcproc.File   `jsonschema:"writeOnly"`
		Converted upload
	}
	var bodies [4]closeCount
	p := returning(output{
		Skipped:   &mcproc.File{Body: &bodies[0]},
		Hidden:    []mcproc.File{{Body: &bodies[1]}},
		WriteOnly: mcproc.File{Body: &bodies[2]},
		Converted: upload{mcproc.File{Body: &bodies[3]}},
	}, mcproc.Convert(func(upload) (bool, error) { return true, nil }, func(bool) (upload, error) { return upload{}, nil }))

	wantEqual(t, text(call(t, only(t, modern, p), "p", "{}")), `{"Converted":true}`)
	wantEqual(t, bodies, [4]closeCount{{closed: 1}, {closed: 1}, {closed: 1}, {closed: 1}})
}

func TestAFileInARawResultIsClosed(t *testing.T) {
	body := closeCount{Reader: strings.NewReader("hi")}
	raw := &mcp.CallToolResult{StructuredContent: map[string]any{"f": mcproc.File{Body: &body}}}
	wantJSON(t, call(t, only(t, modern, returning(raw)), "p", "{}").StructuredContent, `{"f":"aGk="}`)
	wantEqual(t, body.closed, 1)
}
