package mcproc

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
)

// budget holds one result to RegistrarOptions.MaxResultBytes.
type budget struct {
	ctx       context.Context
	limit     int64
	bodyBytes int64
}

// read returns a whole body, but reads no further than one byte past the limit.
func (b *budget) read(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(cancellable{b.ctx, body}, min(b.limit-b.bodyBytes, math.MaxInt64-1)+1))
	if b.bodyBytes += int64(len(data)); b.bodyBytes > b.limit {
		return nil, b.exceeded()
	}
	if err != nil && b.ctx.Err() != nil {
		err = b.ctx.Err() // the body was closed to end the call
	}
	return data, err
}

// check passes a result whose bodies and textBytes of text fit even if every byte
// is escaped, and measures any other.
func (b *budget) check(result any, textBytes int) error {
	const longestEscape, envelope = 6, 1024
	if longestEscape*(int64(textBytes)+b.bodyBytes)+envelope <= b.limit {
		return nil
	}
	return b.measure(result)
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

// boundError replaces an error that is too large to send. Small ones always pass,
// so that a low limit cannot hide the advice on bad input.
func (x *exchange) boundError(err error) error {
	const alwaysSent = 1 << 20
	b := budget{limit: max(x.opts.MaxResultBytes, alwaysSent)}
	public := x.endpoint.PublicError(err)
	// A tool sends the JSON inside a string; the others send the message twice.
	text := string(x.endpoint.errorJSON(public)) + public.Message
	if b.check(text, len(text)) == nil {
		return err
	}
	return NewError(CodePayloadTooLarge, fmt.Sprintf(
		"The call failed with %s, but the error is over the limit of %d bytes. Narrow the call.", public.Code, b.limit))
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
