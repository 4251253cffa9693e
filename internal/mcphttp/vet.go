package mcphttp

import (
	"bytes"
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcproc/mcproc/internal/httpio"
)

// maxHandshakeBytes limits the two messages of a handshake. A session keeps them
// for its life, decoded, which can take fifty times their size.
const maxHandshakeBytes = 64 << 10

// Vet returns the refusal of a body that must not reach the SDK, or nil.
func Vet(body []byte) *httpio.Refusal {
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		return httpio.BadRequest("JSON-RPC batches are not supported; send one message a request")
	}
	if len(body) > maxHandshakeBytes && isHandshake(body) {
		return &httpio.Refusal{
			Status:  http.StatusRequestEntityTooLarge,
			Message: fmt.Sprintf("The initialize message is over the limit of %d bytes", maxHandshakeBytes),
		}
	}
	return nil
}

func isHandshake(body []byte) bool {
	// Most large bodies are spared the decoding. A letter may be written as \u0069.
	if !bytes.Contains(body, []byte("initialize")) && !bytes.Contains(body, []byte(`\u00`)) {
		return false
	}
	message, _ := jsonrpc.DecodeMessage(body) // the SDK will say what is wrong with it
	request, ok := message.(*jsonrpc.Request)
	return ok && (request.Method == "initialize" || request.Method == "notifications/initialized")
}
