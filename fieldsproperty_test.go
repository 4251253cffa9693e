package mcproc_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/intercept"
	"github.com/mcproc/mcproc/openapi"
	"github.com/mcproc/mcproc/rpc"
)

// Vault is exported, so that random structs can embed it. The secret stands in its
// tags too, from where it could reach a schema or, as a default, a handler.
type Vault struct {
	Label string `json:"label"`
	Pin   string `json:"pin" validate:"required,startswith=s3" jsonschema:"default=s3cr3t"`
}

const vaultLabel = "in-plain-sight"

// vaultNest is a random value with a Vault inside.
type vaultNest struct {
	value reflect.Value
	// input returns the JSON of such a value, with the given members in the Vault.
	input func(members string) string
}

// randomNest wraps a Vault in up to four layers. Interfaces are for outputs only.
func randomNest(random *rand.Rand, withInterfaces bool) vaultNest {
	vault := Vault{Label: vaultLabel, Pin: secret}
	n := vaultNest{reflect.ValueOf(vault), func(members string) string { return "{" + members + "}" }}
	if random.IntN(2) == 0 {
		n.value = embedVault(random, vault)
	}
	for range random.IntN(5) {
		n = n.wrap(random, withInterfaces)
	}
	return n.inField()
}

// embedVault may put a field beside the Vault that has the Pin's key or its Go name.
func embedVault(random *rand.Rand, vault Vault) reflect.Value {
	embedded := reflect.ValueOf([]any{vault, &vault}[random.IntN(2)])
	rivals := []reflect.StructField{
		{Name: "Other", Tag: `json:"other,omitempty"`},
		{Name: "Other", Tag: `json:"pin,omitempty"`},
		{Name: "Other", Tag: `json:"PIN,omitempty"`},
		{Name: "Pin", Tag: `json:"outer,omitempty"`},
	}
	rival := rivals[random.IntN(len(rivals))]
	rival.Type = reflect.TypeFor[string]()
	fields := []reflect.StructField{{Name: "Vault", Type: embedded.Type(), Anonymous: true}, rival}
	outer := reflect.New(reflect.StructOf(fields))
	outer.Elem().Field(0).Set(embedded)
	return outer.Elem()
}

func (n vaultNest) wrap(random *rand.Rand, withInterfaces bool) vaultNest {
	t := n.value.Type()
	switch random.IntN(6) {
	case 0:
		pointer := reflect.New(t)
		pointer.Elem().Set(n.value)
		return n.within(pointer, "%s")
	case 1:
		return n.within(reflect.Append(reflect.Zero(reflect.SliceOf(t)), n.value, n.value), "[%s]")
	case 2:
		array := reflect.New(reflect.ArrayOf(1, t)).Elem()
		array.Index(0).Set(n.value)
		return n.within(array, "[%s]")
	case 3:
		entries := reflect.MakeMap(reflect.MapOf(reflect.TypeFor[string](), t))
		entries.SetMapIndex(reflect.ValueOf("k"), n.value)
		return n.within(entries, `{"k":%s}`)
	case 4:
		if withInterfaces {
			return n.within(reflect.ValueOf(new(n.value.Interface())).Elem(), "%s")
		}
	}
	return n.inField()
}

func (n vaultNest) inField() vaultNest {
	outer := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "V", Type: n.value.Type(), Tag: `json:"v"`}})).Elem()
	outer.Field(0).Set(n.value)
	return n.within(outer, `{"v":%s}`)
}

func (n vaultNest) within(value reflect.Value, format string) vaultNest {
	return vaultNest{value, func(members string) string { return fmt.Sprintf(format, n.input(members)) }}
}

// vaultsIn returns the Vaults of a decoded input.
func vaultsIn(v reflect.Value) (vaults []Vault) {
	switch v.Kind() {
	case reflect.Pointer:
		return vaultsIn(v.Elem())
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, item := range v.Seq2() {
			vaults = append(vaults, vaultsIn(item)...)
		}
	case reflect.Struct:
		if vault, ok := reflect.TypeAssert[Vault](v); ok {
			return []Vault{vault}
		}
		return vaultsIn(v.Field(0))
	}
	return vaults
}

// transports serves one router in every way.
type transports struct {
	t         *testing.T
	session   *mcp.ClientSession
	rest, rpc http.Handler
	document  []byte
	log       logs
}

func serveEverywhere(t *testing.T, era string, root mcproc.Node) *transports {
	t.Helper()
	s := &transports{t: t}
	root = mcproc.Group(root, mcproc.LogTo(s.log.logger()), mcproc.Use(intercept.Log(s.log.logger())))
	s.session = serve(t, era, root, nil)
	var err error
	s.rest, err = openapi.NewHandler(t.Context(), root, nil)
	must(t, err)
	s.rpc, err = rpc.NewHandler(t.Context(), root, nil)
	must(t, err)
	s.document, err = openapi.Document(t.Context(), root, nil)
	must(t, err)
	return s
}

func (s *transports) post(handler http.Handler, target, body string) string {
	request := httptest.NewRequestWithContext(s.t.Context(), http.MethodPost, target, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	reply, _ := io.ReadAll(recorder.Body)
	return string(reply)
}

func (s *transports) read(uri string) string {
	return replyOrError(s.session.ReadResource(s.t.Context(), &mcp.ReadResourceParams{URI: uri}))
}

func (s *transports) prompt(name string, arguments map[string]string) string {
	return replyOrError(s.session.GetPrompt(s.t.Context(), &mcp.GetPromptParams{Name: name, Arguments: arguments}))
}

func replyOrError(result any, err error) string {
	if wire, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return encode(wire)
	}
	return encode(result)
}

// repliesWith returns every reply that carries out, by the way that it takes.
func repliesWith(t *testing.T, era string, out reflect.Value, hide mcproc.Option) (replies map[string]string, log string) {
	v := out.Interface()
	typed := reflect.MakeFunc(reflect.FuncOf(nil, []reflect.Type{out.Type()}, false), func([]reflect.Value) []reflect.Value {
		return []reflect.Value{out}
	})
	var events iter.Seq2[any, error] = func(yield func(any, error) bool) { yield(v, nil) }
	failure := &mcproc.Error{Code: mcproc.CodeInternal, Data: v, Err: errors.New("a cause to log")}
	meta := mcp.Meta{"m": v}
	s := serveEverywhere(t, era, mcproc.Group(mcproc.Router{
		"typed":       mcproc.NewFunc(typed.Interface(), nil, mcproc.Tool{}, mcproc.Resource{URI: "x://typed"}),
		"any":         returning(v),
		"events":      returning(events),
		"error":       failing(failure, mcproc.Tool{}, mcproc.Resource{URI: "x://error"}, mcproc.Prompt{}),
		"structured":  returning(&mcp.CallToolResult{StructuredContent: v}),
		"meta":        returning(&mcp.CallToolResult{Meta: meta}),
		"contentMeta": returning(&mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Meta: meta}}}),
		"readMeta":    returning(&mcp.ReadResourceResult{Meta: meta}, mcproc.Resource{URI: "x://meta"}),
		"promptMeta":  returning(&mcp.GetPromptResult{Meta: meta}, mcproc.Prompt{}),
	}, hide))

	replies = map[string]string{}
	for _, name := range []string{"typed", "any", "events", "error"} {
		replies["REST "+name] = s.post(s.rest, "/"+name, `{}`)
		replies["RPC "+name] = s.post(s.rpc, "/"+name, `{}`)
	}
	for _, name := range []string{"typed", "any", "events", "error", "structured", "meta", "contentMeta"} {
		replies["tool "+name] = encode(call(t, s.session, name, ""))
	}
	for _, uri := range []string{"x://typed", "x://error", "x://meta"} {
		replies[uri] = s.read(uri)
	}
	for _, name := range []string{"error", "promptMeta"} {
		replies["prompt "+name] = s.prompt(name, nil)
	}
	return replies, s.log.String()
}

func TestAHiddenValueNeverLeaves(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 1))
	ways := []mcproc.Option{
		mcproc.Fields[Vault]{Hide: goNames("Pin")},
		mcproc.Fields[*Vault]{Only: goNames("Label")},
		mcproc.Options{mcproc.Fields[Vault]{WriteOnly: goNames("Pin")}, mcproc.Fields[Vault]{Only: goNames("Pin", "Label")}},
	}
	for i := range 90 {
		out := randomNest(random, true).value
		replies, log := repliesWith(t, []string{legacy, modern}[i%2], out, ways[i%len(ways)])
		for way, reply := range replies {
			if strings.Contains(reply, secret) || !strings.Contains(reply, vaultLabel) {
				t.Fatalf("%v, by %s: %s", out.Type(), way, reply)
			}
		}
		wantContains(t, log, "a cause to log")
		wantAbsent(t, log, secret)
	}

	// The same search finds the value wherever nothing hides it.
	replies, _ := repliesWith(t, modern, reflect.ValueOf(Vault{vaultLabel, secret}), mcproc.Options{})
	for _, reply := range replies {
		wantContains(t, reply, secret)
	}
}

func TestNoInputSetsAWithheldField(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 2))
	ways := []mcproc.Option{
		mcproc.Fields[Vault]{Hide: goNames("Pin")},
		mcproc.Fields[Vault]{Only: goNames("Label")},
		mcproc.Fields[Vault]{ReadOnly: goNames("Pin")},
	}
	openings := []mcproc.Option{
		mcproc.Options{},
		mcproc.Validation{IgnoreUnknown: new(true)},
		mcproc.Schema{Input: json.RawMessage(`{"properties":{"v":{}}}`)},
	}
	for i := range 90 {
		in := randomNest(random, false)
		var got []Vault
		signature := reflect.FuncOf([]reflect.Type{in.value.Type()}, []reflect.Type{reflect.TypeFor[string]()}, false)
		handler := reflect.MakeFunc(signature, func(arguments []reflect.Value) []reflect.Value {
			got = append(got, vaultsIn(arguments[0])...)
			return []reflect.Value{reflect.ValueOf("ran")}
		})
		opening := random.IntN(len(openings))
		p := mcproc.NewFunc(handler.Interface(), nil, ways[i%len(ways)], openings[opening], mcproc.Tool{})
		get := mcproc.NewFunc(handler.Interface(), nil, ways[i%len(ways)], openings[opening], mcproc.Meta{Method: "GET"},
			mcproc.Prompt{}, mcproc.Resource{URITemplate: "x://in{?v}"})
		s := serveEverywhere(t, []string{legacy, modern}[i%2], mcproc.Router{"p": p, "get": get})
		wantAbsent(t, string(s.document)+encode(tools(t, s.session))+s.log.String(), secret)

		s.sendEverywhere(in.input(`"label":"a"`))
		if len(got) < 3 {
			t.Fatalf("%v, opening %d: only %d clean calls ran", in.value.Type(), opening, len(got))
		}
		for _, member := range []string{
			`"pin":"s3t"`, `"Pin":"s3t"`, `"PIN":"s3t"`, `"p\u0069n":"s3t"`, `"p_in":"s3t"`, `"pin":null,"pin":"s3t"`,
			`"Vault":{"pin":"s3t"}`, `"Vault.Pin":"s3t"`,
		} {
			s.sendEverywhere(in.input(`"label":"a",` + member))
		}
		for _, vault := range got {
			if vault.Pin != "" {
				t.Fatalf("%v, opening %d: the handler got %+v", in.value.Type(), opening, vault)
			}
		}
	}
}

// sendEverywhere sends an input whose one key is "v": as JSON, and as a parameter.
func (s *transports) sendEverywhere(input string) {
	_, _ = s.session.CallTool(s.t.Context(), &mcp.CallToolParams{Name: "p", Arguments: json.RawMessage(input)})
	s.post(s.rest, "/p", input)
	s.post(s.rpc, "/p", `{"json":`+input+`}`)

	v := input[len(`{"v":`) : len(input)-1]
	query := url.Values{"v": {v}}.Encode()
	s.prompt("get", map[string]string{"v": v})
	s.read("x://in?" + query)
	for _, target := range []string{"/get?" + query, "/get?v[label]=a&v[pin]=s3t", "/get?v[0][label]=a&v[0][pin]=s3t"} {
		s.rest.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(s.t.Context(), http.MethodGet, target, nil))
	}
}
