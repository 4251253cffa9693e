package page

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

const (
	publicURL = "https://mcp.example.com/mcp"
	sharedKey = "0123456789abcdef0123456789abcdef"
)

// nginxFrame keeps nginx to one process, and to the folder that it is given. The page's blocks go at the end.
const nginxFrame = `daemon off;
master_process off;
pid nginx.pid;
events {}
http {
access_log off;
client_body_temp_path body;
proxy_temp_path proxy;
fastcgi_temp_path fastcgi;
scgi_temp_path scgi;
uwsgi_temp_path uwsgi;
`

// runAsThisUser is needed under root, where nginx looks up a default group that the system may lack.
func runAsThisUser(t *testing.T) string {
	if os.Geteuid() != 0 {
		return ""
	}
	root, err := user.LookupId("0")
	must(t, err)
	group, err := user.LookupGroupId(root.Gid)
	must(t, err)
	return "user " + root.Username + " " + group.Name + ";\n"
}

func readBlock(t *testing.T, name string) string {
	block, err := os.ReadFile(name)
	must(t, err)
	return string(block)
}

// replace fails if old is not there, so that nginx never starts with an address that the test did not choose.
func replace(t *testing.T, config, old, replacement string) string {
	t.Helper()
	if !strings.Contains(config, old) {
		t.Fatalf("the page's configuration has no %q", old)
	}
	return strings.ReplaceAll(config, old, replacement)
}

func listenOnLoopback(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	return listener
}

// borrowCertificate writes httptest's certificate, which covers example.com, and returns a transport that trusts it.
func borrowCertificate(t *testing.T, folder string) *http.Transport {
	site := httptest.NewTLSServer(nil)
	defer site.Close()
	key, err := x509.MarshalPKCS8PrivateKey(site.TLS.Certificates[0].PrivateKey)
	must(t, err)
	for name, block := range map[string]*pem.Block{
		"cert.pem": {Type: "CERTIFICATE", Bytes: site.Certificate().Raw},
		"key.pem":  {Type: "PRIVATE KEY", Bytes: key},
	} {
		must(t, os.WriteFile(filepath.Join(folder, name), pem.EncodeToMemory(block), 0o600))
	}
	return site.Client().Transport.(*http.Transport).Clone()
}

// startProxy runs nginx on loopback in front of two replicas. The client connects to it whatever the URL says.
func startProxy(t *testing.T, config, replicaA, replicaB string) *http.Client {
	spare := listenOnLoopback(t)
	address := spare.Addr().String()
	must(t, spare.Close())
	folder := t.TempDir()
	transport := borrowCertificate(t, folder)
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return net.Dial("tcp", address) }

	config = replace(t, config, "listen 443", "listen "+address)
	config = replace(t, config, "127.0.0.1:8081", replicaA)
	config = replace(t, config, "127.0.0.1:8082", replicaB)
	config = replace(t, config, "/etc/ssl/mcp", folder)
	must(t, os.WriteFile(filepath.Join(folder, "nginx.conf"), []byte(runAsThisUser(t)+nginxFrame+config+"}\n"), 0o600))

	nginx := exec.Command("nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr")
	nginx.Stderr = t.Output()
	if errors.Is(nginx.Err, exec.ErrNotFound) {
		t.Skip("nginx is not on the PATH")
	}
	must(t, nginx.Start())
	ended := make(chan error, 1)
	go func() { ended <- nginx.Wait() }()
	t.Cleanup(func() { nginx.Process.Kill() })

	for {
		if connection, err := net.Dial("tcp", address); err == nil {
			connection.Close()
			return &http.Client{Transport: transport}
		}
		select {
		case err := <-ended:
			t.Fatalf("nginx ended: %v", err)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

type padded struct {
	Padding string `json:"padding,omitempty"`
}

// where returns the address of the replica that has the call.
func where(ctx context.Context, _ padded) (string, error) {
	return ctx.Value(http.LocalAddrContextKey).(net.Addr).String(), nil
}

func init() {
	router = mcproc.Router{
		"where":     mcproc.NewProcedure(where),
		"confirmed": mcproc.NewProcedure(where, mcproc.Confirm{}),
	}
}

// startReplica runs the page's serve. stop returns when that does.
func startReplica(t *testing.T, stateKey string) (address string, stop func() error) {
	return startReplicaOn(t, listenOnLoopback(t), stateKey)
}

func startReplicaOn(t *testing.T, listener net.Listener, stateKey string) (address string, stop func() error) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- serve(ctx, listener, []byte(stateKey)) }()
	return listener.Addr().String(), sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
}

func sayYes(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, nil
}

func connectThrough(t *testing.T, proxy *http.Client, revision string, opts *mcp.ClientOptions) *mcp.ClientSession {
	transport := &mcp.StreamableClientTransport{Endpoint: publicURL, HTTPClient: proxy}
	return connect(t, transport, revision, cmp.Or(opts, &mcp.ClientOptions{ElicitationHandler: sayYes}))
}

func TestBothReplicasTakeLargeCalls(t *testing.T) {
	a, _ := startReplica(t, sharedKey)
	b, _ := startReplica(t, sharedKey)
	proxy := startProxy(t, readBlock(t, "1.nginx"), a, b)
	large := &mcp.CallToolParams{Name: "where", Arguments: padded{strings.Repeat("x", 3<<20)}}
	for _, revision := range []string{mcproctest.Modern, mcproctest.Legacy} {
		session := connectThrough(t, proxy, revision, nil)
		served := map[string]bool{}
		for range 4 {
			// Not mcproctest.Call, whose request for the list would take every other turn.
			result, err := session.CallTool(t.Context(), large)
			must(t, err)
			served[result.Content[0].(*mcp.TextContent).Text] = true
		}
		if !served[a] || !served[b] {
			t.Errorf("in %s the calls went to %v", revision, served)
		}
	}
}

func TestHostsAndOrigins(t *testing.T) {
	a, _ := startReplica(t, sharedKey)
	proxy := startProxy(t, readBlock(t, "1.nginx"), a, a)
	for _, test := range []struct {
		host, origin string
		want         int
	}{
		{"mcp.example.com", "https://mcp.example.com", http.StatusOK},
		{"mcp.example.com:8443", "https://mcp.example.com:8443", http.StatusOK},
		{"mcp.example.com", "https://other.example.com", http.StatusForbidden},
		{"other.example.com", "https://other.example.com", http.StatusForbidden},
	} {
		request, err := http.NewRequest("POST", publicURL, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
		must(t, err)
		request.Host = test.host
		request.Header.Set("Origin", test.origin)
		request.Header.Set("Content-Type", "application/json")
		response, err := proxy.Do(request)
		must(t, err)
		response.Body.Close()
		if response.StatusCode != test.want {
			t.Errorf("%+v got %s", test, response.Status)
		}
	}
}

// The proxy takes turns, so each answer goes to the replica that did not ask.
func TestAnAnswerNeedsTheSharedKey(t *testing.T) {
	for _, keyOfB := range []string{sharedKey, strings.ToUpper(sharedKey)} {
		a, _ := startReplica(t, sharedKey)
		b, _ := startReplica(t, keyOfB)
		session := connectThrough(t, startProxy(t, readBlock(t, "1.nginx"), a, b), mcproctest.Modern, nil)
		_, err := mcproctest.Call[string](t, session, "confirmed", nil)
		if (err == nil) != (keyOfB == sharedKey) {
			t.Errorf("with the second key %s, got %v", keyOfB, err)
		}
	}
}

// The handler goes on only once its progress has reached the client, so buffering would hang this test.
func TestACallOutlivesItsReplicasShutdown(t *testing.T) {
	finish := make(chan struct{})
	router["slow"] = mcproc.NewProcedure(func(ctx context.Context, in padded) (string, error) {
		replica, _ := where(ctx, in)
		mcproc.Progress(ctx, 1, 2, replica)
		<-finish
		return replica, ctx.Err()
	})
	a, stopA := startReplica(t, sharedKey)
	b, stopB := startReplica(t, sharedKey)
	runsOn := make(chan string, 1)
	session := connectThrough(t, startProxy(t, readBlock(t, "1.nginx"), a, b), mcproctest.Modern, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { runsOn <- r.Params.Message },
	})
	succeeded := make(chan bool, 1)
	go func() {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "slow", Meta: mcp.Meta{"progressToken": "slow"}})
		succeeded <- err == nil && !result.IsError
	}()

	leaving := <-runsOn
	stop := map[string]func() error{a: stopA, b: stopB}[leaving]
	go stop()
	for {
		connection, err := net.Dial("tcp", leaving)
		if err != nil {
			break
		}
		connection.Close()
		time.Sleep(10 * time.Millisecond)
	}
	for range 4 {
		if replica, err := mcproctest.Call[string](t, session, "where", nil); err != nil || replica == leaving {
			t.Errorf("a call during the shutdown of %s got %q, %v", leaving, replica, err)
		}
	}
	close(finish)
	if !<-succeeded {
		t.Error("the running call failed")
	}
	must(t, stop())
}

func TestARollingRestartFailsNoCall(t *testing.T) {
	a, stopA := startReplica(t, sharedKey)
	b, stopB := startReplica(t, sharedKey)
	session := connectThrough(t, startProxy(t, readBlock(t, "1.nginx"), a, b), mcproctest.Modern, nil)
	for address, stop := range map[string]func() error{a: stopA, b: stopB} {
		must(t, stop())
		_, err := mcproctest.Call[string](t, session, "confirmed", nil)
		must(t, err)

		listener, err := net.Listen("tcp", address)
		must(t, err)
		startReplicaOn(t, listener, sharedKey)
	}
}

func TestASessionStaysOnItsReplica(t *testing.T) {
	registrar := mcproc.NewRegistrar(router, &mcproc.RegistrarOptions{StateKey: []byte(sharedKey)})
	replicas := map[string]*httptest.Server{}
	for _, name := range []string{"a", "b"} {
		handler, err := sessionHandler(registrar, name)
		must(t, err)
		replicas[name] = httptest.NewServer(handler)
		t.Cleanup(replicas[name].Close)
	}
	addressOf := func(name string) string { return replicas[name].Listener.Addr().String() }
	config := replace(t, readBlock(t, "1.nginx"), "http://replicas", "http://$mcp_upstream") + readBlock(t, "2.nginx")
	proxy := startProxy(t, config, addressOf("a"), addressOf("b"))

	sessions := map[string]*mcp.ClientSession{}
	for range 4 {
		session := connectThrough(t, proxy, mcproctest.Legacy, nil)
		name, _, _ := strings.Cut(session.ID(), ".")
		sessions[name] = session
		if got, err := mcproctest.Call[string](t, session, "confirmed", nil); err != nil || got != addressOf(name) {
			t.Errorf("a call in the session %s got %q, %v", session.ID(), got, err)
		}
	}
	if len(sessions) != 2 {
		t.Fatalf("sessions began on %d replicas", len(sessions))
	}

	must(t, replicas["a"].Config.Shutdown(t.Context()))
	if _, err := sessions["a"].ListTools(t.Context(), nil); !errors.Is(err, mcp.ErrSessionMissing) {
		t.Errorf("a session of the stopped replica got %v", err)
	}
	for _, revision := range []string{mcproctest.Legacy, mcproctest.Modern} {
		_, err := mcproctest.Call[string](t, connectThrough(t, proxy, revision, nil), "confirmed", nil)
		must(t, err)
	}
}
