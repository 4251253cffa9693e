package interview_test

import (
	"encoding/json"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc/internal/interview"
)

var key = []byte("key")

func open(t *testing.T, r interview.Round) *interview.Interview {
	t.Helper()
	i, err := interview.Open(key, r)
	if err != nil {
		t.Fatal(err)
	}
	return i
}

// asking plays a round that asks questions, and returns the next, unanswered.
func asking(t *testing.T, r interview.Round, keys ...string) interview.Round {
	t.Helper()
	i := open(t, r)
	for _, key := range keys {
		i.Ask(key, "?", json.RawMessage("{}"))
	}
	questions, state, err := i.Close()
	if err != nil || len(questions) != len(keys) {
		t.Fatalf("got %v, %v", questions, err)
	}
	r.State = state
	r.Responses = nil
	return r
}

func accept(content map[string]any) *mcp.ElicitResult {
	return &mcp.ElicitResult{Action: "accept", Content: content}
}

func TestAnswersAccumulateOverRounds(t *testing.T) {
	round := asking(t, interview.Round{Subject: "tool a"}, "name", "refused", "ignored")
	round.Responses = mcp.InputResponseMap{
		"name":    accept(map[string]any{"v": "Ada"}),
		"refused": &mcp.ElicitResult{Action: "cancel"},
		"unasked": accept(nil),
	}
	round = asking(t, round, "empty")
	round.Responses = mcp.InputResponseMap{"empty": accept(nil), "name": accept(map[string]any{"v": "Bob"})}

	last := open(t, round)
	for key, want := range map[string]struct {
		content string
		status  interview.Status
	}{
		"name":    {`{"v":"Ada"}`, interview.Accepted},
		"empty":   {`{}`, interview.Accepted},
		"refused": {"", interview.Declined},
		"ignored": {"", interview.Unanswered},
		"unasked": {"", interview.Unanswered},
	} {
		if content, status := last.Answer(key); string(content) != want.content || status != want.status {
			t.Errorf("%s: got %s, %v", key, content, status)
		}
	}
	if _, _, err := last.Close(); !errors.Is(err, interview.ErrNothingAsked) {
		t.Errorf("got %v", err)
	}
}

func TestStateOpensOnlyForItsOwnCall(t *testing.T) {
	issued := asking(t, interview.Round{Subject: "tool a", User: "ada", Arguments: []byte(`{"b":9007199254740993,"a":1}`)}, "q")
	for name, test := range map[string]struct {
		change func(*interview.Round)
		want   error
	}{
		"respelt":      {func(r *interview.Round) { r.Arguments = []byte(`{ "a":1, "b":9007199254740993 }`) }, nil},
		"a near id":    {func(r *interview.Round) { r.Arguments = []byte(`{"b":9007199254740992,"a":1}`) }, interview.ErrForged},
		"not JSON":     {func(r *interview.Round) { r.Arguments = []byte(`{`) }, interview.ErrForged},
		"another tool": {func(r *interview.Round) { r.Subject = "tool b" }, interview.ErrForged},
		"another user": {func(r *interview.Round) { r.User = "bob" }, interview.ErrForged},
		"altered":      {func(r *interview.Round) { r.State = "A" + r.State }, interview.ErrForged},
	} {
		round := issued
		test.change(&round)
		if _, err := interview.Open(key, round); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := interview.Open([]byte("other"), issued); !errors.Is(err, interview.ErrForged) {
		t.Errorf("another key: got %v", err)
	}
}

func TestNoArgumentsHaveOneSpelling(t *testing.T) {
	round := asking(t, interview.Round{}, "q")
	for _, arguments := range []string{"null", "{ }"} {
		round.Arguments = []byte(arguments)
		open(t, round)
	}
}

func TestOnlyAnAnswerBuysMoreTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := asking(t, interview.Round{}, "q")
		time.Sleep(9 * time.Minute)
		stalled := asking(t, first, "q")
		first.Responses = mcp.InputResponseMap{"q": accept(nil)}
		answered := asking(t, first, "next")

		time.Sleep(2 * time.Minute)
		open(t, answered)
		if _, err := interview.Open(key, stalled); !errors.Is(err, interview.ErrExpired) {
			t.Errorf("got %v", err)
		}
	})
}

func TestRoundOf(t *testing.T) {
	for want, request := range map[string]mcp.Request{
		`tool a{"x":1}s`:     &mcp.CallToolRequest{Params: &mcp.CallToolParamsRaw{Name: "a", Arguments: []byte(`{"x":1}`), RequestState: "s"}},
		`prompt a{"x":"1"}s`: &mcp.GetPromptRequest{Params: &mcp.GetPromptParams{Name: "a", Arguments: map[string]string{"x": "1"}, RequestState: "s"}},
		`resource a://bs`:    &mcp.ReadResourceRequest{Params: &mcp.ReadResourceParams{URI: "a://b", RequestState: "s"}},
		``:                   &mcp.CompleteRequest{},
	} {
		round, ok := interview.RoundOf(request, "")
		if got := round.Subject + string(round.Arguments) + round.State; got != want || ok != (want != "") {
			t.Errorf("got %q, %v; want %q", got, ok, want)
		}
	}
}
