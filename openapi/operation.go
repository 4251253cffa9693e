package openapi

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/httpio"
)

// operation serves one route.
type operation struct {
	*route
	maxBodyBytes int64
	alone        *http.ServeMux // matches this route and no other
}

func (op *operation) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := httpio.NewReply(w, r, clientGone)
	call := mcproc.Call{Kind: mcproc.KindREST, Name: op.method + " " + op.path, Header: r.Header, ResponseHeader: reply.Header}
	var refusal *httpio.Refusal
	if call.Params, refusal = op.params(r); refusal == nil && (!op.takesQuery() || r.ContentLength != 0) {
		// A body on DELETE is read too: ignoring it could widen what is deleted.
		call.Input, refusal = httpio.ReadJSON(w, r, op.maxBodyBytes)
	}
	if refusal != nil {
		refuse(reply, refusal.Status, mcproc.NewError(mcproc.Code(refusal.Code), refusal.Message))
		return
	}

	// A value waits until the interceptors have returned: one may yet fail the call.
	var value []byte
	success := cmp.Or(op.status, http.StatusOK)
	call.Send = func(ctx context.Context, v any) (err error) {
		file, isFile := op.AsFile(v, reply.Header)
		if isFile && op.EventType() == nil {
			return reply.Download(ctx, success, file.Name, file.MIMEType, file.Body)
		}
		if isFile {
			v = file
		}
		if value, err = op.Marshal(v, nil); err != nil || op.EventType() == nil {
			return err
		}
		return reply.Event(ctx, success, "message", value)
	}

	switch err := op.Invoke(r.Context(), call); {
	case err != nil:
		op.fail(reply, err)
	case op.EventType() != nil:
		reply.LastEvent(success, "done", []byte("{}"))
	case reply.Started():
	case value == nil || string(value) == "null" || op.OutputKind() == mcproc.OutputNone:
		reply.JSON(cmp.Or(op.status, http.StatusNoContent), nil)
	default:
		reply.JSON(success, value)
	}
}

func (op *operation) params(r *http.Request) (params url.Values, refusal *httpio.Refusal) {
	params = url.Values{}
	if op.takesQuery() {
		var err error
		if params, err = url.ParseQuery(r.URL.RawQuery); err != nil {
			return nil, httpio.BadRequest("The query is malformed: " + err.Error())
		}
	}
	for i, name := range op.variables {
		delete(params, name+"[]")
		params.Set(name, r.PathValue(wildcard(i)))
	}
	return params, nil
}

func (op *operation) fail(reply *httpio.Reply, err error) {
	public := op.PublicError(err)
	if body, err := op.Marshal(public, nil); err == nil {
		reply.Fail(public.Status, body)
	} else {
		refuse(reply, http.StatusInternalServerError, mcproc.NewError(mcproc.CodeInternal, ""))
	}
}
