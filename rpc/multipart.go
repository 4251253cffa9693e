package rpc

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/httpio"
	"github.com/mcproc/mcproc/internal/webcall"
)

// oRPC sends a value that holds files as a multipart form. The part named
// dataPart has the envelope, whose "maps" lists the path of each file in the
// value. The files follow, in the parts "0", "1" and so on.
const dataPart = "data"

// attachment is a file, and its place in a value.
type attachment struct {
	path []string
	file mcproc.File
}

type attachments []attachment

// add sets a file aside, and returns what stands for it in the JSON.
func (a *attachments) add(path []string, file mcproc.File) (any, error) {
	// Not slices.Clone: the empty path of a lone file must be written [], never null.
	ownPath := append([]string{}, path...)
	*a = append(*a, attachment{path: ownPath, file: file})
	return struct{}{}, nil // as JSON.stringify writes a Blob
}

// maps returns the JSON of the files' paths.
func (a attachments) maps() []byte {
	paths := make([][]string, len(a))
	for i, attached := range a {
		paths[i] = attached.path
	}
	data, _ := json.Marshal(paths) // strings always encode
	return data
}

// sendMultipart streams the JSON of a value, and then its files.
func sendMultipart(ctx context.Context, reply *webcall.Reply, value []byte, files attachments) error {
	for _, name := range []string{"Content-Disposition", "Content-Length", "Content-Encoding"} {
		reply.Header.Del(name) // they speak of one file, not of the form
	}

	// The buffer keeps the status open if a small file fails to read. It gets its
	// destination last, since that needs the form's boundary.
	buffer := bufio.NewWriter(nil)
	form := multipart.NewWriter(buffer)
	buffer.Reset(reply.Body(ctx, http.StatusOK, form.FormDataContentType()))

	if err := form.WriteField(dataPart, fmt.Sprintf(`{"json":%s,"maps":%s}`, value, files.maps())); err != nil {
		return err
	}
	for i, attached := range files {
		if err := writeFilePart(form, strconv.Itoa(i), attached.file); err != nil {
			return err
		}
	}
	if err := form.Close(); err != nil {
		return err
	}
	return buffer.Flush()
}

func writeFilePart(form *multipart.Writer, partName string, file mcproc.File) error {
	// FormData reads a part with no file name as text. "blob" is its own default.
	fileName := cmp.Or(httpio.FileName(file.Name), "blob")
	part, err := form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {`form-data; name="` + partName + `"; filename="` + escapeFileName(fileName) + `"`},
		"Content-Type":        {httpio.ContentType(file.MIMEType)},
	})
	if err != nil {
		return err
	}
	_, err = io.Copy(part, file.Body)
	return err
}

// escapeFileName percent-encodes quotes and line breaks, as browsers do: FormData
// knows no backslash escapes. Other control characters would spoil the header too.
func escapeFileName(name string) string {
	var escaped []byte
	for _, c := range []byte(name) {
		isControl := c < ' ' || c == '\x7f'
		if isControl || c == '"' {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}

// fileNameEscapes are those that FormData undoes.
var fileNameEscapes = strings.NewReplacer("%22", `"`, "%0D", "\r", "%0A", "\n")

// inlineFiles returns the envelope of a multipart reply, with each file put at
// its path in the form that Endpoint.Unmarshal reads.
func inlineFiles(form *multipart.Reader) ([]byte, error) {
	parts, err := readParts(form)
	if err != nil {
		return nil, err
	}
	var reply struct {
		JSON any     `json:"json"`
		Maps [][]any `json:"maps"`
	}
	parser := json.NewDecoder(bytes.NewReader(parts[dataPart].Data))
	parser.UseNumber() // a float would change large integers
	if err := parser.Decode(&reply); err != nil {
		return nil, err
	}
	for i, path := range reply.Maps {
		file, sent := parts[strconv.Itoa(i)]
		withFile, placed := place(reply.JSON, path, file)
		if !sent || !placed {
			return nil, fmt.Errorf("file %d has no part, or no place at %v", i, path)
		}
		reply.JSON = withFile
	}
	return json.Marshal(reply)
}

// readParts returns the parts of a form by their names.
func readParts(form *multipart.Reader) (map[string]inlineFile, error) {
	parts := map[string]inlineFile{}
	for {
		part, err := form.NextRawPart()
		if errors.Is(err, io.EOF) {
			return parts, nil
		}
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		parts[part.FormName()] = inlineFile{
			Name:     fileNameEscapes.Replace(part.FileName()),
			MIMEType: part.Header.Get("Content-Type"),
			Data:     data,
		}
	}
}

// place returns a decoded JSON value with file at path, and whether the value has
// such a place.
func place(value any, path []any, file inlineFile) (withFile any, placed bool) {
	if len(path) == 0 {
		return file, true
	}
	step := fmt.Sprint(path[0])
	switch container := value.(type) {
	case map[string]any:
		container[step], placed = place(container[step], path[1:], file)
	case []any:
		i, err := strconv.Atoi(step)
		if err != nil || i < 0 || i >= len(container) {
			return value, false
		}
		container[i], placed = place(container[i], path[1:], file)
	}
	return value, placed
}
