// Package httpio is the HTTP plumbing that the transports share. It knows
// nothing of procedures.
package httpio

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"
)

// DefaultMaxBodyBytes is the body limit of every transport.
const DefaultMaxBodyBytes = 4 << 20

// Limit returns the body limit that an option's value stands for.
func Limit(option int64) int64 {
	if option <= 0 {
		return DefaultMaxBodyBytes
	}
	return option
}

// ReadBody returns a request's body, reading no more than limit bytes.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, *Refusal) {
	if r.Body == nil || r.Body == http.NoBody {
		return nil, nil
	}
	if r.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if exceeded, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge(exceeded.Limit)
	}
	if err != nil {
		return nil, BadRequest("The request body could not be read")
	}
	return body, nil
}

// ReadJSON is [ReadBody] for a body that must be JSON, or absent. A browser sends
// that type across sites only if CORS allows it.
func ReadJSON(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, *Refusal) {
	contentType := r.Header.Get("Content-Type")
	if contentType != "" && !IsJSON(contentType) {
		return nil, notJSON()
	}
	body, refusal := ReadBody(w, r, limit)
	if refusal != nil {
		return nil, refusal
	}
	if contentType != "" {
		return bytes.TrimPrefix(body, []byte(byteOrderMark)), nil
	}

	// With no type, only an empty body will do. Any page can post that with no
	// preflight, so it must not come from another site.
	if len(body) > 0 || isCrossSite(r) {
		return nil, notJSON()
	}
	return nil, nil
}

// byteOrderMark starts the files that some Windows programs write. JSON parsers
// refuse it.
const byteOrderMark = "\uFEFF"

func isCrossSite(r *http.Request) bool {
	return new(http.CrossOriginProtection).Check(r) != nil
}

// IsJSON reports whether a Content-Type is JSON.
func IsJSON(contentType string) bool {
	base, _, err := mime.ParseMediaType(contentType)
	if err != nil {
		return false
	}
	subtype, isApplication := strings.CutPrefix(base, "application/")
	return isApplication && (subtype == "json" || strings.HasSuffix(subtype, "+json"))
}
