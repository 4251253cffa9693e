package fromhttp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcproc/mcproc"
)

// reply is what the service answered.
type reply struct {
	route  string // for the log
	status int
	header http.Header
	body   []byte
}

// maxErrorBytes is how much of an error's body is passed on, or logged.
const maxErrorBytes = 8 << 10

// failure returns nil for a status below 400.
func (r *reply) failure() error {
	if r.status < http.StatusBadRequest {
		return nil
	}
	excerpt := strings.TrimSpace(strings.ToValidUTF8(string(r.body[:min(len(r.body), maxErrorBytes)]), ""))
	if len(r.body) > maxErrorBytes {
		excerpt += "…"
	}
	if r.status >= http.StatusInternalServerError {
		return fmt.Errorf("fromhttp: %s: the service answered %s: %s", r.route, r.statusLine(), excerpt)
	}

	failure := &mcproc.Error{Code: mcproc.CodeForStatus(r.status), Status: r.status, Message: http.StatusText(r.status)}
	switch {
	case r.isJSON() && len(r.body) <= maxErrorBytes:
		failure.Data = json.RawMessage(r.body)
		failure.Message = cmp.Or(messageIn(r.body), failure.Message)
	case excerpt != "" && utf8.Valid(r.body):
		failure.Data = excerpt
	}
	return failure
}

// messageIn returns the text under one of the keys that services commonly use.
func messageIn(body []byte) string {
	var members map[string]any
	_ = json.Unmarshal(body, &members) // what is no object has no message
	for _, key := range [...]string{"message", "detail", "error", "title"} {
		if text, _ := members[key].(string); text != "" {
			return text
		}
	}
	return ""
}

func (r *reply) statusLine() string {
	return strings.TrimSpace(fmt.Sprint(r.status, " ", http.StatusText(r.status)))
}

func (r *reply) isRedirect() bool {
	return r.status >= http.StatusMultipleChoices && r.header.Get("Location") != ""
}

func (r *reply) redirectText() string {
	return fmt.Sprintf("%s: the service redirects to %s, which was not followed", r.statusLine(), r.header.Get("Location"))
}

func (r *reply) redirectError() error {
	return mcproc.NewError(mcproc.CodeBadGateway, r.redirectText())
}

// value returns a successful reply as an output: JSON, a string or a file.
func (r *reply) value() any {
	switch {
	case r.isRedirect():
		return r.redirectText()
	case len(r.body) == 0:
		return r.statusLine()
	case r.isJSON():
		return json.RawMessage(r.body)
	case r.isText():
		return string(r.body)
	}
	return r.file()
}

func (r *reply) file() mcproc.File {
	_, disposition, _ := mime.ParseMediaType(r.header.Get("Content-Disposition")) // absent is the usual case
	return mcproc.File{Name: disposition["filename"], MIMEType: r.contentType(), Body: bytes.NewReader(r.body)}
}

// contentType is the stated one, or else the one that net/http would send.
func (r *reply) contentType() string {
	if stated := r.header.Get("Content-Type"); stated != "" {
		return stated
	}
	return http.DetectContentType(r.body)
}

// format returns "application" and "json" for application/problem+json.
func (r *reply) format() (family, format string) {
	mediaType, _, _ := mime.ParseMediaType(r.contentType()) // a faulty parameter still gives the type
	family, _, _ = strings.Cut(mediaType, "/")
	return family, mediaType[strings.LastIndexAny(mediaType, "/+")+1:]
}

func (r *reply) isJSON() bool {
	_, format := r.format()
	// Many handlers encode a value and state no type.
	isUnstated := r.header.Get("Content-Type") == "" && bytes.IndexAny(r.body, "{[") == 0
	return (format == "json" || isUnstated) && json.Valid(r.body)
}

var textFormats = []string{"json", "jsonl", "x-ndjson", "xml", "yaml", "x-yaml", "toml", "javascript", "x-www-form-urlencoded"}

func (r *reply) isText() bool {
	family, format := r.format()
	isTextual := family == "text" || (family == "application" && slices.Contains(textFormats, format))
	return isTextual && utf8.Valid(r.body)
}
