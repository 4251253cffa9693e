package mcphttp

import (
	"encoding/base64"
	"net/http"
	"slices"
)

// NameMatches reports whether a request's Mcp-Name header, by which a gateway may have
// routed it, says what its body says. The SDK checks that only for its own methods.
//
// A request with no such header passes, since the SDK's client sends none for a method
// of an extension, and since no gateway can have been misled by it.
func NameMatches(header http.Header, name string) bool {
	encoded := "=?base64?" + base64.StdEncoding.EncodeToString([]byte(name)) + "?="
	return !slices.ContainsFunc(header.Values("Mcp-Name"), func(sent string) bool { return sent != name && sent != encoded })
}
