package openapi

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/webcall"
)

// schemeName matches what can name a scheme in a header.
var schemeName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)

// challenge returns the WWW-Authenticate that goes with the security scheme.
func (o *Options) challenge() string {
	security := schemadoc.Parse(o.SecurityScheme)
	if security.Text("type") == "apiKey" {
		// No scheme is registered for API keys, so this one says where the key goes.
		return "APIKey in=" + quoted(security.Text("in")) + ", name=" + quoted(security.Text("name"))
	}
	scheme := security.Text("scheme")
	if !schemeName.MatchString(scheme) || strings.EqualFold(scheme, "bearer") {
		return webcall.BearerChallenge // OAuth and OpenID Connect use it too
	}
	capitalized := strings.ToUpper(scheme[:1]) + scheme[1:]
	return capitalized + " realm=" + quoted(cmp.Or(o.Title, defaultTitle))
}

// unquotable matches what would end a quoted string, or its header.
var unquotable = regexp.MustCompile(`["\\[:cntrl:]]`)

func quoted(text string) string { return `"` + unquotable.ReplaceAllString(text, " ") + `"` }
