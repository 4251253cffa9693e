package httpio

import (
	"fmt"
	"net/http"
)

// Refusal is a request that is turned away before any procedure runs.
type Refusal struct {
	Status int
	// Code is an mcproc.Code. The root package, which defines that type, imports
	// this one.
	Code    string
	Message string
}

// BadRequest returns a 400.
func BadRequest(message string) *Refusal {
	return &Refusal{Status: http.StatusBadRequest, Code: "BAD_REQUEST", Message: message}
}

func tooLarge(limit int64) *Refusal {
	return &Refusal{
		Status:  http.StatusRequestEntityTooLarge,
		Code:    "PAYLOAD_TOO_LARGE",
		Message: fmt.Sprintf("The request body is over the limit of %d bytes", limit),
	}
}

func notJSON() *Refusal {
	return &Refusal{
		Status:  http.StatusUnsupportedMediaType,
		Code:    "UNSUPPORTED_MEDIA_TYPE",
		Message: "The request body must be application/json",
	}
}
