package mcproc_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"image"
	"log/slog"
	"math"
	"math/big"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

type colour int

var colourNames = []string{"red", "green", "blue"}

func (c colour) MarshalText() ([]byte, error) { return []byte(colourNames[c]), nil }
func (c *colour) UnmarshalText(text []byte) error {
	if *c = colour(slices.Index(colourNames, string(text))); *c < 0 {
		return fmt.Errorf("%s: no such colour", secret)
	}
	return nil
}

type decimal struct{ digits string }

func (d decimal) MarshalJSON() ([]byte, error)     { return []byte("0" + d.digits), nil }
func (d *decimal) UnmarshalJSON(data []byte) error { d.digits = string(data[1:]); return nil }

type byPointer struct{ N int }

func (p *byPointer) MarshalText() ([]byte, error) { return fmt.Append(nil, p.N), nil }
func (p *byPointer) UnmarshalText(text []byte) error {
	_, err := fmt.Sscan(string(text), &p.N)
	return err
}

type (
	stamp struct{ time.Time }
	Left  struct{ Same, Tagged, OnlyLeft string }
	Right struct {
		Same  string
		Other string `json:"Tagged"`
	}
	unexported struct{ Promoted int }
	fieldRules struct {
		Left
		Right
		unexported
		image.Point `json:"point"`
		OnlyLeft    int
		Skipped     chan int `json:"-"`
		Dash        int      `json:"-,"` //nolint:staticcheck // the name "-" is the point
		Quoted      int64    `json:",string"`
		QuotedFlag  *bool    `json:",string"`
		QuotedText  string   `json:",string"`
		QuotedFloat float64  `json:",string"`
		When        stamp    `json:"when,omitzero"`
	}
	page[T any] struct{ Items []T }
	User        struct{ Friends []User }
	node        struct{ Kids []node }
	ping        struct{ Pong *pong }
	pong        struct{ Ping []ping }
	tree        map[string]tree
	nest        []nest
	Ouroboros   struct {
		*Ouroboros
		N int
	}
)

type size string

var sharedSizeSchema = &jsonschema.Schema{Type: "string", Enum: []any{"s", "m"}, Description: "A size"}

func (*size) JSONSchema() *jsonschema.Schema { return sharedSizeSchema }

type maybeText struct{ text *string }

func (m maybeText) MarshalJSON() ([]byte, error)     { return json.Marshal(m.text) }
func (m *maybeText) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &m.text) }
func (maybeText) JSONSchemaAlias() any               { return "" }

type extended struct{ N int }

func (extended) JSONSchemaExtend(s *jsonschema.Schema) {
	s.Description, s.Properties.Value("N").Minimum = "Extended", "1"
}

type selfReflecting struct{ Inner node }

func (selfReflecting) JSONSchema() *jsonschema.Schema {
	type plain selfReflecting
	return jsonschema.Reflect(plain{})
}

type Replaced struct{ A int }

func (Replaced) JSONSchema() *jsonschema.Schema {
	return jsonschema.Reflect(struct{ A int }{})
}

type box[T any] struct {
	V T `json:"v"`
}

// travels holds a value to the three promises, as a field and as the root.
func travels[T any](filled T) func(*testing.T) {
	return func(t *testing.T) {
		inBothEras(t, func(t *testing.T, era string) {
			roundTrip(t, era, box[T]{filled})
			roundTrip(t, era, filled)
		})
	}
}

func roundTrip[T any](t *testing.T, era string, filled T) {
	t.Helper()
	var zero, received T
	session := serve(t, era, mcproc.Router{
		"filled": returning(filled),
		"take":   mcproc.NewProcedure(func(_ context.Context, in T) (none, error) { received = in; return none{}, nil }),
		"zero":   returning(zero),
	}, nil)
	listed := tools(t, session)
	for _, tool := range []int{0, 2} {
		result := call(t, session, listed[tool].Name, "")
		if tool == 2 && reflect.TypeFor[T]().Kind() == reflect.Pointer || listed[tool].OutputSchema == nil {
			continue
		}
		if err := fits(listed[tool].OutputSchema, encode(result.StructuredContent)); err != nil || result.IsError {
			t.Errorf("%s: %s does not fit %s: %v", listed[tool].Name, encode(result), encode(listed[tool].OutputSchema), err)
		}
	}

	schema := encode(listed[1].InputSchema)
	wantPortable(t, schema)
	arguments := encode(&filled)
	if properties := schemadoc.Parse([]byte(schema)).Properties(); properties.Get("input") != nil {
		arguments = `{"input":` + arguments + `}`
	}
	if err := fits(listed[1].InputSchema, arguments); err != nil {
		t.Errorf("%s does not fit %s: %v", arguments, schema, err)
	}
	if result := call(t, session, "take", arguments); result.IsError || encode(&received) != encode(&filled) {
		t.Errorf("sent %s, got %s: %s", arguments, encode(&received), text(result))
	}
}

func wantPortable(t *testing.T, schema string) {
	t.Helper()
	root := schemadoc.Parse([]byte(schema))
	if root.Text("type") != "object" || root.Get("properties") == nil {
		t.Errorf("the root is not an object with properties: %s", schema)
	}
	schemadoc.Edit([]byte(schema), func(node schemadoc.Object) schemadoc.Object {
		hasBoolean := slices.ContainsFunc(node.Properties(), func(m schemadoc.Member) bool { return m.Value[0] != '{' })
		if hasBoolean || node.Get("$schema") != nil || node.Get("$id") != nil ||
			node.Get("type") != nil && node.Text("type") == "" || node.Text("type") == "array" && schemadoc.Parse(node.Get("items")) == nil {
			t.Errorf("not portable: %s", node.JSON())
		}
		return node
	})
}

func TestEveryTypeTravels(t *testing.T) {
	id, address, moment := uuid.MustParse("123e4567-e89b-12d3-a456-426614174000"), netip.MustParseAddr("::1"), time.Unix(1e9, 5).UTC()
	type User struct{ Manager []User }
	for name, test := range map[string]func(*testing.T){
		"uuid":               travels(id),
		"netip.Addr":         travels(address),
		"net.IP":             travels(net.ParseIP("2001:db8::1")),
		"slog.Level":         travels(slog.LevelWarn),
		"regexp":             travels(regexp.MustCompile("a+")),
		"int enum":           travels(colour(2)),
		"text keys":          travels(map[uuid.UUID]map[netip.Addr]map[colour]map[slog.Level]int{id: {address: {1: {4: 1}}}}),
		"decimal":            travels(decimal{".10"}),
		"big.Int":            travels(*new(big.Int).Lsh(big.NewInt(1), 200)),
		"*big.Rat":           travels(big.NewRat(1, 3)),
		"time":               travels(moment),
		"duration":           travels(time.Hour),
		"embeds time":        travels(stamp{moment}),
		"pointer receiver":   travels([]byPointer{{7}}),
		"any":                travels[any](map[string]any{"a": []any{1.5, "x", nil}}),
		"[]any":              travels([]any{true, nil, 1e20}),
		"RawMessage":         travels(json.RawMessage(`[1,{"a":null}]`)),
		"json.Number":        travels(json.Number("12345678901234567890.5")),
		"[]byte":             travels([]byte{0, 255}),
		"[16]byte":           travels([16]byte{15: 255}),
		"pointers":           travels(new(new(0))),
		"[]*T":               travels([]*image.Point{{X: 1}}),
		"map of slices":      travels(http.Header{"A": {"b"}}),
		"embedded pointer":   travels(struct{ *image.Point }{&image.Point{X: 1}}),
		"sql.NullString":     travels(sql.NullString{String: "a", Valid: true}),
		"sql.Null":           travels(sql.Null[time.Time]{V: moment, Valid: true}),
		"url.URL":            travels(url.URL{Scheme: "https", Host: "example.com", User: url.User("")}),
		"field rules":        travels(fieldRules{Right: Right{Other: "o"}, unexported: unexported{1}, OnlyLeft: 2, Dash: 3, Quoted: -1 << 60, QuotedFlag: new(true), QuotedText: `"q"`, QuotedFloat: 1e-9}),
		"generic":            travels(page[image.Point]{[]image.Point{{Y: 1}}}),
		"two Users":          travels(twoUsers[User]{A: []User{{Manager: []User{}}}, B: userWithFriend()}),
		"anonymous":          travels(struct{ A, B struct{ C []struct{ D int } } }{A: struct{ C []struct{ D int } }{[]struct{ D int }{}}, B: struct{ C []struct{ D int } }{[]struct{ D int }{{1}}}}),
		"recursive":          travels(node{[]node{{[]node{}}}}),
		"mutual recursion":   travels(ping{&pong{[]ping{{&pong{[]ping{}}}}}}),
		"recursive map":      travels(tree{"a": {"b": {}}}),
		"recursive slice":    travels(nest{{}, {{}}}),
		"embeds itself":      travels(Ouroboros{N: 1}),
		"uint8":              travels(uint8(255)),
		"int32":              travels(int32(math.MinInt32)),
		"uint64":             travels(uint64(math.MaxUint64)),
		"float32":            travels(float32(0.1)),
		"int keys":           travels(map[int]map[uint8]string{-1: {255: "a"}}),
		"hook on pointer":    travels(size("m")),
		"alias hook":         travels(maybeText{new("a")}),
		"extend hook":        travels(extended{1}),
		"hook that reflects": travels(selfReflecting{node{[]node{{[]node{}}}}}),
		"promoted hook": travels(struct {
			Replaced
			B int
		}{Replaced{1}, 2}),
		"empty struct": travels(none{}),
		"string":       travels("<a> & 日本"),
		"pointer root": travels(&image.Point{X: 1}),
	} {
		t.Run(name, test)
	}
}

type twoUsers[Local any] struct {
	A []Local
	B User
}

func userWithFriend() User { return User{[]User{{[]User{}}}} }

func TestNilFitsItsOutputSchema(t *testing.T) {
	type out struct {
		Items    []*int
		ByName   map[string]*int
		Unplaced map[string]byPointer // encoding/json cannot take these values' address
		Named    []byte
	}
	session := only(t, modern, returning(out{Items: []*int{nil}, ByName: map[string]*int{"a": nil}, Unplaced: map[string]byPointer{"a": {1}}}))
	result := call(t, session, "p", "")
	wantEqual(t, text(result), `{"Items":[null],"ByName":{"a":null},"Unplaced":{"a":{"N":1}},"Named":""}`)
	must(t, fits(tools(t, session)[0].OutputSchema, text(result)))
}

func TestAHooksSharedSchemaIsLeftAlone(t *testing.T) {
	type in struct {
		A size `json:"a" validate:"oneof=s" jsonschema:"Only small"`
		B size `json:"b"`
	}
	wantJSON(t, tools(t, only(t, modern, taking[in]()))[0].InputSchema, `{"type":"object","additionalProperties":false,"required":["a","b"],
		"properties":{"a":{"type":"string","enum":["s"],"description":"Only small"},"b":{"type":"string","enum":["s","m"],"description":"A size"}}}`)
	wantJSON(t, sharedSizeSchema, `{"type":"string","enum":["s","m"],"description":"A size"}`)
}

type (
	endless *endless
	badHook struct{ N int }
)

func (badHook) JSONSchema() *jsonschema.Schema { panic("boom") }

func TestWhatJSONCannotCarryFailsTheLoad(t *testing.T) {
	for want, p := range map[string]mcproc.Node{
		`input field "v": JSON cannot carry chan int`:                 taking[box[chan int]](),
		`output field "v.v": JSON cannot carry func()`:                returning(box[[]box[func()]]{}),
		`field "v": JSON cannot carry complex128`:                     taking[box[complex128]](),
		`field "v": JSON cannot carry a map key of type image.Point`:  returning(box[map[image.Point]int]{}),
		`input field "v": mcproc.File is for outputs only`:            taking[box[*mcproc.File]](),
		`input type: JSON cannot be decoded into the interface`:       taking[[]fmt.Stringer](),
		`leads back to itself`:                                        taking[box[endless]](),
		`the schema hook of mcproc_test.badHook failed: panic: boom`:  taking[box[badHook]](),
		`output field "Body": an embedded mcproc.File loses its body`: returning(struct{ mcproc.File }{}),
		`error GONE: data type: JSON cannot carry chan int`:           returning("", mcproc.ErrorType[chan int]{Code: mcproc.CodeGone}),
	} {
		err := newRegistrar(mcproc.Router{"p": p}, nil).Load(t.Context())
		if err == nil || !strings.HasPrefix(err.Error(), "mcproc: p: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}
