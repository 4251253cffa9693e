package dialectcheck

import (
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"github.com/mcproc/mcproc/internal/dialect"
)

func TestFormatsAreHumas(t *testing.T) {
	formats := strings.Fields(`date-time date-time-http date time duration email idn-email hostname idn-hostname ip ipv4 ipv6
		uri iri uri-reference iri-reference uri-template uuid regex json-pointer relative-json-pointer password`)
	texts := []string{
		"", "x", "a b", "2030-01-02", "2030-01-02T03:04:05.6Z", "Wed, 31 Dec 2025 23:59:58 GMT", "03:04:05", "03:04:05+01:00",
		"1h", "P1D", "a@b.example", "A <a@b.example>", "a.example", "-a.example", "192.0.2.1", "2001:db8::1", "::ffff:192.0.2.1",
		"https://a.example/b", "/a/{b}", "/a/{b", "%zz", "(", "/a~1b", "/a~2", "0#", "1/a", "01",
		"123e4567-e89b-12d3-a456-426614174000", "123e4567e89b12d3a456426614174000", "123e4567-e89b-12d3-a456-42661417400g",
	}
	registry := huma.NewMapRegistry("#/", huma.DefaultSchemaNamer)
	for _, format := range formats {
		schema := &huma.Schema{Type: huma.TypeString, Format: format}
		for _, text := range texts {
			var result huma.ValidateResult
			huma.Validate(registry, schema, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, text, &result)
			if advice := dialect.CheckFormat(format, text); (advice == "") != (len(result.Errors) == 0) {
				t.Errorf("%q as %s: Huma says %v, and we say %q", text, format, result.Errors, advice)
			}
		}
	}
}
