package encode

import (
	"slices"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

// Reserved holds the places that no argument may set. A model chooses the arguments,
// and must not choose who calls, from where, or by which method.
type Reserved map[spec.Place]bool

var reservedHeaders = []string{
	// Who calls.
	"Authorization", "Cookie",
	// From where, beside those of IsForwarding.
	"Via", "X-Client-IP", "True-Client-IP", "CF-Connecting-IP",
	// What is called.
	"Host", "X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override", "X-Original-URL", "X-Rewrite-URL",
	// The connection, and the form of the messages.
	"Connection", "Keep-Alive", "TE", "Trailer", "Transfer-Encoding", "Upgrade", "Expect",
	"Content-Length", "Content-Type", "Content-Encoding", "Accept", "Accept-Encoding",
}

// reservedKeys are OAuth's place for a token in a query or form, and the usual
// override of the method.
var reservedKeys = []string{"access_token", "_method"}

// NewReserved returns the usual places, with a document's API keys and the headers
// that come from the caller's request.
func NewReserved(apiKeys []spec.Place, forwarded []string) Reserved {
	places := slices.Clone(apiKeys)
	for _, name := range slices.Concat(reservedHeaders, forwarded) {
		places = append(places, spec.Place{In: spec.InHeader, Name: name})
	}
	for _, name := range reservedKeys {
		places = append(places, spec.Place{In: spec.InQuery, Name: name})
	}
	r := Reserved{}
	for _, place := range places {
		r[normal(place)] = true
	}
	return r
}

// Has reports whether a service might read a place as a reserved one.
func (r Reserved) Has(place spec.Place) bool {
	place = normal(place)
	if place.In == spec.InHeader && (IsForwarding(place.Name) || strings.HasPrefix(place.Name, "proxy-")) {
		return true
	}
	return r[place]
}

// normal spells a place as the most lenient service reads it.
func normal(place spec.Place) spec.Place {
	name := strings.ToLower(strings.TrimSpace(place.Name))
	switch place.In {
	case spec.InHeader:
		name = strings.ReplaceAll(name, "_", "-") // CGI and its heirs cannot tell them apart
	case spec.InQuery, spec.InForm:
		place.In = spec.InQuery // FormValue reads both
		name, _, _ = strings.Cut(name, "[")
	}
	return spec.Place{In: place.In, Name: name}
}

// IsForwarding reports whether a header is one by which a proxy names the caller.
func IsForwarding(name string) bool {
	name = strings.ToLower(name)
	return name == "forwarded" || name == "x-real-ip" || strings.HasPrefix(name, "x-forwarded-")
}
