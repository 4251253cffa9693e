package stress

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// A surface is a way to reach the router.
type surface string

const (
	olderMCP    surface = "MCP 2025-11-25"
	modernMCP   surface = "MCP 2026-07-28"
	extendedMCP surface = "MCP 2026-07-28 with the tasks extension"
	restAPI     surface = "REST"
	rpcAPI      surface = "RPC"
)

// These prefixes stand nowhere else, so any user or call that a reply names can be found.
const (
	userPrefix  = "user-"
	noncePrefix = "call-"
	userCount   = 7
)

const sessionHeader = "Mcp-Session-Id"

func userName(n int) string { return fmt.Sprint(userPrefix, n%userCount) }

// signature is what ties a reply to its caller and its call.
func signature(user, nonce string) string { return user + " " + nonce }

type object = map[string]any

// A caller is one user, making one call. It writes its requests by hand, so that it can misbehave.
type caller struct {
	site    *site
	user    string
	another string // some other user
	nonce   string
	surface surface

	mcpPath string
	replica string // empty for any
	session string
}

func (c caller) signature() string { return signature(c.user, c.nonce) }

func (c caller) input() object { return object{"nonce": c.nonce} }

// stranger returns another user, who knows all that c does.
func (c caller) stranger() caller {
	c.user, c.another = c.another, c.user
	return c
}

// request returns a request to the site. A nil body is left out.
func (c caller) request(ctx context.Context, method, path string, body object) *http.Request {
	var data []byte
	if body != nil {
		data, _ = json.Marshal(body) // it has only maps, strings and numbers
	}
	if c.site != nil {
		path = c.site.url + path
	}
	request, _ := http.NewRequestWithContext(ctx, method, path, bytes.NewReader(data))
	request.Header.Set("Authorization", bearer+c.user)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if c.replica != "" {
		request.Header.Set(replicaHeader, c.replica)
	}
	if c.session != "" {
		request.Header.Set(sessionHeader, c.session)
	}
	return request
}

// call returns a call of the procedure at a path in the router, such as "http/echo".
func (c caller) call(ctx context.Context, procedure string, arguments object) *http.Request {
	switch c.surface {
	case restAPI:
		return c.request(ctx, http.MethodPost, "/rest/"+procedure, arguments)
	case rpcAPI:
		return c.request(ctx, http.MethodPost, "/rpc/"+procedure, object{"json": arguments})
	}
	tool := strings.ReplaceAll(procedure, "/", "_")
	return c.mcpRequest(ctx, "tools/call", tool, object{"name": tool, "arguments": arguments})
}

// mcpRequest returns a JSON-RPC request. subject is the tool or task that it is about.
func (c caller) mcpRequest(ctx context.Context, method, subject string, params object) *http.Request {
	const modernRevision = "2026-07-28"
	meta := object{"progressToken": 1}
	if c.surface != olderMCP {
		meta["io.modelcontextprotocol/protocolVersion"] = modernRevision
		meta["io.modelcontextprotocol/clientCapabilities"] = c.capabilities()
	}
	params["_meta"] = meta

	// Every caller uses the same ID, so a reply that strays would be accepted.
	request := c.request(ctx, http.MethodPost, c.mcpPath, object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	if c.surface != olderMCP {
		request.Header.Set("Mcp-Protocol-Version", modernRevision)
		request.Header.Set("Mcp-Method", method)
		request.Header.Set("Mcp-Name", subject)
	}
	return request
}

func (c caller) capabilities() object {
	if c.surface == extendedMCP {
		return object{"extensions": object{"io.modelcontextprotocol/tasks": object{}}}
	}
	return object{}
}

// A reader reads as much of a reply as its script wants.
type reader func(io.Reader) ([]byte, error)

// exchange returns the reply to a request, unchecked.
func (c caller) exchange(request *http.Request, read reader) (reply, error) {
	response, err := c.site.transport.RoundTrip(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	if response.StatusCode == statusRetired {
		return reply{}, errRetired
	}
	body, err := read(response.Body)
	return reply{header: response.Header, text: response.Status + "\n" + string(body)}, err
}

// expect returns the reply to a request, which must contain want, and nothing that is not c's.
func (c caller) expect(request *http.Request, want string) (reply, error) {
	return c.expectReading(request, want, io.ReadAll)
}

func (c caller) expectReading(request *http.Request, want string, read reader) (reply, error) {
	got, err := c.exchange(request, read)
	if err = errors.Join(err, c.vet(got.text)); err != nil {
		return got, err
	}
	if !strings.Contains(got.text, want) {
		return got, fmt.Errorf("want %q, got %.500q", want, got.text)
	}
	return got, nil
}

// check is expect, for a script that has no use for the reply.
func (c caller) check(request *http.Request, want string) error {
	_, err := c.expect(request, want)
	return err
}

var errStray = errors.New("a reply holds what is not its caller's")

// vet refuses a text that names another user or another call, or has a panic's value.
func (c caller) vet(text string) error {
	namesAnotherUser := strings.Count(text, userPrefix) != strings.Count(text, c.user)
	namesAnotherCall := strings.Count(text, noncePrefix) != strings.Count(text, c.signature())
	if namesAnotherUser || namesAnotherCall || strings.Contains(text, secret) {
		return fmt.Errorf("%w: %s got %.500q", errStray, c.user, text)
	}
	return nil
}

type reply struct {
	header http.Header
	text   string // the status on one line, and then the body
}

// decodeResult reads the result of a JSON-RPC reply, which is JSON or the last event of a stream.
func (r reply) decodeResult(result any) error {
	text := strings.TrimSpace(r.text)
	lastLine := text[strings.LastIndex(text, "\n")+1:]
	message := struct{ Result any }{result}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(lastLine, "data: ")), &message); err != nil {
		return fmt.Errorf("reading %.500q: %w", r.text, err)
	}
	return nil
}
