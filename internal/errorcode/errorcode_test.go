package errorcode_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/errorcode"
)

func TestJSONRPC(t *testing.T) {
	for code, want := range map[mcproc.Code]int64{
		mcproc.CodeBadRequest: -32602,
		mcproc.CodeNotFound:   -32602,
		mcproc.CodeForbidden:  -32603,
		mcproc.CodeInternal:   -32603,
		"OUT_OF_STOCK":        -32603,
	} {
		if got := errorcode.JSONRPC(string(code)); got != want {
			t.Errorf("%s travels as %d, want %d", code, got, want)
		}
	}
}

func TestBare(t *testing.T) {
	plain := &jsonrpc.Error{Code: -32042}
	withData := &jsonrpc.Error{Code: -32042, Data: []byte(`{"a":1}`)}
	for name, test := range map[string]struct {
		err  error
		want *jsonrpc.Error
	}{
		"bare":        {plain, plain},
		"with data":   {withData, withData},
		"broken data": {&jsonrpc.Error{Data: []byte(`{`)}, nil},
		"wrapped":     {fmt.Errorf("upstream: %w", plain), nil},
		"another":     {errors.New("boom"), nil},
		"nil pointer": {(*jsonrpc.Error)(nil), nil},
		"nil":         {nil, nil},
	} {
		if got := errorcode.Bare(test.err); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
