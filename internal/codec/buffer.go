package codec

import (
	"bytes"
	"errors"
	"sync"
)

// ErrTooLarge means that a value's JSON is over [Encoding.Limit].
var ErrTooLarge = errors.New("the result is over the limit")

const (
	// chunkSize is also the most bytes that a pooled encoder keeps.
	chunkSize = 64 << 10
	// chunkFull leaves room in a chunk for what is written without a check.
	chunkFull = chunkSize - 8<<10
)

type chunk [chunkSize]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// buffer holds JSON as it is written. It grows by chunks and is joined once, since
// a slice that grows by append leaves behind four times its final size.
type buffer struct {
	limit int64 // 0 for none

	out       []byte   // the chunk that is being written
	full      [][]byte // those before it
	fullBytes int
	holds     int // how many callers hold an offset into out, which must thus stay
}

func (b *buffer) write(text string) { b.out = append(b.out, text...) }

// fits reports whether n more bytes are within the limit.
func (b *buffer) fits(n int) bool {
	return b.limit == 0 || int64(b.fullBytes+len(b.out)+n) <= b.limit
}

// reserve comes before a write of at least n bytes.
func (b *buffer) reserve(n int) error {
	if !b.fits(n) {
		return ErrTooLarge
	}
	if len(b.out)+n > chunkFull && len(b.out) > 0 && b.holds == 0 {
		b.full = append(b.full, b.out)
		b.fullBytes += len(b.out)
		b.out = chunks.Get().(*chunk)[:0]
	}
	return nil
}

// capture returns what write writes, and takes it back out. The result is valid
// until the next write.
func (b *buffer) capture(write func() error) ([]byte, error) {
	start := len(b.out)
	b.holds++
	err := write()
	b.holds--
	written := b.out[start:]
	b.out = b.out[:start]
	return written, err
}

// join returns all that was written, in memory that the buffer will not reuse.
func (b *buffer) join() []byte {
	if len(b.full) > 0 {
		return bytes.Join(append(b.full, b.out), nil)
	}
	if cap(b.out) > chunkSize {
		return b.out
	}
	return bytes.Clone(b.out)
}

// release gives up the buffer's memory, and returns the part that is worth keeping.
func (b *buffer) release() (kept []byte) {
	for _, part := range b.full {
		if cap(part) == chunkSize {
			chunks.Put((*chunk)(part[:chunkSize]))
		}
	}
	if cap(b.out) > chunkSize {
		return nil
	}
	return b.out[:0]
}
