package mcproc_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc"
)

// generator makes random struct types, and random values of them.
type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// kind is a type with the tags that may go on it.
type kind struct {
	reflect.Type
	rules, keywords []string
}

func (g generator) kind(depth int) kind {
	numbers := []string{"min=1", "max=5", "gt=0,lte=3", "required", "ne=2", "eq=3"}
	sizes := []string{"min=1", "max=2", "len=2", "required"}
	n := g.IntN(12)
	switch {
	case n < 2:
		t := pick(g, reflect.TypeFor[int](), reflect.TypeFor[int8](), reflect.TypeFor[uint16](), reflect.TypeFor[int64]())
		return kind{t, append(numbers, "oneof=1 2 3"), []string{"minimum=2", "multipleOf=2", "exclusiveMaximum=4"}}
	case n < 3:
		return kind{reflect.TypeFor[float64](), numbers, []string{"maximum=2.5"}}
	case n < 5:
		return kind{reflect.TypeFor[string](), append(sizes, "oneof=a ab 日本", "alpha", "email|numeric", "startswith=a"), []string{"pattern=^a{1,2}", "maxLength=2"}}
	case n < 6 || depth == 0:
		return kind{Type: pick(g, reflect.TypeFor[bool](), reflect.TypeFor[time.Time](), reflect.TypeFor[colour](), reflect.TypeFor[[]byte](), reflect.TypeFor[any]())}
	case n < 7:
		inner := g.kind(depth - 1)
		return kind{reflect.PointerTo(inner.Type), inner.rules, nil}
	case n < 10:
		inner := g.kind(depth - 1)
		t := pick(g, reflect.SliceOf(inner.Type), reflect.MapOf(reflect.TypeFor[string](), inner.Type), reflect.MapOf(reflect.TypeFor[int](), inner.Type))
		if len(inner.rules) > 0 {
			sizes = append(sizes, "dive,"+pick(g, inner.rules...), "max=3,dive,omitempty,"+pick(g, inner.rules...))
		}
		if t.Kind() == reflect.Slice && (inner.Kind() == reflect.String || inner.Kind() == reflect.Int) {
			sizes = append(sizes, "unique")
		}
		return kind{t, sizes, nil}
	}
	return kind{Type: g.record(depth - 1)}
}

func (g generator) record(depth int) reflect.Type {
	fields := make([]reflect.StructField, 1+g.IntN(3))
	for i := range fields {
		k := g.kind(depth)
		tag := fmt.Sprintf(`json:"f%d%s"`, i, pick(g, "", "", ",omitempty", ",omitzero"))
		if len(k.rules) > 0 && g.IntN(2) == 0 {
			tag += fmt.Sprintf(` validate:"%s%s"`, pick(g, "", "", "omitempty,", "omitnil,"), pick(g, k.rules...))
		}
		if len(k.keywords) > 0 && g.IntN(4) == 0 {
			tag += fmt.Sprintf(` jsonschema:"%s"`, pick(g, k.keywords...))
		}
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: k.Type, Tag: reflect.StructTag(tag)}
	}
	return reflect.StructOf(fields)
}

// fill leaves no slice or map nil, since only then do we encode as encoding/json does.
func (g generator) fill(v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(g.Int64N(2e9), 0).UTC()))
	case v.Type() == reflect.TypeFor[colour]():
		v.SetInt(g.Int64N(3))
	case v.CanInt():
		v.SetInt(pick[int64](g, -1, 0, 1, 2, 2, 3, 3, 6, 1<<53+1))
	case v.CanUint():
		v.SetUint(g.Uint64N(7))
	case v.CanFloat():
		v.SetFloat(pick(g, 0, 0.5, 1, 2.5, 3, 1e21))
	case v.Kind() == reflect.String:
		v.SetString(pick(g, "", "a", "a", "ab", "ab", "AB", "日本", "<5>", "12", "[1]", "a@b.example"))
	case v.Kind() == reflect.Bool:
		v.SetBool(g.IntN(2) == 0)
	case v.Kind() == reflect.Interface:
		v.Set(reflect.ValueOf(pick[any](g, 1.5, "5", true, []any{nil}, map[string]any{"a": ""})))
	case v.Kind() == reflect.Pointer && g.IntN(5) > 0:
		v.Set(reflect.New(v.Type().Elem()))
		g.fill(v.Elem())
	case v.Kind() == reflect.Slice:
		n := g.IntN(4)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			g.fill(v.Index(i))
		}
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range g.IntN(4) {
			key := reflect.New(v.Type().Key()).Elem()
			value := reflect.New(v.Type().Elem()).Elem()
			g.fill(key)
			g.fill(value)
			v.SetMapIndex(key, value)
		}
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			g.fill(field)
		}
	}
}

// garble changes one token of a JSON text, as a careless caller might.
func (g generator) garble(document string) string {
	swap := pick(g, [2]string{`":1`, `":"1"`}, [2]string{`":2`, `":2.0`}, [2]string{`":3`, `":3.5`}, [2]string{`"a"`, "7"}, [2]string{`"ab"`, "null"},
		[2]string{`"f0"`, `"F0"`}, [2]string{"true", `"true"`}, [2]string{"[]", "{}"}, [2]string{`{"f`, `{"x":1,"f`})
	return strings.Replace(document, swap[0], swap[1], 1)
}

// passesRules is the oracle for validate tags. It also enters containers with no dive.
func passesRules(v *validator.Validate, value reflect.Value) bool {
	passes := true
	switch value.Kind() {
	case reflect.Pointer:
		return value.IsNil() || passesRules(v, value.Elem())
	case reflect.Slice, reflect.Map:
		for _, item := range value.Seq2() {
			passes = passes && passesRules(v, item)
		}
	case reflect.Struct:
		if value.Type() == reflect.TypeFor[time.Time]() {
			return true
		}
		passes = v.Struct(value.Interface()) == nil
		for _, field := range value.Fields() {
			passes = passes && passesRules(v, field)
		}
	}
	return passes
}

func marshalPlainly(t *testing.T, v any) string {
	t.Helper()
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	must(t, enc.Encode(v))
	return strings.TrimSpace(out.String())
}

// The full JSON Schema validator and a plain validator.Validate are the oracle
// here, so this also shows that the one-pass check agrees with the full one.
func TestWhatIsAdvertisedIsWhatIsEnforced(t *testing.T) {
	oracle := validator.New(validator.WithRequiredStructEnabled())
	var accepted, refused, coerced int
	for seed := range uint64(250) {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		in := g.record(3)
		var received reflect.Value
		see := func(v reflect.Value) { received = v }
		session := serve(t, modern, mcproc.Router{
			"lenient": mcproc.EchoOf(in, see), "strict": mcproc.EchoOf(in, see, mcproc.Validation{Strict: new(true)}),
		}, nil)
		tool := tools(t, session)[0]
		wantPortable(t, encode(tool.InputSchema))
		e := endpointOf(t, mcproc.EchoOf(in, nil))

		for round := range 8 {
			value := reflect.New(in)
			g.fill(value.Elem())
			arguments := marshalPlainly(t, value.Interface())
			out, err := e.Marshal(value.Interface(), nil)
			if err != nil || string(out) != arguments || fits(tool.OutputSchema, arguments) != nil {
				t.Fatalf("seed %d: %v\nencoding/json: %s\nours: %s (%v)\nschema: %s", seed, in, arguments, out, err, encode(tool.OutputSchema))
			}
			if round%2 == 1 {
				arguments = g.garble(arguments)
			}
			if !json.Valid([]byte(arguments)) {
				continue
			}
			want := reflect.New(in)
			valid := fits(tool.InputSchema, arguments) == nil &&
				json.Unmarshal([]byte(strings.ReplaceAll(arguments, `":2.0`, `":2`)), want.Interface()) == nil && passesRules(oracle, want)

			for _, name := range []string{"strict", "lenient"} {
				received = reflect.Value{}
				result := call(t, session, name, arguments)
				fail := func(why string) {
					t.Fatalf("seed %d, %s: %s\n%v\nsent %s\ngot %s\nschema %s", seed, name, why, in, arguments, text(result), encode(tool.InputSchema))
				}
				switch {
				case result.IsError == received.IsValid():
					fail("the handler ran on a refusal, or did not run")
				case valid && (result.IsError || !reflect.DeepEqual(received.Interface(), want.Elem().Interface())):
					fail("valid arguments were refused or changed")
				case result.IsError:
					refused++
					wantContains(t, text(result), `"code":"BAD_REQUEST"`)
				case !valid && name == "strict":
					fail("invalid arguments reached the handler")
				case !passesRules(oracle, received) || fits(tool.OutputSchema, text(result)) != nil:
					fail("the handler's input breaks a rule, or its output the schema")
				case valid:
					accepted++
				default:
					coerced++
				}
			}
		}
		must(t, session.Close())
	}
	if accepted < 500 || refused < 500 || coerced < 50 {
		t.Errorf("the generator is lopsided: %d accepted, %d refused, %d coerced", accepted, refused, coerced)
	}
}

// secretive returns a random struct with access tags, converted types, embedded
// structs and interfaces. names makes its keys unique.
func (g generator) secretive(depth int, names *int) reflect.Type {
	fields := make([]reflect.StructField, 1+g.IntN(4))
	for i := range fields {
		*names++
		field := reflect.StructField{Name: fmt.Sprint("F", *names)}
		field.Tag = pick[reflect.StructTag](g, "", "", "", `jsonschema:"readOnly"`, `jsonschema:"writeOnly"`, `jsonschema:"-"`, `json:"-"`)
		field.Type = pick(g, reflect.TypeFor[string](), reflect.TypeFor[any](), reflect.TypeFor[Member](), reflect.TypeFor[lockedState]())
		nested := depth > 0 && g.IntN(2) == 0
		if nested {
			field.Type = g.secretive(depth-1, names)
			field.Anonymous = g.IntN(3) == 0
		}
		if !field.Anonymous {
			t := field.Type
			field.Type = pick(g, t, t, reflect.PointerTo(t), reflect.SliceOf(t), reflect.MapOf(reflect.TypeFor[string](), t))
		}
		fields[i] = field
	}
	return reflect.StructOf(fields)
}

// lockedState stands for state under a lock, which only its own method may read.
type lockedState struct{ State map[string]any }

func (lockedState) MarshalJSON() ([]byte, error) { return []byte("true"), nil }

// planter fills a value of a secretive type. It puts "SECRET" wherever nothing
// may be sent, and tripwire wherever encoding/json would not read.
type planter struct {
	generator
	tripwire mcproc.File
	names    int
}

func (p *planter) plant(v reflect.Value, text string, unread bool) {
	switch target := v.Addr().Interface().(type) {
	case *string:
		*target = text
		return
	case *Member:
		*target = Member{text, "SECRET"}
		return
	case *lockedState:
		target.State = map[string]any{"file": p.tripwire}
		return
	case *any:
		*target = p.tripwire
		if !unread && p.IntN(3) == 0 {
			inner := reflect.New(p.secretive(0, &p.names)).Elem()
			p.plant(inner, text, false)
			*target = inner.Interface()
		} else if !unread {
			*target = login{Password: "SECRET", Hash: "SECRET"}
		}
		return
	}

	if v.Kind() == reflect.Struct {
		for field, value := range v.Fields() {
			fieldText := text
			if field.Tag != "" && field.Tag != `jsonschema:"readOnly"` {
				fieldText = "SECRET"
			}
			p.plant(value, fieldText, unread || field.Tag == `json:"-"`)
		}
		return
	}
	inner := reflect.New(v.Type().Elem())
	p.plant(inner.Elem(), text, unread)
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(inner)
	case reflect.Slice:
		v.Set(reflect.Append(v, inner.Elem()))
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), inner.Elem())
	}
}

// closeStructs makes a decoded schema refuse the keys that its structs lack.
func closeStructs(schema any) any {
	switch node := schema.(type) {
	case map[string]any:
		for _, child := range node {
			closeStructs(child)
		}
		if node["type"] == "object" && node["additionalProperties"] == nil {
			node["additionalProperties"] = false
		}
	case []any:
		for _, child := range node {
			closeStructs(child)
		}
	}
	return schema
}

func TestNothingIsSentOrReadBeyondTheSchema(t *testing.T) {
	var visible int
	for seed := range uint64(200) {
		var tripped closeCount
		p := planter{generator: generator{rand.New(rand.NewPCG(seed, 2))}, tripwire: mcproc.File{Body: &tripped}}
		value := reflect.New(p.secretive(2, &p.names)).Elem()
		p.plant(value, "visible", false)

		session := only(t, modern, mcproc.ReturningValue(value, pick(p.generator, memberByPointer, memberByInterface)))
		schema := closeStructs(tools(t, session)[0].OutputSchema)
		result := call(t, session, "p", "{}")
		must(t, session.Close())

		sent := text(result)
		err := fits(schema, sent)
		if result.IsError || err != nil || strings.Contains(sent, "SECRET") || tripped.closed > 0 {
			t.Fatalf("seed %d: %v\nsent %s\nschema: %v\nunread files found: %d", seed, value.Type(), sent, err, tripped.closed)
		}
		visible += strings.Count(sent, "visible")
	}
	if visible < 100 {
		t.Errorf("the generator is lopsided: %d values were sent", visible)
	}
}
