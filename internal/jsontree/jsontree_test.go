package jsontree_test

import (
	"encoding/json"
	"image"
	"testing"

	"github.com/mcproc/mcproc/internal/jsontree"
)

func TestACloneSharesNothingAndKeepsDigits(t *testing.T) {
	original, err := jsontree.Of(map[string]any{"id": int64(1<<53 + 1), "at": []image.Point{{X: 1}}})
	if err != nil {
		t.Fatal(err)
	}
	jsontree.Clone(original)["at"].([]any)[0].(map[string]any)["X"] = "changed"
	if got, _ := json.Marshal(original); string(got) != `{"at":[{"X":1,"Y":0}],"id":9007199254740993}` {
		t.Errorf("got %s", got)
	}
	if jsontree.Clone(nil) != nil {
		t.Error("nil became an empty object")
	}
}

type panicking struct{}

func (panicking) MarshalJSON() ([]byte, error) { panic("boom") }

func TestWhatIsNotJSONIsAnError(t *testing.T) {
	for _, value := range []any{func() {}, panicking{}} {
		if _, err := jsontree.Of(map[string]any{"v": value}); err == nil {
			t.Errorf("%T passed", value)
		}
	}
}
