package jsonedit_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/mcproc/mcproc/fromgrpc/internal/jsonedit"
)

// edit leaves out the key x and the value 0, and makes 1 a string.
func edit(key string, value json.RawMessage) (json.RawMessage, error) {
	switch {
	case key == "x" || string(value) == "0":
		return nil, nil
	case string(value) == "1":
		return json.RawMessage(`"one"`), nil
	}
	return value, nil
}

func TestMembersAreEditedInOrder(t *testing.T) {
	for data, want := range map[string]string{
		`{"z":2,"a":1}`:             `{"z":2,"a":"one"}`,
		` { "x" : 2, "a" : 3 } `:    `{"a":3}`,
		`{"a":2,"\u0078":2,"b":3}`:  `{"a":2,"b":3}`,
		`{"x":2}`:                   `{}`,
		`{"q\"é":{"x":1},"b":null}`: `{"q\"é":{"x":1},"b":null}`,
		`[0,1,0,[0],0]`:             `["one",[0]]`,
		`[]`:                        `[]`,
		`1`:                         `1`,
		`"{}"`:                      `"{}"`,
	} {
		got, err := jsonedit.Each(json.RawMessage(data), edit)
		if err != nil || string(got) != want {
			t.Errorf("%s: got %s and %v, want %s", data, got, err, want)
		}
	}
}

func TestBrokenJSONGivesNoResult(t *testing.T) {
	for _, data := range []string{`{`, `[2,`, `{"a"}`, `{"a":2]`, `[2 3]`, `{"a":2,"a":3}`} {
		if got, err := jsonedit.Each(json.RawMessage(data), edit); err == nil || got != nil {
			t.Errorf("%s: got %s and %v", data, got, err)
		}
	}
}

func TestAnErrorOfTheEditIsReturned(t *testing.T) {
	refusal := errors.New("refused")
	got, err := jsonedit.Each(json.RawMessage(`[2]`), func(string, json.RawMessage) (json.RawMessage, error) { return nil, refusal })
	if got != nil || !errors.Is(err, refusal) {
		t.Errorf("got %s and %v", got, err)
	}
}
