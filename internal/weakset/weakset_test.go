package weakset

import (
	"runtime"
	"testing"
	"time"
)

// member is too large for the runtime to pack with others, which would delay its cleanup.
type member [64]byte

func TestAddGoesByIdentity(t *testing.T) {
	set := new(Set[member])
	first := new(member)
	if !set.Add(first) || !set.Add(new(member)) {
		t.Error("a new pointer was taken for a known one")
	}
	if set.Add(first) {
		t.Error("a known pointer was taken for a new one")
	}
}

func TestACollectedMemberIsForgotten(t *testing.T) {
	set := new(Set[member])
	set.Add(new(member))
	for range 1000 { // cleanups run some time after a collection
		runtime.GC()
		if isEmpty(set) {
			return
		}
		time.Sleep(time.Millisecond)
	}
	t.Error("the set still holds its member")
}

func isEmpty(set *Set[member]) bool {
	for range set.members.Range {
		return false
	}
	return true
}
