package mcproc

import (
	"context"
	"net/http"

	"github.com/mcproc/mcproc/internal/mcphttp"
	"github.com/mcproc/mcproc/internal/routerkey"
	"github.com/mcproc/mcproc/internal/sdk"
)

// origin is the context that a task in memory keeps of its call.
type origin struct {
	outliving
	header      http.Header
	httpRequest *http.Request
}

type originKey struct{}

func (m *mcpCall) origin() *origin {
	from := &origin{outliving: outliving{m.admission.caller}, header: traceHeader(m.request)}
	if m.http != nil {
		from.httpRequest = m.http.Request.WithContext(outliving{m.http.Request.Context()})
	}
	return from
}

func (o *origin) Value(key any) any {
	if key == (originKey{}) {
		return o
	}
	return o.outliving.Value(key)
}

// outliving is a call's context, less what ends with the call: the ways to its reply,
// and the match of its HTTP router.
type outliving struct{ context.Context }

func (o outliving) Value(key any) any {
	switch key {
	case sdk.TokenKey:
		return o.Context.Value(key)
	case mcphttp.Key{}, taskRequestKey{}:
		return nil
	}
	if sdk.OwnsKey(key) || routerkey.Is(key) {
		return nil
	}
	return o.Context.Value(key)
}
