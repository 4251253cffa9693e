// Package httpguard decides which hosts and web pages may reach an MCP endpoint.
package httpguard

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Guard checks the Host and Origin of requests. MCP requires the check of the
// origin, or any page that a user opens could call a server on their network.
type Guard struct {
	// Hosts are the values that the Host header may have. If empty, any will do.
	Hosts []string
	// Origins are the other sites whose pages may call. A page from the server's
	// own host always may.
	Origins []string
}

// Admit reports whether r may go on. If not, it has written the reply: a refusal,
// or the answer to a CORS preflight.
func (g Guard) Admit(w http.ResponseWriter, r *http.Request) bool {
	if !g.AllowsHost(r.Host) {
		http.Error(w, "Forbidden: this Host is not among the allowed hosts", http.StatusForbidden)
		return false
	}
	if len(g.Origins) > 0 {
		// A cache must not give one site's answer to another.
		w.Header().Add("Vary", "Origin")
	}

	origins := r.Header.Values("Origin")
	if len(origins) == 0 {
		return true // only browsers send an Origin
	}
	if len(origins) == 1 {
		origin := origins[0]
		if g.listsOrigin(origin) {
			return answerCORS(w, r, origin)
		}
		if isSameHost(origin, r.Host) {
			return true
		}
	}
	http.Error(w, "Forbidden: this Origin is not among the allowed origins", http.StatusForbidden)
	return false
}

// AllowsHost reports whether a Host header is among Hosts. An entry with no port
// stands for every port.
func (g Guard) AllowsHost(host string) bool {
	if len(g.Hosts) == 0 {
		return true
	}
	hostname := (&url.URL{Host: host}).Hostname()
	return slices.ContainsFunc(g.Hosts, func(allowed string) bool {
		unbracketed := strings.Trim(allowed, "[]") // as Hostname gives an IPv6 address
		return strings.EqualFold(allowed, host) || strings.EqualFold(unbracketed, hostname)
	})
}

func (g Guard) listsOrigin(origin string) bool {
	return slices.ContainsFunc(g.Origins, func(allowed string) bool {
		// People copy an origin from the address bar, which adds a slash.
		return strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin)
	})
}

func isSameHost(origin, host string) bool {
	parsed, err := url.Parse(origin)
	if err != nil || parsed.Host == "" {
		return false
	}
	return strings.EqualFold(parsed.Host, host)
}

// answerCORS lets the page at origin read the reply. It answers a preflight in
// full, and then reports that the request must not go on.
func answerCORS(w http.ResponseWriter, r *http.Request, origin string) (goOn bool) {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", origin)
	if r.Method != http.MethodOptions {
		header.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, Mcp-Protocol-Version, WWW-Authenticate")
		return true
	}

	header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	header.Set("Access-Control-Max-Age", "600")
	header.Add("Vary", "Access-Control-Request-Headers")
	// The names of Mcp-Param headers depend on the tool, so no fixed list would do.
	for _, requested := range r.Header.Values("Access-Control-Request-Headers") {
		header.Add("Access-Control-Allow-Headers", requested)
	}
	w.WriteHeader(http.StatusNoContent)
	return false
}

// MayBeRebound reports whether r came to a loopback address under a name that is
// not loopback. That is DNS rebinding, or else a local reverse proxy.
func MayBeRebound(r *http.Request) bool {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	return ok && isLoopback(local.String()) && !isLoopback(r.Host)
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || (err == nil && address.IsLoopback())
}
