package mcproctest

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// differences is the lines of a comparison of two JSON values, each with its path.
type differences []string

func (d differences) String() string { return strings.Join(d, "\n") }

func (d *differences) note(sign, path string, value any) {
	text, _ := json.Marshal(value) // it was parsed from JSON
	*d = append(*d, fmt.Sprintf("%s %s: %s", sign, path, text))
}

// compare goes into objects key by key. Any other value differs as a whole.
func (d *differences) compare(path string, want, got any) {
	wantObject, wasObject := want.(map[string]any)
	gotObject, isObject := got.(map[string]any)
	if !wasObject || !isObject {
		if !reflect.DeepEqual(want, got) {
			d.note("-", path, want)
			d.note("+", path, got)
		}
		return
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(wantObject)), maps.Keys(gotObject))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		before, wanted := wantObject[key]
		after, present := gotObject[key]
		at := path + "." + key
		switch {
		case !present:
			d.note("-", at, before)
		case !wanted:
			d.note("+", at, after)
		default:
			d.compare(at, before, after)
		}
	}
}
