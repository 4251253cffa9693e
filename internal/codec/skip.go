//go:build !goexperiment.jsonv2 || go1.27

package codec

import "errors"

// errSkipHook is what a hook returns to have the JSON library go on by itself.
var errSkipHook = errors.ErrUnsupported
