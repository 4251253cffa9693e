package openapi

import (
	"context"
	"net/http"
	"net/url"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/httpio"
	"github.com/mcproc/mcproc/internal/stall"
	"github.com/mcproc/mcproc/internal/webcall"
)

// operation serves one route.
type operation struct {
	*route
	maxBodyBytes int64
	challenge    string         // of a 401
	alone        *http.ServeMux // matches this route and no other
}

func (op *operation) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := newReply(w, r)
	reply.Challenge = op.challenge
	params, refusal := op.readParams(r)
	if refusal != nil {
		reply.Refuse(refusal)
		return
	}
	body, refusal := op.readBody(w, r)
	if refusal != nil {
		reply.Refuse(refusal)
		return
	}

	out := &output{route: op.route, reply: reply}
	err := reply.Invoke(op.Endpoint, op.successStatus(), mcproc.Call{
		Kind:   mcproc.KindREST,
		Name:   op.method + " " + op.path,
		Input:  body,
		Params: params,
		Send:   out.send,
	})
	if err != nil {
		reply.FailCall(op.Endpoint, err)
		return
	}
	out.finish()
}

// newReply returns a reply whose errors are the plain error JSON.
func newReply(w http.ResponseWriter, r *http.Request) *webcall.Reply {
	return webcall.NewReply(w, r, func(e *mcproc.Error) any { return e })
}

// readParams returns the values of the path, and of the query if the route takes one.
func (op *operation) readParams(r *http.Request) (url.Values, *httpio.Refusal) {
	params := url.Values{}
	if op.takesQuery() {
		// Not r.URL.Query, which drops a malformed pair in silence.
		query, err := url.ParseQuery(r.URL.RawQuery)
		if err != nil {
			return nil, httpio.BadRequest("The query is malformed: " + err.Error())
		}
		params = query
	}
	for i, name := range op.variables {
		// The path wins over the query, also where that spells the name as a list.
		delete(params, name+"[]")
		params[name] = op.pathValues(r, i)
	}
	return params, nil
}

func (op *operation) readBody(w http.ResponseWriter, r *http.Request) ([]byte, *httpio.Refusal) {
	// A body on DELETE is read too: ignoring it could widen what is deleted.
	if op.takesQuery() && r.ContentLength == 0 {
		return nil, nil
	}
	return httpio.ReadJSON(w, r, op.maxBodyBytes)
}

// output writes the response to one call that succeeds.
type output struct {
	route *route
	reply *webcall.Reply

	// value waits until the interceptors have returned: one may yet fail the call.
	value []byte
}

// send takes the call's output, or one event of it.
func (o *output) send(ctx context.Context, v any) (err error) {
	if o.route.streams() {
		return o.sendEvent(ctx, v)
	}
	if file, ok := o.route.AsFile(stall.Within(ctx, v), o.reply.Header); ok {
		return o.reply.Download(ctx, o.route.successStatus(), file.Name, file.MIMEType, file.Body)
	}
	o.value, err = o.route.Marshal(stall.Within(ctx, v), nil)
	return err
}

func (o *output) sendEvent(ctx context.Context, v any) error {
	// A bare reader has no JSON. As a File it is sent in base64.
	if file, ok := o.route.AsFile(stall.Within(ctx, v), o.reply.Header); ok {
		v = file
	}
	data, err := o.route.Marshal(stall.Within(ctx, v), nil)
	if err != nil {
		return err
	}
	return o.reply.Event(ctx, o.route.successStatus(), "message", data)
}

// finish sends what is left to send.
func (o *output) finish() {
	if o.route.streams() {
		o.reply.LastEvent(o.route.successStatus(), "done", []byte("{}"))
		return
	}
	if o.reply.Started() {
		return // a file has been sent
	}
	if o.isEmpty() {
		o.reply.JSON(o.route.emptyStatus(), nil)
		return
	}
	o.reply.JSON(o.route.successStatus(), o.value)
}

func (o *output) isEmpty() bool {
	return o.value == nil || string(o.value) == "null" || o.route.OutputKind() == mcproc.OutputNone
}
