package mcproc_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/openapi"
)

// int4 is like pgtype.Int4, but refuses null.
type int4 struct{ n int32 }

func (i *int4) UnmarshalJSON(data []byte) error {
	n, err := strconv.ParseInt(string(data), 10, 32)
	i.n = int32(n)
	return err
}

// instant reads RFC 3339 and Unix seconds.
type instant struct{ time.Time }

func (i *instant) UnmarshalJSON(data []byte) error {
	if seconds, err := strconv.ParseInt(string(data), 10, 64); err == nil {
		i.Time = time.Unix(seconds, 0).UTC()
		return nil
	}
	return i.Time.UnmarshalJSON(data)
}

// portOrName keeps an integer or a string as it was written.
type portOrName string

func (p portOrName) MarshalJSON() ([]byte, error) { return []byte(p), nil }

func (p *portOrName) UnmarshalJSON(data []byte) error {
	*p = portOrName(data)
	if data[0] == '"' {
		return nil
	}
	return json.Unmarshal(data, new(int))
}

// tidy decodes its own fields, and remembers the JSON that it was given.
type tidy struct {
	Name  string             `json:"name" validate:"max=9" jsonschema:"default=x"`
	Count int                `json:"count"`
	Due   patchField[string] `json:"due"`
	Limit int4               `json:"limit"`
	Hash  string             `json:"hash" jsonschema:"-"`
	PIN   int                `json:"pin" jsonschema:"writeOnly"`
	given string
}

func (v *tidy) UnmarshalJSON(data []byte) error {
	type plain tidy
	v.given = string(data)
	return json.Unmarshal(data, (*plain)(v))
}

func (v tidy) String() string { return v.given }

const int4Schema = `{"type":"integer","minimum":-2147483648,"maximum":2147483647}`

func TestAGuideCoercesOnlyWhatTheMethodRefuses(t *testing.T) {
	type input struct {
		N    int4       `json:"n,omitzero" jsonschema:"minimum=1"`
		At   *instant   `json:"at"`
		Port portOrName `json:"port,omitempty"`
		List []int4     `json:"list,omitempty"`
	}
	session := only(t, modern, printing[input]())
	wantJSON(t, advertisedKey(t, session, "n"), `{"type":"integer","minimum":1,"maximum":2147483647}`)
	wantJSON(t, advertisedKey(t, session, "at"), `{"type":"string","format":"date-time"}`)
	wantJSON(t, advertisedKey(t, session, "port"), `{"anyOf":[{"type":"integer"},{"type":"string"},{"type":"null"}]}`)
	wantJSON(t, advertisedKey(t, session, "list"), `{"type":"array","items":`+int4Schema+`}`)
	wantOutcomes(t, session, map[string]string{
		`{"at":86400,"port":"80"}`:         `{{0} 1970-01-02 00:00:00 +0000 UTC "80" []}`,
		`{"at":86400,"port":"80","n":"5"}`: `{{5} 1970-01-02 00:00:00 +0000 UTC "80" []}`,
		`{"at":"2026-03-01","port":80.0}`:  `{{0} 2026-03-01 00:00:00 +0000 UTC 80 []}`,
		`{"list":[1,"2",3.0]}`:             `{{0} <nil>  [{1} {2} {3}]}`,
		`{"n":null,"at":"null"}`:           `{{0} <nil>  []}`,
		`{"n":""}`:                         `{{0} <nil>  []}`,
		`{"n":"0"}`:                        `n: must be at least 1, got 0`,
		`{"n":"five"}`:                     `n: must be an integer from -2147483648 to 2147483647, got "five"`,
		`{"port":1.5}`:                     `port: must be an integer or a string, got 1.5`,
		`{"at":"soon"}`:                    `at: must be a date and time such as "2026-03-01T10:20:30Z" (RFC 3339), got "soon"`,
	})

	wantOutcomes(t, only(t, modern, printing[input](mcproc.Validation{Strict: new(true)})), map[string]string{
		`{"n":5.0}`: `{{5} <nil>  []}`,
		`{"n":"5"}`: `n: must be an integer from -2147483648 to 2147483647, got "5"`,
	})
}

func TestAStructThatTidiesUpGetsItsJSONAsSent(t *testing.T) {
	type input struct {
		V tidy `json:"v"`
	}
	session := only(t, modern, printing[input]())
	wantJSON(t, advertisedKey(t, session, "v"), `{"anyOf":[{"type":"object","properties":{
		"name":{"type":"string","maxLength":9},
		"count":{"type":"integer"},
		"pin":{"type":"integer","writeOnly":true},
		"due":{"anyOf":[{"type":"string"},{"type":"null"}]},
		"limit":`+int4Schema+`}},{"type":"null"}]}`)
	wantOutcomes(t, session, map[string]string{
		`{"v":{}}`: `{{}}`,
		`{"v":{"NAME":"","count":null,"other":1}}`:  `{{"NAME":"","count":null,"other":1}}`,
		`{"v":{"count":"2","name":null,"other":1}}`: `{{"count":2,"name":null,"other":1}}`,
		`{"v":"{\"limit\":\"3\",\"due\":null}"}`:    `{{"limit":3,"due":null}}`,
		`{"v":{"count":"many"}}`:                    `v.count: must be an integer, got "many"`,
		`{"v":{"pin":"12a4"}}`:                      `v.pin: must be an integer`,
		`{"v":{"limit":true}}`:                      `v.limit: must be an integer from -2147483648 to 2147483647, got true`,
	})
}

func TestAWrapperHasTheSchemaOfItsInnerType(t *testing.T) {
	type place struct {
		Zip  int    `json:"zip"`
		Code string `json:"code" jsonschema:"-"`
	}
	type input struct {
		Home patchField[place]         `json:"home,omitzero"`
		Wait patchField[time.Duration] `json:"wait,omitzero"`
	}
	// A conversion does not hold inside the wrapper, and no probe may reach it.
	asText := mcproc.Convert(
		func(time.Duration) (string, error) { panic("encode was called") },
		func(text string) (time.Duration, error) {
			t.Errorf("decode was called with %q", text)
			return 0, nil
		})
	session := only(t, modern, printing[input](asText))
	wantJSON(t, advertisedKey(t, session, "home"),
		`{"anyOf":[{"type":"object","properties":{"zip":{"type":"integer"}}},{"type":"null"}]}`)
	wantJSON(t, advertisedKey(t, session, "wait"), `{"anyOf":[{"type":"integer"},{"type":"null"}]}`)
	wantOutcomes(t, session, map[string]string{
		`{"home":null,"wait":"5"}`: `{null 5}`,
		`{"home":{"zip":"150"}}`:   `{{"zip":150,"code":""} absent}`,
		`{"home":"null"}`:          `{null absent}`,
		`{"home":7}`:               `home: must be an object with the keys "zip", got 7`,
	})
}

func TestAGuideLeavesAnInputUnderItsKey(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		session := only(t, era, printing[tidy]())
		wantContains(t, advertisedKey(t, session, "input"), `"count":{"type":"integer"}`)
		wantOutcomes(t, session, map[string]string{`{"input":{"count":"1"}}`: `{"count":1}`})
	})

	router := mcproc.Router{"p": printing[patchless](mcproc.Meta{Method: "GET", Path: "/p/{input}"})}
	handler, err := openapi.NewHandler(t.Context(), router, nil)
	must(t, err)
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/p/%7B%22N%22:4%7D", nil))
	wantJSON(t, reply.Body.String(), `"{4}"`)
}

// patchless is an object to which null is no more than absence.
type patchless struct{ N int }

func (p *patchless) UnmarshalJSON(data []byte) error {
	type plain patchless
	return json.Unmarshal(data, (*plain)(p))
}

// chain contains itself, and has a tag that would fail a load if it were vetted.
type chain struct {
	N    int    `json:"n" jsonschema:"minLength=1"`
	Next *chain `json:"next"`
}

var bytesGivenToChain int

func (c *chain) UnmarshalJSON(data []byte) error {
	type plain chain
	bytesGivenToChain += len(data)
	return json.Unmarshal(data, (*plain)(c))
}

func TestRepairsOfNestedMethodsStayInProportion(t *testing.T) {
	type input struct {
		V chain `json:"v"`
	}
	session := only(t, modern, taking[input]())
	wantContains(t, encode(tools(t, session)[0].InputSchema), `"next":{"$ref":"#/$defs/chain"}`)
	wantOutcomes(t, session, map[string]string{`{"v":{"next":{"next":{"n":"1"}}}}`: "ran"})

	const depth = 40
	nested := func(n string) string {
		innermost := fmt.Sprintf(`{"pad":%q,"n":%s}`, strings.Repeat("x", 200_000), n)
		return `{"v":` + strings.Repeat(`{"next":`, depth) + innermost + strings.Repeat("}", depth+1)
	}
	bytesGivenToChain = 0
	wantEqual(t, outcome(call(t, session, "p", nested("1"))), "ran")
	accepting := bytesGivenToChain

	bytesGivenToChain = 0
	wantEqual(t, call(t, session, "p", nested("true")).IsError, true)
	if bytesGivenToChain > 16*accepting {
		t.Errorf("the method read %d bytes to refuse what takes %d to accept", bytesGivenToChain, accepting)
	}
}

// wordy words its own refusal.
type wordy struct{ patchless }

func (w *wordy) UnmarshalJSON(data []byte) error {
	if err := w.patchless.UnmarshalJSON(data); err != nil {
		return errors.Join(&mcproc.Error{Code: mcproc.CodeBadRequest, Message: "count your blessings"}, err)
	}
	return nil
}

func TestAMethodsOwnAdviceWinsOverItsGuide(t *testing.T) {
	type input struct {
		V wordy `json:"v"`
	}
	wantOutcomes(t, only(t, modern, printing[input]()), map[string]string{`{"v":{"N":true}}`: "v: count your blessings"})
}

func TestATagOrSchemaReplacesAGuide(t *testing.T) {
	type input struct {
		At instant `json:"at" jsonschema:"type=integer"`
	}
	session := only(t, modern, taking[input]())
	wantJSON(t, advertisedKey(t, session, "at"), `{"type":"integer"}`)
}

func TestAnOutputWithJSONMethodsStaysOpen(t *testing.T) {
	type output struct {
		At instant `json:"at"`
	}
	wantContains(t, encode(tools(t, only(t, modern, returning(output{})))[0].OutputSchema), `"at":{}`)
}

// searchQuery has names that only a dialect reads, and a method that knows of none.
type searchQuery struct {
	Text string `form:"q"`
}

func (q *searchQuery) UnmarshalJSON(data []byte) error {
	type plain searchQuery
	return json.Unmarshal(data, (*plain)(q))
}

func TestAGuideHasTheNamesThatTheMethodReads(t *testing.T) {
	type input struct {
		V searchQuery `json:"v"`
	}
	session := only(t, modern, printing[input](mcproc.DialectQuery))
	wantJSON(t, advertisedKey(t, session, "v"), `{"type":"object","properties":{"Text":{"type":"string"}}}`)
	wantOutcomes(t, session, map[string]string{`{"v":{"Text":7}}`: `{{7}}`})
}

func TestNullForAnInterfaceThatIsLeftOutIsDropped(t *testing.T) {
	type input struct {
		Signer fmt.Stringer
		Hash   fmt.Stringer `jsonschema:"-"`
	}
	wantOutcomes(t, only(t, modern, taking[input]()), map[string]string{
		`{"Signer":null}`: "ran",
		`{"Signer":"x"}`:  "Signer: unknown key; no keys are taken here",
		`{"Hash":null}`:   "Hash: unknown key; no keys are taken here",
	})
}
