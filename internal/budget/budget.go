// Package budget holds one MCP result to a limit on its encoded size.
//
// Encoding a result only to measure it would double the cost of every call. So a
// result is first sized by estimates, each closer and dearer than the last, and
// is encoded only if it may be near the limit: neither surely under it, nor surely over.
package budget

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/wellformed"
)

// ErrExceeded means that a result is over its limit.
var ErrExceeded = codec.ErrTooLarge

const (
	// Room for the keys and punctuation around a result's parts.
	resultFraming = 1024
	bodyFraming   = 128

	longestEscape = int64(len(`\u0000`))
)

// A Budget is what one result may still take up.
type Budget struct {
	Limit int64

	bodyBytes    int64 // as read
	encodedBytes int64 // the most that those can take up on the wire
}

// Read returns a whole body, but reads no further than one byte past the limit.
func (b *Budget) Read(ctx context.Context, body io.Reader) ([]byte, error) {
	left := min(b.Limit-b.bodyBytes, math.MaxInt64-1)
	data, err := io.ReadAll(io.LimitReader(cancellable{ctx, body}, left+1))
	b.bodyBytes += int64(len(data))
	if b.bodyBytes > b.Limit {
		return nil, ErrExceeded
	}
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err() // the body was closed to end the call
	}
	b.encodedBytes += encodedSize(data) + bodyFraming
	return data, err
}

// encodedSize is the most that a body can take up, as base64 or as text.
func encodedSize(body []byte) int64 {
	size := int64(base64.StdEncoding.EncodedLen(len(body)))
	if utf8.Valid(body) {
		return max(size, escapedSize(string(body)))
	}
	return size
}

// Check returns [ErrExceeded] if result does not fit. texts is all that it holds
// beside the bodies that were read.
func (b *Budget) Check(result any, texts ...string) error {
	if b.fitsBy(worstSize, texts) || b.fitsBy(escapedSize, texts) {
		return nil
	}
	return b.Measure(result)
}

func (b *Budget) fitsBy(estimate func(string) int64, texts []string) bool {
	total := b.encodedBytes + resultFraming
	var previous string
	var size int64
	for _, text := range texts {
		if text != previous { // most values stand twice
			size = estimate(text)
		}
		previous = text
		total += size
	}
	return total <= b.Limit
}

// SizeOfItem is the most that one item of a list adds to a result, which has its
// JSON as text, and perhaps as structured content too.
func SizeOfItem(data []byte, structured bool) int64 {
	text := string(data) + ","
	if !structured {
		return escapedSize(text)
	}
	quoting := int64(strings.Count(text, `"`) + strings.Count(text, `\`)) // only the text has it
	return 2*escapedSize(text) - quoting
}

// RoomIn returns how many bytes of items a list can take, given the result that has none.
//
// Such a result is filled to the brim, so this keeps some bytes for what the SDK adds to
// it, such as the server's name. It keeps fewer of a small limit, or no item would fit.
func RoomIn(empty any, limit int64) int64 {
	data, _ := json.Marshal(empty) // it holds nothing of a user's
	reserve := min(resultFraming, limit/8)
	return limit - reserve - int64(len(data))
}

// LimitOfItem returns a limit under which any item that fits in room can be a result by itself.
func LimitOfItem(room int64) int64 { return max(room, 0) + bodyFraming }

// worstSize is what text would take up if every byte had to be escaped.
func worstSize(text string) int64 { return longestEscape * int64(len(text)) }

// escapedSize is the most that text can take up inside a JSON string.
func escapedSize(text string) int64 {
	size := int64(len(text))
	for i := 0; i < len(text); i++ {
		if text[i] < utf8.RuneSelf {
			size += int64(escapeGrowth[text[i]])
			continue
		}
		r, length := utf8.DecodeRuneInString(text[i:])
		if r == '\u2028' || r == '\u2029' || r == utf8.RuneError {
			size += longestEscape - int64(length)
		}
		i += length - 1
	}
	return size
}

// escapeGrowth is the most that escaping adds to each ASCII character. It is a table
// for speed, as a result may have megabytes.
var escapeGrowth = func() (growth [utf8.RuneSelf]uint8) {
	for c := range growth {
		switch {
		case c == '"' || c == '\\':
			growth[c] = 1
		case c < ' ' || c == '<' || c == '>' || c == '&':
			growth[c] = uint8(longestEscape - 1)
		}
	}
	return growth
}()

// Measure encodes a result as the SDK will, and returns [ErrExceeded] if it does
// not fit. That also runs any marshalers in it here, where a panic is recovered.
// If one of them writes invalid UTF-8, *result is mended.
func (b *Budget) Measure(result any) error {
	if surelyExceeds(result, b.Limit) {
		return ErrExceeded
	}
	data, err := json.Marshal(result)
	if err != nil {
		return err
	}
	if !utf8.Valid(data) {
		wellformed.Message(result)
		data = wellformed.JSON(data)
	}
	if int64(len(data)) > b.Limit {
		return ErrExceeded
	}
	return nil
}

// cancellable stops reading an endless body once its call has ended.
type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}
