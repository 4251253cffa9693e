package mcproc

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"unicode/utf8"
)

// budget holds one result to RegistrarOptions.MaxResultBytes.
type budget struct {
	ctx          context.Context
	limit        int64
	bodyBytes    int64 // as read
	encodedBytes int64 // the most that those can take up on the wire
}

// read returns a whole body, but reads no further than one byte past the limit.
func (b *budget) read(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(cancellable{b.ctx, body}, min(b.limit-b.bodyBytes, math.MaxInt64-1)+1))
	if b.bodyBytes += int64(len(data)); b.bodyBytes > b.limit {
		return nil, b.exceeded()
	}
	encoded := int64(base64.StdEncoding.EncodedLen(len(data)))
	if utf8.Valid(data) { // it may travel as text
		encoded = max(encoded, escapedSize(string(data)))
	}
	const framing = 128
	b.encodedBytes += encoded + framing
	if err != nil && b.ctx.Err() != nil {
		err = b.ctx.Err() // the body was closed to end the call
	}
	return data, err
}

// check passes a result that surely fits, and measures any other. texts is all
// that it holds beside its bodies. Each estimate is closer, and costs more.
func (b *budget) check(result any, texts ...string) error {
	const envelope = 1024
	fits := func(size func(string) int64) bool {
		total := b.encodedBytes + envelope
		for _, text := range texts {
			total += size(text)
		}
		return total <= b.limit
	}
	if fits(func(text string) int64 { return longestEscape * int64(len(text)) }) || fits(escapedSize) {
		return nil
	}
	return b.measure(result)
}

const longestEscape = int64(len(`\u0000`))

// escapedSize is the most that text can take up inside a JSON string.
func escapedSize(text string) (size int64) {
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			size += 2
		case r < ' ' || r == '<' || r == '>' || r == '&' || r == '\u2028' || r == '\u2029' || r == utf8.RuneError:
			size += longestEscape
		default:
			size += int64(utf8.RuneLen(r))
		}
	}
	return size
}

// measure encodes a result as the SDK will. That also runs any marshalers in it
// here, where a panic is recovered.
func (b *budget) measure(result any) error {
	data, err := json.Marshal(result)
	if err == nil && int64(len(data)) > b.limit {
		return b.exceeded()
	}
	return err
}

func (b *budget) exceeded() error {
	return NewError(CodePayloadTooLarge, fmt.Sprintf(
		"The call ran, but its result is over the limit of %d bytes. Narrow the call: add a filter, or ask for fewer items.", b.limit))
}

// errorWithin returns the public form of err and its JSON, or those of a
// replacement if it is too large to send. Small ones always pass, so that a low
// limit cannot hide the advice on bad input.
func (e *Endpoint) errorWithin(limit int64, err error) (*Error, []byte) {
	const alwaysSent = 1 << 20
	b := budget{limit: max(limit, alwaysSent)}
	public := e.PublicError(err)
	data := e.errorJSON(public)
	// A tool sends the JSON inside a string; the others send the message twice.
	if text := string(data) + public.Message; b.check(text, text) == nil {
		return public, data
	}
	public = e.PublicError(NewError(CodePayloadTooLarge, fmt.Sprintf(
		"The call failed with %s, but the error is over the limit of %d bytes. Narrow the call.", public.Code, b.limit)))
	return public, e.errorJSON(public)
}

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
