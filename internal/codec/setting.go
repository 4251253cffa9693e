package codec

import (
	"slices"
	"sync/atomic"

	"github.com/mcproc/mcproc/internal/shape"
)

// A Setting changes how types travel: a [Conversion], or the result of [Adjust].
// Settings are comparable, and equal only if they stem from one call.
type Setting interface {
	applyTo(c *Codec, opts *shape.Options)
	memory() *atomic.Pointer[extension] // see [Codec.With]
}

// Adjust returns a setting that edits the options of all of a codec's shapes.
func Adjust(edit func(*shape.Options)) Setting { return &adjustment{edit: edit} }

type adjustment struct {
	edit   func(*shape.Options)
	latest atomic.Pointer[extension]
}

func (a *adjustment) applyTo(_ *Codec, opts *shape.Options) { a.edit(opts) }
func (a *adjustment) memory() *atomic.Pointer[extension]    { return &a.latest }

func (conversion Conversion) applyTo(c *Codec, opts *shape.Options) {
	opts.Wire[conversion.From] = conversion.Wire
	c.byType[conversion.From] = conversion.functions
}

func (conversion Conversion) memory() *atomic.Pointer[extension] { return &conversion.latest }

// With returns a codec that has the settings of c, and then these.
//
// The procedures of a group ask for the same ones, one after another, and should
// share their shapes. So the last setting remembers its latest codec, which thus
// lives no longer than the options do.
func (c *Codec) With(settings ...Setting) *Codec {
	if len(settings) == 0 {
		return c
	}
	all := slices.Concat(c.settings, settings)
	memory := all[len(all)-1].memory()
	if latest := memory.Load(); latest != nil && latest.base == c && slices.Equal(latest.settings, all) {
		return latest.Codec
	}
	extended := NewWith(c.types, all...)
	memory.Store(&extension{Codec: extended, base: c})
	return extended
}

// extension is a result of base.With.
type extension struct {
	*Codec
	base *Codec
}
