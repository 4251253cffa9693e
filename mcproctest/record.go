package mcproctest

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A recording keeps the newest result as it was on the wire. The SDK's client
// decodes structured content into floats, which would change large integers.
type recording struct {
	newest atomic.Pointer[json.RawMessage]
}

type recordingKey struct{}

// record returns a context whose requests are recorded, on a session from Connect.
func record(ctx context.Context) (context.Context, *recording) {
	r := new(recording)
	return context.WithValue(ctx, recordingKey{}, r), r
}

// last returns the newest result, or for any other session what the SDK decoded.
func (r *recording) last(decoded any) (json.RawMessage, error) {
	if result := r.newest.Load(); result != nil {
		return *result, nil
	}
	return json.Marshal(decoded)
}

// recorder is a transport that fills in the recording in a request's context.
type recorder struct{ mcp.Transport }

func (r recorder) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := r.Transport.Connect(ctx)
	return &recordedConnection{Connection: connection}, err
}

type recordedConnection struct {
	mcp.Connection
	waiting sync.Map // a request's ID to its *recording
}

func (c *recordedConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		if r := ctx.Value(recordingKey{}); r != nil {
			c.waiting.Store(request.ID, r)
		}
	}
	return c.Connection.Write(ctx, message)
}

func (c *recordedConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		return message, err
	}
	waiting, isRecorded := c.waiting.LoadAndDelete(response.ID)
	if isRecorded {
		waiting.(*recording).newest.Store(new(response.Result))
	}
	return message, err
}
