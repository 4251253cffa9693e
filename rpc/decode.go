package rpc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"reflect"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/httpio"
)

// decoder reads the replies of one endpoint, for the client.
type decoder struct {
	*mcproc.Endpoint
	limit int64 // of a reply, or of one event
}

func (d decoder) malformed(err error) error {
	return fmt.Errorf("rpc: %s: reading the reply: %w", routeOf(d.Endpoint), err)
}

// decodeResponse sets target to the output in response, or returns the error in
// it. It closes the body, or leaves that to the iterator that it made.
func (d decoder) decodeResponse(response *http.Response, target reflect.Value) error {
	contentType, params, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // a bad one fails as JSON below
	failed := response.StatusCode >= http.StatusBadRequest
	wantsStream := d.EventType() != nil
	if wantsStream && !failed && contentType == httpio.EventStream {
		target.Set(d.iterator(target.Type(), response.Body))
		return nil
	}

	defer response.Body.Close()
	body, err := d.readBody(response.Body)
	if err != nil {
		return d.malformed(err)
	}
	if failed {
		return d.decodeError(body, response.StatusCode)
	}
	if wantsStream {
		return d.malformed(errors.New("it is not a stream"))
	}
	if boundary := params["boundary"]; boundary != "" {
		body, err = inlineFiles(multipart.NewReader(bytes.NewReader(body), boundary))
		if err != nil {
			return d.malformed(err)
		}
	}
	return d.decodeValue(body, target)
}

func (d decoder) readBody(body io.ReadCloser) ([]byte, error) {
	data, err := io.ReadAll(http.MaxBytesReader(nil, body, d.limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fmt.Errorf("it is over the limit of %d bytes; raise ClientOptions.MaxResponseBytes", d.limit)
	}
	return data, err
}

// decodeValue sets target to the value in an envelope, if there is one.
func (d decoder) decodeValue(body []byte, target reflect.Value) error {
	var reply envelope
	if err := json.Unmarshal(body, &reply); err != nil {
		return d.malformed(err)
	}
	if reply.JSON == nil || string(reply.JSON) == "null" {
		return nil
	}

	wantsReader := d.OutputKind() == mcproc.OutputFile && target.Kind() == reflect.Interface
	if wantsReader {
		var file inlineFile
		if err := json.Unmarshal(reply.JSON, &file); err != nil {
			return d.malformed(err)
		}
		target.Set(reflect.ValueOf(memoryBody{bytes.NewReader(file.Data)}))
		return nil
	}
	if err := d.Unmarshal(reply.JSON, target.Addr().Interface()); err != nil {
		return d.malformed(err)
	}
	return nil
}

// memoryBody is what a client gives for a reader.
type memoryBody struct{ *bytes.Reader }

func (memoryBody) Close() error { return nil }

// canHoldFile reports whether a client can make a file output of type t. It
// cannot make a particular reader, such as *os.File.
func canHoldFile(t reflect.Type) bool {
	if !t.Implements(reflect.TypeFor[io.Reader]()) {
		return true // mcproc.File, or a pointer to one
	}
	return reflect.TypeFor[memoryBody]().AssignableTo(t)
}

// decodeError returns the error in an envelope. status is the response's, and
// zero for an error in a stream.
func (d decoder) decodeError(body []byte, status int) error {
	var reply struct {
		JSON struct {
			mcproc.Error
			Status int             `json:"status"`
			Data   json.RawMessage `json:"data"`
		} `json:"json"`
	}
	if err := json.Unmarshal(body, &reply); err != nil || reply.JSON.Code == "" {
		return d.malformed(fmt.Errorf("it is a failure with the status %d, but not an RPC error", status))
	}

	failure := &reply.JSON.Error
	if reply.JSON.Data != nil {
		failure.Data = d.errorData(failure, reply.JSON.Data)
	}
	failure.Status = max(status, reply.JSON.Status)
	if failure.Status == 0 {
		// A V2 error in a stream says no status, so it gets the one that the contract gives it.
		failure.Status = d.PublicError(failure).Status
	}
	return failure
}

// errorData returns data as the type that the contract declares for failure, and
// else as it is.
func (d decoder) errorData(failure *mcproc.Error, data json.RawMessage) any {
	if !failure.Defined {
		return data
	}
	for _, spec := range d.Errors() {
		if spec.Code != failure.Code || spec.DataType == nil {
			continue
		}
		typed := reflect.New(spec.DataType)
		if err := d.Unmarshal(data, typed.Interface()); err == nil {
			return typed.Elem().Interface()
		}
	}
	return data
}
