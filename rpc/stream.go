package rpc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"reflect"
	"sync/atomic"
)

// iterator returns an iter.Seq2[E, error] of type t over the events in body.
func (d decoder) iterator(t reflect.Type, body io.ReadCloser) reflect.Value {
	var used atomic.Bool
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		yield := func(event reflect.Value, err error) bool {
			return args[0].Call([]reflect.Value{event, reflect.ValueOf(&err).Elem()})[0].Bool()
		}
		err := errors.New("rpc: a stream can be read only once")
		if !used.Swap(true) {
			defer body.Close()
			err = d.readEvents(body, func(event reflect.Value) bool { return yield(event, nil) })
		}
		if err != nil {
			yield(reflect.Zero(d.EventType()), err)
		}
		return nil
	})
}

// readEvents returns nil if the stream ended well, or if yield stopped it.
func (d decoder) readEvents(body io.Reader, yield func(reflect.Value) bool) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, int(min(d.limit, 1<<31-1)))
	name, data := eventMessage, []byte(nil)
	for lines.Scan() && int64(len(data)) <= d.limit {
		field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); {
		case string(field) == "event":
			name = string(value)
		case string(field) == "data":
			data = append(append(data, value...), '\n')
		case len(lines.Bytes()) > 0: // a comment, or a field that means nothing here
		case name == eventDone || name == eventClose:
			return nil
		case name == eventError:
			return d.decodeError(data, 0)
		case name == eventMessage && data != nil:
			event := reflect.New(d.EventType()).Elem()
			if err := d.decodeValue(data, event); err != nil || !yield(event) {
				return err
			}
			data = nil
		default:
			name, data = eventMessage, nil
		}
	}
	if err := lines.Err(); err != nil {
		return d.malformed(err)
	}
	return d.malformed(io.ErrUnexpectedEOF)
}
