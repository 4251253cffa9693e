package sdk

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/safe"
)

// AddTool encodes and decodes each schema several times, which would be most of
// the cost of a server for each request. The real schemas have passed [VetTool].
// So while a server that has no sessions is being filled, AddTool is shown tiny
// placeholders. If the SDK changes how it looks at schemas, the probe at the end
// of this file turns them off: registering is then slower, but still right.

var (
	objectPlaceholder = []byte(`{"type":"object"}`)
	nullPlaceholder   = []byte("null")
)

// A Filling is one batch of features being added to one server.
type Filling struct {
	placeholders atomic.Bool
	underWay     sync.WaitGroup
}

// Begin adds middleware to server, and starts the batch. The middleware must call
// [Filling.Wait] before it lists anything.
func (f *Filling) Begin(server *mcp.Server, middleware mcp.Middleware) {
	f.underWay.Add(1)
	server.AddReceivingMiddleware(middleware)
	// In this order, a client that connects after the check meets the middleware.
	f.placeholders.Store(placeholdersWork() && !hasSessions(server))
}

// End finishes the batch. From here on every schema is the real one.
func (f *Filling) End() {
	f.placeholders.Store(false)
	f.underWay.Done()
}

// Wait returns once the batch has ended.
func (f *Filling) Wait() { f.underWay.Wait() }

func hasSessions(server *mcp.Server) bool {
	for range server.Sessions() {
		return true
	}
	return false
}

// A Schema is a JSON Schema as the SDK holds it for a tool of ours.
type Schema struct {
	filling  *Filling
	tool     string
	document json.RawMessage

	isInput    bool
	alwaysReal bool
	// awaitsTypeCheck is true for an input that AddTool has not looked at yet.
	awaitsTypeCheck atomic.Bool
	// awaitsListing is true for an input that is about to be written into a list.
	awaitsListing atomic.Bool
}

// SetInput makes s the input schema of a tool in the batch f.
func (s *Schema) SetInput(f *Filling, tool string, document json.RawMessage, usesHeaders bool) {
	s.SetOutput(f, tool, document)
	s.isInput = true
	s.awaitsTypeCheck.Store(true)
	s.alwaysReal = usesHeaders // a call that arrives meanwhile must have its headers checked
}

// SetOutput makes s the output schema of a tool in the batch f.
func (s *Schema) SetOutput(f *Filling, tool string, document json.RawMessage) {
	s.filling = f
	s.tool = tool
	s.document = document
}

// ExpectListing spares the schemas of a list the look at the stack, which would be a fifth
// of the list's cost. A call that comes in between gets the real schema, which is also right.
func ExpectListing(tools []*mcp.Tool) {
	for _, tool := range tools {
		if tool == nil {
			continue
		}
		if s, ok := tool.InputSchema.(*Schema); ok {
			s.awaitsListing.Store(true)
		}
	}
}

// Origin returns the batch and the tool that s was made for.
func (s *Schema) Origin() (f *Filling, tool string) { return s.filling, s.tool }

// MarshalJSON returns the schema, or a placeholder. AddTool looks first at the
// type of the input, which must be an object. For its other looks null will do.
func (s *Schema) MarshalJSON() ([]byte, error) {
	switch {
	case s.alwaysReal:
		return s.document, nil
	case s.filling.placeholders.Load():
		if s.awaitsTypeCheck.Swap(false) {
			return objectPlaceholder, nil
		}
		return nullPlaceholder, nil
	case !s.isInput, s.awaitsListing.Swap(false):
		return s.document, nil
	case isSeekingHeaders():
		// On each call in 2026-07-28 the SDK decodes the schema, to look for x-mcp-header.
		// This one has none, so the SDK comes to the same end with null.
		return nullPlaceholder, nil
	}
	return s.document, nil
}

// placeholdersWork reports whether AddTool takes the placeholders, and whether a
// list has the real schemas afterwards.
var placeholdersWork = sync.OnceValue(func() bool {
	works, _ := safe.Get(probePlaceholders) // a panic means no
	return works
})

func probePlaceholders() bool {
	document := json.RawMessage(`{"type":"object","title":"real"}`)
	var filling Filling
	var input, output Schema
	input.SetInput(&filling, "probe", document, false)
	output.SetOutput(&filling, "probe", document)

	server := newScratchServer(nil)
	filling.placeholders.Store(true)
	server.AddTool(&mcp.Tool{Name: "probe", InputSchema: &input, OutputSchema: &output}, nil)
	filling.placeholders.Store(false)

	page, err := listDirectly[*mcp.ListToolsResult](context.Background(), server, "tools/list", &mcp.ListToolsParams{})
	if err != nil {
		return false
	}
	listed, err := json.Marshal(page)
	return err == nil && bytes.Count(listed, document) == 2
}
