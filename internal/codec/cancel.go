package codec

import (
	"context"
	"io"
	"reflect"

	"github.com/mcproc/mcproc/internal/shape"
)

// bytesBetweenLooks is how much JSON is decoded between two looks at the context.
const bytesBetweenLooks = 512

// DecodeUntilDone is like [Codec.Decode], but gives up soon after ctx is done. A
// long list may run an unmarshaler or a conversion for each item, and these may be slow.
func (c *Codec) DecodeUntilDone(ctx context.Context, s *shape.Shape, data []byte, v reflect.Value) error {
	if len(data) <= bytesBetweenLooks || ctx.Done() == nil {
		return c.Decode(s, data, v, false)
	}
	var d decoder
	d.start(c, data)
	d.in.Reset(untilDone{ctx, &d.source}, legacy)
	err := d.value(s, v, false)
	if len(d.failures) > 0 {
		return d.failures
	}
	return err
}

// untilDone reads in small pieces, and fails once its context is done.
type untilDone struct {
	ctx    context.Context
	source io.Reader
}

func (r untilDone) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.source.Read(p[:min(len(p), bytesBetweenLooks)])
}
