package rpc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"reflect"
	"strconv"

	"github.com/mcproc/mcproc"
)

// decoder reads the replies of one endpoint.
type decoder struct {
	*mcproc.Endpoint
	limit int64
}

func (d decoder) malformed(err error) error {
	return fmt.Errorf("rpc: %s: reading the reply: %w", routeOf(d.Endpoint), err)
}

func (d decoder) decodeResponse(response *http.Response, boundary string, target reflect.Value) error {
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, d.limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		err = fmt.Errorf("it is over the limit of %d bytes; raise ClientOptions.MaxResponseBytes", d.limit)
	}
	switch {
	case err != nil:
	case response.StatusCode >= http.StatusBadRequest:
		return d.decodeError(body, response.StatusCode)
	case d.EventType() != nil:
		err = errors.New("it is not a stream")
	case boundary != "":
		body, err = inlineFiles(multipart.NewReader(bytes.NewReader(body), boundary))
	}
	if err != nil {
		return d.malformed(err)
	}
	return d.decodeValue(body, target)
}

func (d decoder) decodeValue(body []byte, target reflect.Value) error {
	var reply envelope
	err := json.Unmarshal(body, &reply)
	switch {
	case err != nil || reply.JSON == nil || string(reply.JSON) == "null":
	case d.OutputKind() == mcproc.OutputFile && target.Kind() == reflect.Interface:
		var f inlineFile
		err = json.Unmarshal(reply.JSON, &f)
		target.Set(reflect.ValueOf(memoryBody{bytes.NewReader(f.Data)}))
	default:
		err = d.Unmarshal(reply.JSON, target.Addr().Interface())
	}
	if err != nil {
		return d.malformed(err)
	}
	return nil
}

// decodeError gives Data its declared type, if the error has one. status is zero
// for an error in a stream.
func (d decoder) decodeError(body []byte, status int) error {
	var reply struct {
		JSON struct {
			mcproc.Error
			Status int             `json:"status"`
			Data   json.RawMessage `json:"data"`
		} `json:"json"`
	}
	if json.Unmarshal(body, &reply) != nil || reply.JSON.Code == "" {
		return d.malformed(fmt.Errorf("it is a failure with the status %d, but not an RPC error", status))
	}
	e, data := &reply.JSON.Error, reply.JSON.Data
	if e.Status = max(status, reply.JSON.Status); data != nil {
		e.Data = data
		for _, spec := range d.Errors() {
			if !e.Defined || spec.Code != e.Code || spec.DataType == nil {
				continue
			}
			if typed := reflect.New(spec.DataType); d.Unmarshal(data, typed.Interface()) == nil {
				e.Data = typed.Elem().Interface()
				break
			}
		}
	}
	if e.Status == 0 {
		e.Status = d.PublicError(e).Status
	}
	return e
}

// inlineFiles returns the envelope of a multipart reply, with each file put at
// its path in the form that Endpoint.Unmarshal reads.
func inlineFiles(form *multipart.Reader) ([]byte, error) {
	parts := map[string]inlineFile{}
	for {
		part, err := form.NextRawPart()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		parts[part.FormName()] = inlineFile{part.FileName(), part.Header.Get("Content-Type"), data}
	}
	var reply struct {
		JSON any     `json:"json"`
		Maps [][]any `json:"maps"`
	}
	dec := json.NewDecoder(bytes.NewReader(parts[dataPart].Data))
	dec.UseNumber()
	if err := dec.Decode(&reply); err != nil {
		return nil, err
	}
	for i, path := range reply.Maps {
		file, sent := parts[strconv.Itoa(i)]
		var placed bool
		if reply.JSON, placed = place(reply.JSON, path, file); !sent || !placed {
			return nil, fmt.Errorf("file %d has no part, or no place at %v", i, path)
		}
	}
	return json.Marshal(reply)
}

func place(value any, path []any, file inlineFile) (_ any, ok bool) {
	if len(path) == 0 {
		return file, true
	}
	step := fmt.Sprint(path[0])
	switch value := value.(type) {
	case map[string]any:
		value[step], ok = place(value[step], path[1:], file)
	case []any:
		if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(value) {
			value[i], ok = place(value[i], path[1:], file)
		}
	}
	return value, ok
}
