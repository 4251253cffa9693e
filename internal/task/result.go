package task

import (
	"encoding/json"
	"errors"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/sdk"
)

// OutcomeOf returns the outcome of a run whose tool gave result, or else failure.
func OutcomeOf(result *mcp.CallToolResult, failure *jsonrpc.Error) (Outcome, error) {
	if failure != nil {
		data, err := json.Marshal(failure)
		return Outcome{Error: data, IsFailure: true}, err
	}
	if result.InputRequests != nil || result.RequestState != "" {
		questions, err := questionsIn(result.InputRequests)
		return Outcome{Questions: questions}, err
	}
	data, err := json.Marshal(storedResult{
		Meta:              result.Meta,
		Content:           append([]mcp.Content{}, result.Content...), // never null
		StructuredContent: result.StructuredContent,
		IsError:           result.IsError,
		ResultType:        "complete",
	})
	return Outcome{Result: data, IsFailure: result.IsError}, err
}

// storedResult is a tool's result as revision 2026-07-28 has it. The SDK's own type has
// no way to set the ResultType.
type storedResult struct {
	Meta              mcp.Meta      `json:"_meta,omitempty"`
	Content           []mcp.Content `json:"content"`
	StructuredContent any           `json:"structuredContent,omitempty"`
	IsError           bool          `json:"isError,omitempty"`
	ResultType        string        `json:"resultType"`
}

var errAskedByHand = errors.New("mcproc: a task cannot ask through a result's InputRequests or RequestState; use Ask")

func questionsIn(requests mcp.InputRequestMap) (map[string]Question, error) {
	if len(requests) == 0 {
		return nil, errAskedByHand
	}
	questions := map[string]Question{}
	for key, request := range requests {
		elicit, ok := request.(*mcp.ElicitParams)
		if !ok || elicit == nil {
			return nil, errAskedByHand
		}
		form, ok := elicit.RequestedSchema.(sdk.Form)
		if !ok {
			return nil, errAskedByHand
		}
		questions[key] = Question{Message: elicit.Message, Form: json.RawMessage(form)}
	}
	return questions, nil
}

// ToolResult returns the result of a task that is Completed. Its structured content
// and the values in each _meta are [json.RawMessage], so that no number is rounded.
func (t *Task) ToolResult() (*mcp.CallToolResult, error) {
	if result, ok := plainResult(t.Result); ok {
		return result, nil
	}
	var decoded mcp.CallToolResult
	if err := json.Unmarshal(t.Result, &decoded); err != nil {
		return nil, fmt.Errorf("the stored result of a task is damaged: %w", err)
	}
	result := &mcp.CallToolResult{Meta: decoded.Meta, Content: decoded.Content, IsError: decoded.IsError}
	stored := schemadoc.Parse(t.Result)
	if structured := stored.Get("structuredContent"); structured != nil {
		result.StructuredContent = structured
	}
	restoreMeta(result.Meta, t.Result)
	var blocks []json.RawMessage
	_ = json.Unmarshal(stored.Get("content"), &blocks) // it has just been read as a list
	for i, content := range result.Content {
		restoreContentMeta(content, blocks[i])
	}
	return result, nil
}

// plainResult reads the usual result, which has only texts and structured content, in
// one pass. The SDK would decode the structured content too, at twice the cost of a call.
func plainResult(data json.RawMessage) (_ *mcp.CallToolResult, ok bool) {
	var plain struct {
		Content []struct {
			Type string `json:"type"`
			Text string `json:"text"`
		} `json:"content"`
		StructuredContent jsontext.Value `json:"structuredContent"`
		IsError           bool           `json:"isError"`
		ResultType        string         `json:"resultType"`
	}
	if jsonv2.Unmarshal(data, &plain, jsonv2.RejectUnknownMembers(true)) != nil {
		return nil, false
	}
	result := &mcp.CallToolResult{Content: []mcp.Content{}, IsError: plain.IsError}
	for _, block := range plain.Content {
		if block.Type != "text" {
			return nil, false
		}
		result.Content = append(result.Content, &mcp.TextContent{Text: block.Text})
	}
	if plain.StructuredContent != nil {
		result.StructuredContent = json.RawMessage(plain.StructuredContent)
	}
	return result, true
}

// restoreMeta replaces the decoded values of an object's _meta with their JSON.
func restoreMeta(meta mcp.Meta, object json.RawMessage) {
	if len(meta) == 0 {
		return
	}
	var exact struct {
		Meta map[string]json.RawMessage `json:"_meta"`
	}
	_ = json.Unmarshal(object, &exact) // meta was decoded from it
	for key := range meta {
		meta[key] = exact.Meta[key]
	}
}

func restoreContentMeta(content mcp.Content, block json.RawMessage) {
	switch content := content.(type) {
	case *mcp.TextContent:
		restoreMeta(content.Meta, block)
	case *mcp.ImageContent:
		restoreMeta(content.Meta, block)
	case *mcp.AudioContent:
		restoreMeta(content.Meta, block)
	case *mcp.ResourceLink:
		restoreMeta(content.Meta, block)
	case *mcp.EmbeddedResource:
		restoreMeta(content.Meta, block)
		if content.Resource != nil {
			restoreMeta(content.Resource.Meta, schemadoc.Parse(block).Get("resource"))
		}
	}
}

// Failure returns the error of a task that has Failed.
func (t *Task) Failure() *jsonrpc.Error {
	failure := new(jsonrpc.Error)
	if json.Unmarshal(t.Result, failure) != nil {
		return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "The task failed"}
	}
	return failure
}
