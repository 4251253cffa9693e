package dialectcheck

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/mcproc/mcproc"
)

type humaBody struct {
	Name   string            `json:"name" minLength:"2" maxLength:"4" pattern:"^[a-zé]+$" doc:"A name" example:"ann"`
	Mail   string            `json:"mail" format:"email"`
	Kind   string            `json:"kind,omitempty" enum:"a,b" default:"a"`
	Rating int               `json:"rating" required:"false" minimum:"1" exclusiveMaximum:"6"`
	Step   float64           `json:"step,omitempty" exclusiveMinimum:"0" maximum:"2" multipleOf:"0.5"`
	Must   string            `json:"must,omitempty" required:"true"`
	Tags   []string          `json:"tags,omitempty" minItems:"1" maxItems:"2" uniqueItems:"true" enum:"x,y,z"`
	Sizes  []int             `json:"sizes,omitempty" default:"[1,2]" minimum:"1"`
	Labels map[string]string `json:"labels,omitempty" minProperties:"1" maxProperties:"2"`
	Card   string            `json:"card,omitempty" dependentRequired:"holder"`
	Holder string            `json:"holder,omitempty"`
	Links  []string          `json:"links,omitempty" format:"uri"`
	Secret string            `json:"secret,omitempty" writeOnly:"true"`
}

type humaInput struct {
	Org   string    `path:"org" maxLength:"3"`
	Limit int       `query:"limit" minimum:"1" maximum:"50" default:"10"`
	Query string    `query:"q" required:"true"`
	Sort  []string  `query:"sort,explode" enum:"up,down"`
	Since time.Time `query:"since" timeFormat:"2006-01-02"`
	Body  humaBody
}

// humaBinder returns what Huma gives a handler. Of the arguments, "Body" is the
// body, "org" is in the path, and the rest are in the query.
func humaBinder[In any](t *testing.T) func(object) (In, error) {
	mux := http.NewServeMux()
	var got In
	huma.Post(humago.New(mux, huma.DefaultConfig("test", "1")), "/{org}", func(_ context.Context, in *In) (*struct{}, error) {
		got = *in
		return nil, nil
	})
	return func(arguments object) (In, error) {
		query := asQuery(t, arguments)
		target := "/" + query.Get("org") + "?" + query.Encode()
		reply := httptest.NewRecorder()
		mux.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, target, bytes.NewReader(encode(t, arguments["Body"]))))
		if reply.Code != http.StatusNoContent {
			return got, errors.New(reply.Body.String())
		}
		return got, nil
	}
}

// withBody moves all but the parameters under "Body".
func withBody(bind func(object) (humaInput, error)) func(object) (humaInput, error) {
	return func(flat object) (humaInput, error) {
		body := maps.Clone(flat)
		arguments := object{"Body": body}
		for _, key := range []string{"org", "limit", "q", "sort", "since"} {
			if value, ok := flat[key]; ok {
				arguments[key] = value
				delete(body, key)
			}
		}
		return bind(arguments)
	}
}

func TestHuma(t *testing.T) {
	choices := []choice{
		{"org", of("abc"), of(absent, "abcd")},
		{"limit", of(absent, 1, 50), of(0, 51)},
		{"q", of("x"), of(absent)},
		{"sort", of(absent, of("up", "down")), of(of("left"))},
		{"since", of(absent, "2030-01-02"), of("soon")},
		{"name", of("ann", "éééé"), of(absent, "a", "annie", "ANN")},
		{"mail", of("a@b.co"), of(absent, "", "a", "Ann <a@b.co>")},
		{"kind", of(absent, "b"), of("c")},
		{"rating", of(absent, 1, 5), of(0, 6)},
		{"step", of(absent, 0.5, 2), of(0, 2.5, 0.7)},
		{"must", of("", "x"), of(absent)},
		{"tags", of(absent, of("x", "y")), of([]any{}, of("x", "x"), of("w"), of("x", "y", "z"))},
		{"sizes", of(absent, of(3)), of(of(0))},
		{"labels", of(absent, object{"a": ""}), of(object{}, object{"a": "", "b": "", "c": ""})},
		{"card", of(absent, "1"), nil},
		{"holder", of("ann"), of(absent)},
		{"links", of(absent, of("urn:a")), of(of("urn:a", "/relative"))},
		{"secret", of(absent, "s"), nil},
		{"unknown", of(absent), of(1)},
	}
	compare(t, choices, withBody(humaBinder[humaInput](t)), withBody(binder[humaInput](t, mcproc.DialectHuma)))
}
