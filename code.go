package mcproc

import (
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Code names a kind of error. Applications may define their own, whose HTTP
// status is 500 unless the error sets one.
type Code string

// The standard codes, with their HTTP status.
const (
	CodeBadRequest           Code = "BAD_REQUEST"            // 400
	CodeUnauthorized         Code = "UNAUTHORIZED"           // 401
	CodePaymentRequired      Code = "PAYMENT_REQUIRED"       // 402
	CodeForbidden            Code = "FORBIDDEN"              // 403
	CodeNotFound             Code = "NOT_FOUND"              // 404
	CodeMethodNotSupported   Code = "METHOD_NOT_SUPPORTED"   // 405
	CodeNotAcceptable        Code = "NOT_ACCEPTABLE"         // 406
	CodeTimeout              Code = "TIMEOUT"                // 408
	CodeConflict             Code = "CONFLICT"               // 409
	CodeGone                 Code = "GONE"                   // 410
	CodePreconditionFailed   Code = "PRECONDITION_FAILED"    // 412
	CodePayloadTooLarge      Code = "PAYLOAD_TOO_LARGE"      // 413
	CodeUnsupportedMediaType Code = "UNSUPPORTED_MEDIA_TYPE" // 415
	CodeUnprocessableContent Code = "UNPROCESSABLE_CONTENT"  // 422
	CodePreconditionRequired Code = "PRECONDITION_REQUIRED"  // 428
	CodeTooManyRequests      Code = "TOO_MANY_REQUESTS"      // 429
	CodeClientClosedRequest  Code = "CLIENT_CLOSED_REQUEST"  // 499
	CodeInternal             Code = "INTERNAL_SERVER_ERROR"  // 500
	CodeNotImplemented       Code = "NOT_IMPLEMENTED"        // 501
	CodeBadGateway           Code = "BAD_GATEWAY"            // 502
	CodeServiceUnavailable   Code = "SERVICE_UNAVAILABLE"    // 503
	CodeGatewayTimeout       Code = "GATEWAY_TIMEOUT"        // 504
)

var statuses = map[Code]int{
	CodeBadRequest: 400, CodeUnauthorized: 401, CodePaymentRequired: 402, CodeForbidden: 403, CodeNotFound: 404,
	CodeMethodNotSupported: 405, CodeNotAcceptable: 406, CodeTimeout: 408, CodeConflict: 409, CodeGone: 410,
	CodePreconditionFailed: 412, CodePayloadTooLarge: 413, CodeUnsupportedMediaType: 415, CodeUnprocessableContent: 422,
	CodePreconditionRequired: 428, CodeTooManyRequests: 429, CodeClientClosedRequest: 499, CodeInternal: 500,
	CodeNotImplemented: 501, CodeBadGateway: 502, CodeServiceUnavailable: 503, CodeGatewayTimeout: 504,
}

// status returns the first of the chosen statuses that means an error, or else
// the code's own.
func (c Code) status(chosen ...int) int {
	for _, status := range append(chosen, statuses[c]) {
		if isErrorStatus(status) {
			return status
		}
	}
	return http.StatusInternalServerError
}

func isErrorStatus(status int) bool { return 400 <= status && status <= 599 }

// title turns NOT_FOUND into "Not Found".
func (c Code) title() string {
	words := strings.FieldsFunc(strings.ToLower(string(c)), func(r rune) bool { return r == '_' })
	for i, word := range words {
		first, size := utf8.DecodeRuneInString(word)
		words[i] = string(unicode.ToUpper(first)) + word[size:]
	}
	return strings.Join(words, " ")
}
