// Package httpio is the HTTP plumbing that the transports share. It knows
// nothing of procedures.
package httpio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
)

// DefaultMaxBodyBytes is the body limit of every transport.
const DefaultMaxBodyBytes = 4 << 20

// Refusal is a request that is turned away before any procedure runs.
type Refusal struct {
	Status  int
	Code    string
	Message string
}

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

func tooLarge(limit int64) *Refusal {
	return &Refusal{http.StatusRequestEntityTooLarge, "PAYLOAD_TOO_LARGE", fmt.Sprintf("The request body is over the limit of %d bytes", limit)}
}

// BadRequest returns a 400.
func BadRequest(message string) *Refusal {
	return &Refusal{http.StatusBadRequest, "BAD_REQUEST", message}
}

// ReadJSON is [ReadBody] for a body that must be JSON, or absent. A browser sends
// that type across sites only if CORS allows it.
func ReadJSON(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, *Refusal) {
	unsupported := &Refusal{http.StatusUnsupportedMediaType, "UNSUPPORTED_MEDIA_TYPE", "The request body must be application/json"}
	declared := r.Header.Get("Content-Type")
	if declared != "" && !IsJSON(declared) {
		return nil, unsupported
	}
	body, refusal := ReadBody(w, r, limit)
	switch {
	case refusal != nil || declared != "":
		return bytes.TrimPrefix(body, []byte("\uFEFF")), refusal
	case len(body) > 0, new(http.CrossOriginProtection).Check(r) != nil: // a page can post nothing with no type at all
		return nil, unsupported
	}
	return nil, nil
}

// IsJSON reports whether a Content-Type is JSON.
func IsJSON(contentType string) bool {
	base, _, err := mime.ParseMediaType(contentType)
	return err == nil && (base == "application/json" || strings.HasPrefix(base, "application/") && strings.HasSuffix(base, "+json"))
}
