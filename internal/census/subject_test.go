package census

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

// subject is a type, served as a tool that takes and returns it.
type subject struct {
	name    string
	carrier reflect.Type // the type itself if it is a plain struct, or else a struct with it under "v"
	tool    *mcp.Tool
	session *mcp.ClientSession

	received reflect.Value // by the handler, in the last call
	reply    reflect.Value
}

// serve connects a real client to a tool for one type.
func serve(t *testing.T, goType reflect.Type, opts ...mcproc.Option) (*subject, error) {
	t.Helper()
	s := &subject{name: goType.String(), carrier: goType}
	if goType.Kind() != reflect.Struct || decodesItself(goType) {
		s.carrier = reflect.StructOf([]reflect.StructField{{Name: "V", Type: goType, Tag: `json:"v"`}})
	}
	s.reply = reflect.Zero(s.carrier)
	signature := reflect.FuncOf([]reflect.Type{s.carrier}, []reflect.Type{s.carrier}, false)
	handler := reflect.MakeFunc(signature, func(in []reflect.Value) []reflect.Value {
		s.received = in[0]
		return []reflect.Value{s.reply}
	})

	router := mcproc.Router{"p": mcproc.NewFunc(handler.Interface(), nil, opts...)}
	registrar := mcproc.NewRegistrar(router, &mcproc.RegistrarOptions{Logger: slog.New(slog.DiscardHandler)})
	if err := registrar.Load(t.Context()); err != nil {
		return nil, err
	}
	s.session = mcproctest.Connect(t, registrar, &mcproctest.Options{ProtocolVersion: mcproctest.Modern})
	listed, err := s.session.ListTools(t.Context(), nil)
	if err != nil {
		return nil, err
	}
	s.tool = listed.Tools[0]
	return s, nil
}

func mustServe(t *testing.T, goType reflect.Type, opts ...mcproc.Option) *subject {
	t.Helper()
	s, err := serve(t, goType, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// call returns the text of the result, and whether the call succeeded.
func (s *subject) call(t *testing.T, arguments []byte) (text string, ok bool) {
	t.Helper()
	result, err := s.session.CallTool(t.Context(), &mcp.CallToolParams{Name: "p", Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatalf("%s: %v", s.name, err)
	}
	if len(result.Content) > 0 {
		text = result.Content[0].(*mcp.TextContent).Text
	}
	return text, !result.IsError
}

// node is as much of a schema as the census reads.
type node struct {
	Type       string
	Ref        string `json:"$ref"`
	AnyOf      []*node
	Items      *node
	Properties map[string]*node
	Required   []string

	AdditionalProperties json.RawMessage
}

func (s *subject) inputSchema(t *testing.T) *node {
	t.Helper()
	var root node
	if err := json.Unmarshal(encode(t, s.tool.InputSchema), &root); err != nil {
		t.Fatal(err)
	}
	return &root
}

func encode(t *testing.T, v any) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// marshal and unmarshal are encoding/json, for types whose methods may panic.
func marshal(v reflect.Value) (data []byte, err error) {
	defer recoverInto(&err)
	return json.Marshal(v.Addr().Interface())
}

func unmarshal(t reflect.Type, data []byte) (v reflect.Value, err error) {
	defer recoverInto(&err)
	v = reflect.New(t).Elem()
	return v, json.Unmarshal(data, v.Addr().Interface())
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
}
