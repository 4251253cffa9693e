package sdk

import (
	"runtime"
	"strings"
	"sync"
)

// Two shortcuts give the SDK something that is right only for one of its own functions,
// and that no middleware may see. So they look at the stack for who is asking. If the SDK
// renames those functions, the shortcuts are never taken, and calls are merely slower.

const sdkPackage = "github.com/modelcontextprotocol/go-sdk/mcp."

// IsOutermost reports whether the SDK itself called the middleware that calls this. What
// that middleware returns is then encoded, with no other middleware to see it.
func IsOutermost() bool {
	var caller stack
	runtime.Callers(3, caller[:1]) // past Callers, this function and the middleware
	return dispatcher.isIn(caller)
}

// isSeekingHeaders reports whether the MarshalJSON method that calls this was called by
// the SDK's search for x-mcp-header, as it is before each call in 2026-07-28.
func isSeekingHeaders() bool {
	var callers stack
	runtime.Callers(3, callers[:]) // past Callers, this function and the method
	return headerSearch.isIn(callers)
}

var (
	dispatcher   = &function{name: sdkPackage + "handleReceive"}
	headerSearch = &function{name: sdkPackage + "unmarshalSchemaProperties"}
)

// stack is the innermost callers. Each costs time to find, so it is just deep enough to
// reach through encoding/json.
type stack [8]uintptr

// A function is one of the SDK's, to be looked for among callers.
type function struct {
	name string

	// verdicts maps a stack to whether it has the function, since finding names is slow.
	// A stack holds only places in the program's code, so there are few of them.
	verdicts sync.Map
}

func (f *function) isIn(callers stack) bool {
	if known, ok := f.verdicts.Load(callers); ok {
		return known.(bool)
	}
	found := hasFunction(callers, f.name)
	f.verdicts.Store(callers, found)
	return found
}

func hasFunction(callers stack, name string) bool {
	frames := runtime.CallersFrames(callers[:])
	for {
		frame, more := frames.Next()
		if strings.TrimSuffix(frame.Function, "[...]") == name { // a generic function ends so
			return true
		}
		if !more {
			return false
		}
	}
}
