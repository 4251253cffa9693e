package webcall

import (
	"encoding/json"
	"net/http"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/httpio"
)

// An ErrorForm returns the value whose JSON stands for e on a transport.
type ErrorForm func(e *mcproc.Error) any

// Reply is a response that can also send mcproc's errors.
type Reply struct {
	*httpio.Reply
	// Challenge is the WWW-Authenticate of a 401 for which the service set none.
	Challenge string

	request   *http.Request
	errorForm ErrorForm
	outer     http.Header // what middleware has set
}

// BearerChallenge is the default challenge: scopes usually come from a token.
const BearerChallenge = "Bearer"

// NewReply returns the reply to r. A write that fails is reported to the call as
// CLIENT_CLOSED_REQUEST, so that it does not count as the server's failure.
func NewReply(w http.ResponseWriter, r *http.Request, errorForm ErrorForm) *Reply {
	return &Reply{
		Reply:     httpio.NewReply(w, r, clientGone),
		Challenge: BearerChallenge,
		request:   r,
		errorForm: errorForm,
		outer:     w.Header(),
	}
}

func clientGone(err error) error {
	return &mcproc.Error{Code: mcproc.CodeClientClosedRequest, Err: err}
}

// Invoke calls e on behalf of the request. If e streams, comments keep the stream
// alive while it is quiet; status is for when one of them starts the response.
func (p *Reply) Invoke(e *mcproc.Endpoint, status int, call mcproc.Call) error {
	call.HTTPRequest = p.request
	call.Header = p.request.Header
	call.ResponseHeader = p.Header
	if e.EventType() == nil {
		return e.Invoke(p.request.Context(), call)
	}
	ctx, stop := p.KeepAlive(p.request.Context(), status)
	defer stop()
	return e.Invoke(ctx, call)
}

// FailCall sends what a caller may be told of err, which a call of e returned.
func (p *Reply) FailCall(e *mcproc.Endpoint, err error) {
	public := e.PublicError(err)
	body, err := e.Marshal(p.errorForm(public), nil)
	if err != nil {
		// PublicError has encoded the data once, but a user's marshaler may fail the
		// second time.
		p.refuseWith(http.StatusInternalServerError, mcproc.CodeInternal)
		return
	}
	if public.Status == http.StatusUnauthorized {
		p.challenge()
	}
	p.Fail(public.Status, body)
}

// challenge adds the header that every 401 must have (RFC 9110, section 15.5.2).
func (p *Reply) challenge() {
	const name = "WWW-Authenticate"
	for _, header := range []http.Header{p.Header, p.outer} {
		// Some services assign to the map, to keep the header's usual capitals.
		if header.Get(name) != "" || len(header[name]) > 0 { //nolint:staticcheck // see above
			return
		}
	}
	p.Header.Set(name, p.Challenge)
}

// Refuse turns a request away with an error that has no data. An empty message
// stands for the code's own.
func (p *Reply) Refuse(refusal *httpio.Refusal) {
	e := mcproc.NewError(mcproc.Code(refusal.Code), refusal.Message)
	e.Status = refusal.Status
	body, _ := json.Marshal(p.errorForm(e)) // with no data it cannot fail
	p.Fail(e.Status, body)
}

// NotFound answers for a route that does not exist, or is hidden from the caller.
func (p *Reply) NotFound() {
	p.refuseWith(http.StatusNotFound, mcproc.CodeNotFound)
}

// ForeignHost answers a request whose Host is not allowed.
func (p *Reply) ForeignHost() {
	p.Refuse(&httpio.Refusal{
		Status:  http.StatusForbidden,
		Code:    string(mcproc.CodeForbidden),
		Message: "This Host is not among the server's AllowedHosts",
	})
}

// MethodNotAllowed answers 405. allow is the value of the Allow header.
func (p *Reply) MethodNotAllowed(allow string) {
	p.Header.Set("Allow", allow)
	p.refuseWith(http.StatusMethodNotAllowed, mcproc.CodeMethodNotSupported)
}

func (p *Reply) refuseWith(status int, code mcproc.Code) {
	p.Refuse(&httpio.Refusal{Status: status, Code: string(code)})
}
