package encode

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strings"
	"unicode"

	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

func (e *encoder) body(argument json.RawMessage) {
	if len(e.JSONBody) > 0 {
		e.setBody("application/json", e.JSONBody)
		return
	}
	if e.Body == nil || len(argument) == 0 {
		return
	}
	switch kind := e.Body.Kind; {
	case kind == spec.BodyJSON:
		e.setBody(e.Body.MediaType, argument)
	case isAbsent(argument):
	case kind == spec.BodyText:
		e.setBody(e.Body.MediaType, []byte(textOf(argument)))
	case kind == spec.BodyBinary:
		data, err := bytesOf(argument)
		if err != nil {
			e.refuse(err.Error(), spec.BodyKey)
		}
		e.setBody(e.Body.MediaType, data)
	case !isObject(argument):
		e.refuse("must be an object", spec.BodyKey)
	case kind == spec.BodyForm:
		e.form(membersOf(argument))
	default:
		e.multipart(membersOf(argument))
	}
}

func (e *encoder) setBody(contentType string, data []byte) {
	e.request.Header.Set("Content-Type", contentType)
	e.request.Body = data
}

func bytesOf(argument json.RawMessage) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(textOf(argument))
	if err != nil {
		return nil, errors.New("must be bytes in base64, with padding")
	}
	return data, nil
}

// fieldOf returns how a field is written, also if the document does not name it.
func (e *encoder) fieldOf(m member, styleOfObject spec.Style) spec.Field {
	field, declared := e.Body.Fields[m.name]
	if declared {
		return field
	}
	if isObject(m.value) {
		return spec.Field{Encoding: spec.Encoding{Style: styleOfObject}}
	}
	return spec.Field{Encoding: spec.Encoding{Style: spec.StyleForm, Explode: true}}
}

func (e *encoder) form(members []member) {
	var fields []string
	for _, m := range members {
		place := spec.Place{In: spec.InForm, Name: m.name}
		pairs, err := e.pairsAt(place, m.value, e.fieldOf(m, spec.StyleDeepObject).Encoding)
		if err != nil {
			e.refuse(err.Error(), spec.BodyKey, m.name)
		}
		fields = append(fields, escaped(pairs)...)
	}
	e.setBody(e.Body.MediaType, []byte(strings.Join(fields, "&")))
}

// part is one part of a multipart body.
type part struct {
	name, contentType string
	isFile            bool
	data              []byte
}

func (e *encoder) multipart(members []member) {
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	for _, m := range members {
		parts, err := e.partsOf(m, e.fieldOf(m, spec.StyleJSON))
		for _, p := range parts {
			err = cmp.Or(err, p.writeTo(w))
		}
		if err != nil {
			e.refuse(err.Error(), spec.BodyKey, m.name)
		}
	}
	_ = w.Close() // a buffer takes every write
	e.setBody(w.FormDataContentType(), body.Bytes())
}

func (e *encoder) partsOf(m member, field spec.Field) (parts []part, err error) {
	if !field.IsFile {
		if field.Style == spec.StyleJSON {
			field.MediaType = cmp.Or(field.MediaType, "application/json")
		}
		pairs, err := e.pairsAt(spec.Place{In: spec.InForm, Name: m.name}, m.value, field.Encoding)
		for _, p := range pairs {
			parts = append(parts, part{name: p.name, contentType: field.MediaType, data: []byte(p.value)})
		}
		return parts, err
	}

	files := []member{m}
	if isList(m.value) {
		files = membersOf(m.value)
	}
	for _, file := range files {
		data, err := bytesOf(file.value)
		if err != nil {
			return nil, err
		}
		contentType := cmp.Or(field.MediaType, http.DetectContentType(data))
		parts = append(parts, part{name: m.name, contentType: contentType, isFile: true, data: data})
	}
	return parts, nil
}

func (p part) writeTo(w *multipart.Writer) error {
	if p.name == "" || strings.ContainsFunc(p.name, unicode.IsControl) {
		return errors.New("must have a name, with no control character")
	}
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(p.name) + `"`
	header := textproto.MIMEHeader{"Content-Disposition": {"form-data; name=" + quoted}}
	if p.isFile {
		header.Set("Content-Disposition", multipart.FileContentDisposition(p.name, p.fileName()))
	}
	if p.contentType != "" {
		header.Set("Content-Type", p.contentType)
	}
	content, err := w.CreatePart(header)
	if err == nil {
		_, err = content.Write(p.data)
	}
	return err
}

// fileName has an extension for the commonest types, since services often go by that.
func (p part) fileName() string {
	mediaType, _, _ := mime.ParseMediaType(p.contentType)
	return "file" + extensions[mediaType]
}

// extensions is fixed, where the system's table would differ between machines.
var extensions = map[string]string{
	"application/json": ".json",
	"application/pdf":  ".pdf",
	"application/zip":  ".zip",
	"image/gif":        ".gif",
	"image/jpeg":       ".jpg",
	"image/png":        ".png",
	"image/webp":       ".webp",
	"text/csv":         ".csv",
	"text/plain":       ".txt",
}
