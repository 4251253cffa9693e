package args

import (
	"context"
	"math"
	"net/url"
	"slices"
)

// A list of {} can call for far more defaults than it has bytes. So a walk writes
// only this many bytes of them, and counts the rest. If they turn out to be within
// the limit on size, a second walk writes them all.
const defaultsWrittenUnchecked = 1 << 20

// writeDefault adds a key that was left out.
func (w *walker) writeDefault(o *openObject, p *property) {
	w.defaultBytes += int64(len(p.quotedName) + len(p.fallback) + len(":,"))
	switch {
	case w.defaultBytes > w.decodedLimit():
		w.haltOnSize()
	case w.lacksDefaults():
		o.count++
	default:
		w.writeKey(o, p)
		w.out = append(w.out, p.fallback...)
	}
}

// lacksDefaults reports whether some defaults were counted, but not written.
func (w *walker) lacksDefaults() bool { return w.defaultBytes > w.defaultsRoom }

// withAllDefaults walks the input of first again, in a walker of its own.
func (d *Decoder) withAllDefaults(ctx context.Context, first *walker, input []byte, params url.Values) *walker {
	w := newWalker(ctx, d, !d.opts.Strict)
	w.defaultsRoom = math.MaxInt64
	w.out = slices.Grow(w.out, len(first.out)+int(first.defaultBytes))
	w.check(input, params)
	return w
}
