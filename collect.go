package mcproc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/budget"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/selection"
)

// Collect gathers the events of a handler that returns an iterator into one tool
// result: {"items":[...],"truncated":false}. Without it, the result is the last event.
//
// It stops the iterator after limit events, or before the result would be too large.
// truncated is true only if an event was left out, so the iterator is asked for one
// more than is kept. Other outputs, and other transports, stay as they are.
func Collect(limit int) Option {
	return optionFunc(func(c *config) error {
		if limit < 1 {
			return fmt.Errorf("the limit of Collect is %d; give one of at least 1", limit)
		}
		c.collect = limit
		return nil
	})
}

const itemsKey = "items"

// collectsEvents reports whether every result of t is a collected one.
func (t *tool) collectsEvents() bool { return t.collect > 0 && t.event != nil }

// collectedSchema returns the schema of a result, given that of an event.
func collectedSchema(event json.RawMessage) json.RawMessage {
	list := schemadoc.Parse(schemadoc.Wrap(schemadoc.ListOf(event), itemsKey, true, false))
	truncated := json.RawMessage(`{"type":"boolean","description":"Whether later items were left out."}`)
	return list.
		With("properties", list.Properties().With("truncated", truncated).JSON()).
		With("required", schemadoc.List(schemadoc.String(itemsKey), schemadoc.String("truncated"))).
		JSON()
}

// collecting returns a form that gathers events, and renders any other output as
// plain does.
func (m *mcpCall) collecting(plain replyForm[*mcp.CallToolResult], renderer toolRenderer) replyForm[*mcp.CallToolResult] {
	m.collector = newCollector(renderer)
	m.needsEvent = false
	form := plain
	form.collected = m.collector.result
	form.render = func(ctx context.Context, v any, header http.Header) (*mcp.CallToolResult, error) {
		if m.isCollecting() {
			return m.collector.add(ctx, v, header)
		}
		return plain.render(ctx, v, header)
	}
	return form
}

// isCollecting reports whether what is sent are events for the collector. An iterator
// inside an interface shows only when it begins.
func (m *mcpCall) isCollecting() bool {
	return m.collector != nil && (m.endpoint.event != nil || m.streaming.Load())
}

// collector gathers the events of one call.
type collector struct {
	toolRenderer

	mu        sync.Mutex // an interceptor may send from another goroutine
	items     []json.RawMessage
	files     []mcp.Content
	room      int64 // the bytes that are left for events
	trail     selection.Trail
	truncated bool
}

func newCollector(renderer toolRenderer) *collector {
	c := &collector{toolRenderer: renderer}
	c.room = budget.RoomIn(c.gathered(), c.limit)
	return c
}

// add keeps an event if there is room for it. It returns the event's own result, for
// a progress notification.
func (c *collector) add(ctx context.Context, v any, header http.Header) (*mcp.CallToolResult, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.truncated || len(c.items) == c.collect {
		return c.leaveOut()
	}
	switch c.kindOfValue(v) {
	case OutputNone:
		if c.output != nil && isNil(v) {
			return nil, returnedNothing()
		}
	case OutputFile:
		v, _ = c.untypedFile(v, header) // as a value, in which a file has a reference
	case OutputMCP:
		return nil, fmt.Errorf("mcproc: Collect cannot gather a %T; yield plain values", v)
	}

	alone := c.toolRenderer
	alone.selection = c.selection.Under(itemsKey)
	alone.limit = budget.LimitOfItem(c.room)
	result, data, err := alone.embedding(ctx, v, []string{itemsKey, strconv.Itoa(len(c.items))}, &c.trail)
	if err != nil && !errors.Is(err, budget.ErrExceeded) {
		return nil, err
	}
	if err != nil || !c.spend(data, result.Content[1:]) {
		return c.leaveOut()
	}
	c.items = append(c.items, data)
	c.files = append(c.files, result.Content[1:]...)
	return result, nil
}

// spend reports whether an event fits, and counts it if so.
func (c *collector) spend(data []byte, files []mcp.Content) bool {
	size := budget.SizeOfItem(data, c.isStructured())
	if len(files) > 0 {
		encoded, _ := json.Marshal(files) // text and bytes always encode
		size += int64(len(encoded))
	}
	if size > c.room {
		return false
	}
	c.room -= size
	return true
}

func (c *collector) leaveOut() (*mcp.CallToolResult, error) {
	c.truncated = true
	return &mcp.CallToolResult{}, nil
}

// skip leaves out an event that was found too large before it got here.
func (c *collector) skip() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.truncated = true
}

// isFull reports whether the iterator may stop. A nil collector takes every event.
func (c *collector) isFull() bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.truncated
}

func (c *collector) result() *mcp.CallToolResult {
	c.mu.Lock()
	defer c.mu.Unlock()
	result := c.gathered()

	// The events were cut one by one, so the paths have yet to meet the keys around them.
	_, _ = c.selection.Apply([]byte(`{"items":[],"truncated":false}`), &c.trail) // it is valid
	c.advise(result, c.selection.Advice(&c.trail))

	ranOutOfRoom := c.truncated && len(c.items) < c.collect
	if ranOutOfRoom && c.selector != nil {
		c.advise(result, `The next item would make the result too large. To get more, name only the parts that you need in the argument "fields".`)
	}
	return result
}

// gathered returns the result of the events so far.
func (c *collector) gathered() *mcp.CallToolResult {
	data := schemadoc.Object{}.
		With(itemsKey, schemadoc.List(c.items...)).
		With("truncated", strconv.AppendBool(nil, c.truncated)).
		JSON()
	content := append([]mcp.Content{&mcp.TextContent{Text: string(data)}}, c.files...)
	if !c.isStructured() {
		return &mcp.CallToolResult{Content: content}
	}
	return &mcp.CallToolResult{Content: content, StructuredContent: data}
}
