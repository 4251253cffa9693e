// Package task keeps long calls: their state, the steps that change it, and their
// forms in the protocol's tasks extension.
//
// Any replica may change a task at any time. So each step is a function of the task as
// it was read, and [Store.Change] writes the outcome only if nobody else has written since.
package task

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// A Task is one long call.
type Task struct {
	ID       string
	User     string // empty if the caller had none
	Revision int64
	Expires  time.Time

	// Input is the tool's arguments, until the task finishes.
	Input json.RawMessage
	// Result is the tool's result if the task is Completed, and a JSON-RPC error if it has Failed.
	Result json.RawMessage

	State
}

// State is the part of a task that an engine does not look into. It is stored as JSON,
// so a key may be added, but never renamed or given another meaning.
type State struct {
	Version int       `json:"version"`
	Tool    string    `json:"tool"`
	Status  Status    `json:"status"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	// Scopes are those that the caller had at admission.
	Scopes []string `json:"scopes,omitempty"`
	// Forms is the revision of the protocol whose forms the client can show. It is
	// empty if the client cannot be asked.
	Forms    string   `json:"forms,omitempty"`
	Progress Progress `json:"progress,omitzero"`

	// RunNumber is that of the latest run. A worker with an earlier number may write nothing.
	RunNumber int `json:"run,omitempty"`
	// Running says that the latest run has begun, and has not said how it ended.
	Running bool `json:"running,omitempty"`
	Crashes int  `json:"crashes,omitempty"`
	// Interrupted says that the task Failed because a run was cut off.
	Interrupted bool `json:"interrupted,omitempty"`

	Questions map[string]Question `json:"questions,omitempty"`
	// Answers holds null for a question that was declined.
	Answers map[string]json.RawMessage `json:"answers,omitempty"`
}

// A Status is how far a task has come, in the words of the extension.
type Status string

// The statuses.
const (
	Working       Status = "working"
	InputRequired Status = "input_required"
	Completed     Status = "completed" // also with a result that is a tool's error
	Failed        Status = "failed"
	Cancelled     Status = "cancelled"
)

// Progress is what a handler last reported.
type Progress struct {
	Done    float64 `json:"done,omitempty"`
	Total   float64 `json:"total,omitempty"`
	Message string  `json:"message,omitempty"`
}

// A Question waits for the user's answer.
type Question struct {
	Message string          `json:"message"`
	Form    json.RawMessage `json:"form"`
}

// New returns a task that has yet to be stored.
func New(tool, user string, input json.RawMessage, ttl time.Duration) Task {
	created := now()
	return Task{
		ID:       rand.Text(),
		User:     user,
		Revision: 1,
		Expires:  created.Add(ttl),
		Input:    input,
		State:    State{Version: version, Tool: tool, Status: Working, Created: created, Updated: created},
	}
}

// now is as exact as engines must be.
func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// isID reports whether [New] could have made id. No other text reaches an engine.
func isID(id string) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	const shortest, longest = 26, 64 // a later Go may make rand.Text longer
	return len(id) >= shortest && len(id) <= longest && strings.Trim(id, alphabet) == ""
}

// IsFinished reports whether t will never change again.
func (t *Task) IsFinished() bool { return t.Status != Working && t.Status != InputRequired }

// The steps follow. Each that returns a bool reports whether it changed the task.

// Cancel ends a task that is not finished.
func (t *Task) Cancel() bool {
	if t.IsFinished() {
		return false
	}
	t.finish(Cancelled, nil)
	return true
}

// Discard ends and deletes a task whose id nobody knows.
func (t *Task) Discard() bool {
	t.finish(Cancelled, nil)
	t.Expires = now()
	return true
}

// Answer takes the answers to open questions, and ignores all others. With the last of
// them, the task is due to run again.
func (t *Task) Answer(answers map[string]json.RawMessage) bool {
	taken := map[string]json.RawMessage{}
	for key := range t.Questions {
		if answer, given := answers[key]; given {
			taken[key] = answer
		}
	}
	if len(taken) == 0 {
		return false
	}
	t.Questions = maps.Clone(t.Questions)
	maps.DeleteFunc(t.Questions, func(key string, _ Question) bool { return taken[key] != nil })
	maps.Copy(taken, t.Answers)
	t.Answers = taken
	if len(t.Questions) == 0 {
		t.Status = Working
	}
	return true
}

// maxRepeats keeps a call that kills its process from doing so for good.
const maxRepeats = 3

// begin starts the next run, unless the last one crashed and may not be repeated.
func (t *Task) begin(repeatable bool) bool {
	if t.Status != Working {
		return false
	}
	if t.Running {
		t.Crashes++
		if !repeatable {
			t.interrupt(mayHaveHadEffect)
			return true
		}
		if t.Crashes > maxRepeats {
			t.interrupt(keptCrashing)
			return true
		}
	}
	t.RunNumber++
	t.Running = true
	return true
}

const (
	mayHaveHadEffect = "The server stopped while the call was running. It may have had its effect, so check before you repeat it."
	keptCrashing     = "The server stopped each time that the call was running. It may have had its effect."
)

func (t *Task) interrupt(message string) {
	failure, _ := json.Marshal(&jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: message}) // text always encodes
	t.finish(Failed, failure)
	t.Interrupted = true
	t.Progress.Message = message
}

func (t *Task) park(questions map[string]Question) {
	t.Status = InputRequired
	t.Running = false
	t.Questions = questions
}

// finish drops all that the caller sent, which may hold secrets.
func (t *Task) finish(status Status, result json.RawMessage) {
	t.Status = status
	t.Result = result
	t.Running = false
	t.Progress = Progress{}
	t.Input = nil
	t.Questions = nil
	t.Answers = nil
}
