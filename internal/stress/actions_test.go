package stress

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"
)

var surfaces = []string{"mcp", "mcp", "modern mcp", "modern mcp", "rest", "rpc"}

type caller struct {
	site                 *site
	user, nonce, surface string
}

func (c caller) request(ctx context.Context, procedure, padding string) *http.Request {
	path, body := "/"+c.surface+"/"+procedure, fmt.Sprintf(`{"nonce":%q,"padding":%q}`, c.nonce, padding)
	header := http.Header{"User": {c.user}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	meta := `"progressToken":1`
	switch c.surface {
	case "rpc":
		body = `{"json":` + body + `}`
	case "modern mcp":
		header["Mcp-Protocol-Version"], header["Mcp-Method"], header["Mcp-Name"] = []string{"2026-07-28"}, []string{"tools/call"}, []string{procedure}
		meta += `,"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}`
		fallthrough
	case "mcp":
		// Every caller uses the same ID, so a reply that strays would be accepted.
		path, body = "/mcp", fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{%s}}}`, procedure, body, meta)
	}
	if c.site != nil {
		path = c.site.url + path
	}
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader(body))
	request.Header = header
	return request
}

// expect reads a reply through read, and checks what it holds.
func (c caller) expect(request *http.Request, want string, read func(io.Reader) ([]byte, error)) error {
	response, err := c.site.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err := read(response.Body)
	reply := response.Status + " " + string(data)
	strays := strings.Count(reply, "nonce") != strings.Count(reply, c.signature()) && c.nonce != "up"
	if err != nil || strays || !strings.Contains(reply, want) || strings.Contains(reply, secret) {
		return fmt.Errorf("want %q, got %.300q (%w)", want, reply, err)
	}
	return nil
}

func (c caller) signature() string { return c.user + " " + c.nonce }

type action struct {
	name   string
	weight int
	do     func(context.Context, caller) error
}

var actions = []action{
	{"good", 70, func(ctx context.Context, c caller) error {
		return c.expect(c.request(ctx, "echo", ""), c.signature(), io.ReadAll)
	}},
	{"panic", 10, func(ctx context.Context, c caller) error {
		return c.expect(c.request(ctx, "panic", ""), "INTERNAL_SERVER_ERROR", io.ReadAll)
	}},
	{"oversized", 4, func(ctx context.Context, c caller) error {
		return c.expect(c.request(ctx, "echo", strings.Repeat("x", maxBodyBytes)), "413", io.ReadAll)
	}},
	{"slow reader", 4, func(ctx context.Context, c caller) error {
		return c.expect(c.request(ctx, "file", ""), c.signature(), func(body io.Reader) ([]byte, error) {
			time.Sleep(20 * time.Millisecond)
			return io.ReadAll(body)
		})
	}},
	{"endless", 4, func(ctx context.Context, c caller) error {
		return c.expect(c.request(ctx, "endless", ""), c.signature(), func(body io.Reader) ([]byte, error) {
			lines := bufio.NewReader(body)
			_, _ = lines.ReadBytes('\n') // the event's name
			return lines.ReadBytes('\n')
		})
	}},
	{"cancelled", 4, func(ctx context.Context, c caller) error {
		ctx, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
		defer cancel()
		if err := c.expect(c.request(ctx, "wait", ""), "", io.ReadAll); ctx.Err() == nil {
			return errors.Join(errors.New("the call returned"), err)
		}
		return nil
	}},
	{"dropped", 4, func(ctx context.Context, c caller) error {
		request := c.request(ctx, "file", "")
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", request.URL.Host)
		if err != nil {
			return err
		}
		err = request.Write(connection)
		time.Sleep(2 * time.Millisecond)
		return errors.Join(err, connection.(*net.TCPConn).SetLinger(0), connection.Close())
	}},
}

func pickAction(random *rand.Rand) action {
	n := random.IntN(100)
	for _, a := range actions {
		if n -= a.weight; n < 0 {
			return a
		}
	}
	return actions[0]
}
