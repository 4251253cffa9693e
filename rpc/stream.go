package rpc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"reflect"
	"sync/atomic"
)

// iterator returns an iter.Seq2[E, error] of type t over the events in body. It
// is made by reflection, as Call knows the iterator's type but cannot name E.
func (d decoder) iterator(t reflect.Type, body io.ReadCloser) reflect.Value {
	var used atomic.Bool
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		yield := yieldFunc(args[0])
		noEvent := reflect.Zero(d.EventType())

		wasUsed := used.Swap(true)
		if wasUsed {
			yield(noEvent, errors.New("rpc: a stream can be read only once"))
			return nil
		}
		defer body.Close()
		err := d.readEvents(body, func(event reflect.Value) bool { return yield(event, nil) })
		if err != nil {
			yield(noEvent, err)
		}
		return nil
	})
}

// yieldFunc makes a func(E, error) bool callable with no knowledge of E.
func yieldFunc(yield reflect.Value) func(event reflect.Value, err error) bool {
	return func(event reflect.Value, err error) bool {
		// Through a pointer, because reflect.ValueOf(nil) has no type.
		errValue := reflect.ValueOf(&err).Elem()
		results := yield.Call([]reflect.Value{event, errValue})
		return results[0].Bool()
	}
}

// readEvents returns nil if the stream ended well, or if yield stopped it.
func (d decoder) readEvents(body io.Reader, yield func(reflect.Value) bool) error {
	events := newEventReader(body, d.limit)
	for {
		name, data, err := events.next()
		if err != nil {
			return d.malformed(err)
		}
		if name == eventDone || name == eventClose {
			return nil
		}
		if name == eventError {
			return d.decodeError(data, 0)
		}
		if name != eventMessage || data == nil {
			continue // a keep-alive, or an event of a later protocol
		}
		event := reflect.New(d.EventType()).Elem()
		if err := d.decodeValue(data, event); err != nil {
			return err
		}
		if !yield(event) {
			return nil
		}
	}
}

// eventReader parses server-sent events.
type eventReader struct {
	lines *bufio.Scanner
	limit int64 // of one event's data
}

func newEventReader(body io.Reader, limit int64) eventReader {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, int(min(limit, math.MaxInt32))) // an int may have 32 bits
	return eventReader{lines: lines, limit: limit}
}

// next returns the next event. oRPC ends a stream with an event of its own, so
// the end of the body is an error.
func (r eventReader) next() (name string, data []byte, err error) {
	name = eventMessage
	for r.lines.Scan() && int64(len(data)) <= r.limit {
		line := r.lines.Bytes()
		if len(line) == 0 {
			return name, data, nil
		}
		// Comments, and fields such as "id", mean nothing here.
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "event":
			name = string(value)
		case "data":
			data = append(data, value...)
			data = append(data, '\n')
		}
	}
	if err := r.lines.Err(); err != nil {
		return "", nil, err
	}
	return "", nil, io.ErrUnexpectedEOF
}
