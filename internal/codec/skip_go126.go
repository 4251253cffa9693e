//go:build goexperiment.jsonv2 && !go1.27

package codec

import "encoding/json/v2"

// errSkipHook differs here: under this experiment the JSON library is an alias of
// Go's own, which until Go 1.27 has a sentinel of its own.
var errSkipHook = json.SkipFunc
