package task

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"
)

// The file is what format 1 wrote, with every key set. It must never be edited.
func TestFormat1OpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/state-format1.json")
	if err != nil {
		t.Fatal(err)
	}
	opened, err := Record{State: stored}.task()
	if err != nil {
		t.Fatal(err)
	}
	for field, value := range reflect.ValueOf(opened.State).Fields() {
		if value.IsZero() {
			t.Errorf("%s was not read", field.Name)
		}
	}
	written, err := opened.record()
	if err != nil || !bytes.Equal(written.State, bytes.TrimSpace(stored)) {
		t.Errorf("it is written back as %s, %v", written.State, err)
	}
}

func TestStateThatCannotBeReadIsNamed(t *testing.T) {
	for state, want := range map[string]string{`{"version":2}`: "format 2", `{`: "damaged"} {
		if _, err := (Record{State: []byte(state)}).task(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", state, err, want)
		}
	}
}
