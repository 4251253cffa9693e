package fromhttp

import (
	"context"
	"encoding/json"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp/internal/schema"
)

// droppingBeforeTheCheck spares a read-only key the input check, which does not know it.
func droppingBeforeTheCheck(readOnly *schema.ReadOnly) mcproc.Options {
	if readOnly == nil {
		return nil
	}
	return mcproc.Options{mcproc.Use(func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		call.Input = readOnly.Drop(call.Input)
		return next(ctx, call)
	})}
}

// dropAfterTheCheck is for an open object that came as params, or as JSON in a string.
func dropAfterTheCheck(readOnly *schema.ReadOnly, arguments map[string]json.RawMessage) {
	if readOnly == nil {
		return
	}
	for key, argument := range arguments {
		arguments[key] = readOnly.Key(key).Drop(argument)
	}
}
