package task

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/sdk"
)

// Extension names the protocol's tasks extension, of which the SDK knows nothing.
const Extension = "io.modelcontextprotocol/tasks"

// The extension's methods.
const (
	MethodGet    = "tasks/get"
	MethodUpdate = "tasks/update"
	MethodCancel = "tasks/cancel"
)

// Params are those of all three methods.
type Params struct {
	mcp.ParamsBase
	TaskID string `json:"taskId"`
	// InputResponses stay raw, since the SDK's own type refuses a response of an unknown
	// kind, and the extension has those ignored.
	InputResponses map[string]json.RawMessage `json:"inputResponses,omitempty"`
}

// An Ack is the result of tasks/update and tasks/cancel.
type Ack struct {
	mcp.ResultBase
	ResultType string `json:"resultType"`
}

// NewAck returns an acknowledgement.
func NewAck() *Ack { return &Ack{ResultType: "complete"} }

// A Report is a task as a client sees it.
type Report struct {
	mcp.ResultBase
	ResultType     string    `json:"resultType"`
	TaskID         string    `json:"taskId"`
	Status         Status    `json:"status"`
	StatusMessage  string    `json:"statusMessage,omitempty"`
	CreatedAt      time.Time `json:"createdAt"`
	LastUpdatedAt  time.Time `json:"lastUpdatedAt"`
	TTLMs          int64     `json:"ttlMs"`
	PollIntervalMs int64     `json:"pollIntervalMs"`

	InputRequests mcp.InputRequestMap `json:"inputRequests,omitempty"`
	Result        json.RawMessage     `json:"result,omitempty"`
	Error         json.RawMessage     `json:"error,omitempty"`
}

// HandleType is the ResultType of a report that stands in for a tool's result.
const HandleType = "task"

// Handle returns the result of the tools/call that made t.
func (t *Task) Handle() *Report {
	handle := t.Report()
	handle.ResultType = HandleType
	return handle
}

// Report returns the result of tasks/get.
func (t *Task) Report() *Report {
	report := &Report{
		ResultType:     "complete",
		TaskID:         t.ID,
		Status:         t.Status,
		StatusMessage:  t.Progress.Message,
		CreatedAt:      t.Created,
		LastUpdatedAt:  t.Updated,
		TTLMs:          t.Expires.Sub(t.Created).Milliseconds(),
		PollIntervalMs: t.pollAdvice().Milliseconds(),
	}
	switch t.Status {
	case InputRequired:
		report.InputRequests = t.InputRequests()
	case Completed:
		report.Result = t.Result
	case Failed:
		report.Error = t.Result
		report.StatusMessage = t.Failure().Message
	}
	return report
}

// pollAdvice has a client learn of the end within a tenth of the time that it has waited.
func (t *Task) pollAdvice() time.Duration {
	const shortest, longest = 250 * time.Millisecond, 5 * time.Second
	return min(max(time.Since(t.Created)/10, shortest), longest)
}

// InputRequests returns the open questions.
func (t *Task) InputRequests() mcp.InputRequestMap {
	requests := mcp.InputRequestMap{}
	for key, q := range t.Questions {
		requests[key] = &mcp.ElicitParams{Mode: "form", Message: q.Message, RequestedSchema: sdk.Form(q.Form)}
	}
	return requests
}

// AnswersIn returns the answers to t's open questions among a client's responses.
func (t *Task) AnswersIn(responses map[string]json.RawMessage) (map[string]json.RawMessage, error) {
	answers := map[string]json.RawMessage{}
	for key := range t.Questions {
		raw, given := responses[key]
		if !given {
			continue
		}
		response := struct {
			Action  string                     `json:"action"`
			Content map[string]json.RawMessage `json:"content"`
		}{}
		err := json.Unmarshal(raw, &response)
		switch {
		case err == nil && response.Action == "accept" && response.Content == nil:
			answers[key] = json.RawMessage("{}")
		case err == nil && response.Action == "accept":
			answers[key], _ = json.Marshal(response.Content) // it was JSON a moment ago
		case err == nil && (response.Action == "decline" || response.Action == "cancel"):
			answers[key] = json.RawMessage("null")
		default:
			return nil, fmt.Errorf(`the response to %q must have the action "accept", "decline" or "cancel", `+
				"and its content must be an object", key)
		}
	}
	return answers, nil
}

// PendingKey is the key in a result's _meta that says, to a program, what the result's
// text says to a model: the call goes on as a task. Its value is a [Pending].
const PendingKey = "mcproc/task"

// Pending says how to poll for a task.
type Pending struct {
	ID         string `json:"id"`
	ResultTool string `json:"resultTool"`
}
