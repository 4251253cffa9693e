package dialect

import (
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
)

// format is a test of strings, and what passes it.
type format struct {
	accepts func(string) bool
	wanted  string
}

// formats are those that Huma enforces, each by Huma's idea of it.
var formats = map[string]format{
	"date-time":      {inLayout(time.RFC3339), "a date and time, such as 2025-12-31T23:59:58Z"},
	"date-time-http": {inLayout(time.RFC1123), "a date and time, such as Wed, 31 Dec 2025 23:59:58 GMT"},
	"date":           {inLayout(time.DateOnly), "a date, such as 2025-12-31"},
	"time":           {inLayout(time.TimeOnly, "15:04:05Z07:00"), "a time of day, such as 23:59:58"},
	"duration":       {parsedBy(time.ParseDuration), "a duration, such as 1h30m"},
	"email":          {isEmail, "an email address"},
	"idn-email":      {isEmail, "an email address"},
	"hostname":       {isHostname, "a host name"},
	"idn-hostname":   {isHostname, "a host name"},
	"ip":             {parsedBy(netip.ParseAddr), "an IP address"},
	"ipv4":           {isIPv4, "an IPv4 address"},
	"ipv6":           {isIPv6, "an IPv6 address"},
	"uri":            {isAbsoluteURI, "a URI with a scheme"},
	"iri":            {isAbsoluteURI, "a URI with a scheme"},
	"uri-reference":  {parsedBy(url.Parse), "a URI or a relative reference"},
	"iri-reference":  {parsedBy(url.Parse), "a URI or a relative reference"},
	"uri-template":   {isURITemplate, "a URI template"},
	"uuid":           {parsedBy(uuid.Parse), "a UUID"},
	"regex":          {parsedBy(regexp.Compile), "a regular expression"},

	"json-pointer":          {matching(`^` + jsonPointer + `$`), "a JSON pointer"},
	"relative-json-pointer": {matching(`^(0|[1-9]\d*)(#|` + jsonPointer + `)$`), "a relative JSON pointer"},
}

const (
	jsonPointer = `(/([^~]|~[01])*)?`
	hostLabel   = `[[:alnum:]]([[:alnum:]-]{0,61}[[:alnum:]])?`
)

var (
	hasHostLabels   = matching(`^` + hostLabel + `(\.` + hostLabel + `)*$`)
	closesItsBraces = matching(`^[^{]*(\{[^}]*\}[^{]*)*$`)
)

// CheckFormat returns advice if text breaks a format, and else "". Any text passes
// an unknown format.
func CheckFormat(name, text string) string {
	if f, known := formats[name]; known && !f.accepts(text) {
		return "must be " + f.wanted
	}
	return ""
}

func parsedBy[T any](parse func(string) (T, error)) func(string) bool {
	return func(text string) bool {
		_, err := parse(text)
		return err == nil
	}
}

func inLayout(layouts ...string) func(string) bool {
	return func(text string) bool {
		return slices.ContainsFunc(layouts, func(layout string) bool {
			_, err := time.Parse(layout, text)
			return err == nil
		})
	}
}

// matching compiles its pattern on first use, which most programs never make.
func matching(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(text string) bool { return compiled().MatchString(text) }
}

func isEmail(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Address == strings.TrimSpace(text)
}

func isHostname(text string) bool {
	const longest = 255
	return len(text) <= longest && hasHostLabels(text)
}

func isIPv4(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is4()
}

func isIPv6(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is6() && !address.Is4In6()
}

func isAbsoluteURI(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.IsAbs()
}

func isURITemplate(text string) bool {
	u, err := url.Parse(text)
	return err == nil && closesItsBraces(u.Path)
}
