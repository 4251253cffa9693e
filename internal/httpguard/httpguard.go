// Package httpguard decides which hosts and web pages may reach an MCP endpoint.
package httpguard

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Guard checks the Host and Origin of requests.
type Guard struct{ Hosts, Origins []string }

// Admit reports whether r may go on. If not, it has written the reply: a refusal,
// or the answer to a CORS preflight.
func (g Guard) Admit(w http.ResponseWriter, r *http.Request) bool {
	if len(g.Hosts) > 0 && !slices.ContainsFunc(g.Hosts, func(allowed string) bool { return hostMatches(allowed, r.Host) }) {
		http.Error(w, "Forbidden: this Host is not among the allowed hosts", http.StatusForbidden)
		return false
	}
	if len(g.Origins) > 0 {
		w.Header().Add("Vary", "Origin")
	}
	origins := r.Header.Values("Origin")
	switch {
	case len(origins) == 0:
		return true
	case len(origins) == 1 && slices.ContainsFunc(g.Origins, func(allowed string) bool {
		return strings.EqualFold(strings.TrimSuffix(allowed, "/"), origins[0])
	}):
		return answerCORS(w, r, origins[0])
	case len(origins) == 1 && isSameHost(origins[0], r.Host):
		return true
	}
	http.Error(w, "Forbidden: this Origin is not among the allowed origins", http.StatusForbidden)
	return false
}

// hostMatches lets an entry with no port stand for every port.
func hostMatches(allowed, host string) bool {
	return strings.EqualFold(allowed, host) ||
		strings.EqualFold(strings.Trim(allowed, "[]"), (&url.URL{Host: host}).Hostname())
}

func isSameHost(origin, host string) bool {
	parsed, err := url.Parse(origin)
	return err == nil && parsed.Host != "" && strings.EqualFold(parsed.Host, host)
}

func answerCORS(w http.ResponseWriter, r *http.Request, origin string) (goOn bool) {
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", origin)
	if r.Method != http.MethodOptions {
		h.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, Mcp-Protocol-Version, WWW-Authenticate")
		return true
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	h.Set("Access-Control-Max-Age", "600")
	h.Add("Vary", "Access-Control-Request-Headers")
	// The names of Mcp-Param headers depend on the tool, so no fixed list would do.
	for _, requested := range r.Header.Values("Access-Control-Request-Headers") {
		h.Add("Access-Control-Allow-Headers", requested)
	}
	w.WriteHeader(http.StatusNoContent)
	return false
}
