package mcproc_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/safe"
)

// sampled is a type with JSON values of it.
type sampled struct {
	reflect.Type
	values []string
}

// sampling takes the values as one text, parted by semicolons.
func sampling[T any](values string) sampled {
	return sampled{reflect.TypeFor[T](), strings.Split(values, ";")}
}

type point struct {
	X int  `json:"x,omitempty"`
	Y *int `json:"y,omitempty"`
}

type bounded struct {
	N int `json:"n,omitempty" validate:"min=2"`
}

const (
	someTexts   = `"";"a";"ab";"2";"abcd";"éé";" a ";"a@b.example";"192.0.2.1";"draft"`
	someNumbers = `0;1;2;3;4;250;500`
	someLists   = `[];[0];[2];[2,2];[2,3];[0,2];[1,2,3,4];[250,250]`
)

var sampledKinds = []sampled{
	sampling[string](someTexts), sampling[*string](someTexts), sampling[trimmed](someTexts), sampling[*trimmed](someTexts),
	sampling[int](someNumbers + ";-1"), sampling[*int](someNumbers), sampling[uint16](someNumbers),
	sampling[pennies](someNumbers), sampling[*pennies](someNumbers), sampling[time.Duration](someNumbers),
	sampling[float64](someNumbers + ";2.5"), sampling[json.Number](someNumbers + ";2.0"),
	sampling[bool](`true;false`), sampling[*bool](`true;false`),
	sampling[[]int](someLists), sampling[*[]int](someLists), sampling[[]*int](someLists), sampling[[]pennies](someLists),
	sampling[[2]int](`[0,0];[2,2];[2,3];[0,2]`), sampling[[]json.Number](`[];[2,2.0];[2,2]`),
	sampling[[]string](`[];[""];["ab","ab"];["ab","a@b.example"]`), sampling[[]byte](`"";"YQ==";"e30="`),
	sampling[map[string]int](`{};{"":0};{"a":2};{"ab":2,"cd":2};{"ab":2,"cd":3}`),
	sampling[point](`{};{"x":1}`), sampling[*point](`{};{"x":1}`),
	sampling[contact](`{"email":""};{"email":"a@b.example"}`), sampling[bounded](`{};{"n":0};{"n":1};{"n":2}`),
	sampling[[]point](`[];[{},{}];[{"y":1},{"y":1}];[{"x":1},{"x":2}]`),
	sampling[nullableText](`{};{"text":"a"};{"text":"ab"};{"text":"a@b.example"}`), sampling[*nullableText](`{};{"text":"ab"}`),
	sampling[time.Time](`"2001-01-01T00:00:00Z";"2999-01-01T00:00:00Z"`), sampling[netip.Addr](`"192.0.2.1"`),
	sampling[any](`"";"ab";0;2;true;[];[2,2];[[]];{};{"a":"ab"}`), sampling[[]any](`[];[2,2];["ab",true];[{},{}]`),
}

// agreement holds endpoints to a validator that is given the same input, decoded
// by encoding/json.
type agreement struct {
	t                         *testing.T
	loaded, accepted, refused int
}

// check tries each value of a kind, and its absence, in an input from withSiblings.
func (a *agreement) check(v *validator.Validate, in reflect.Type, kind sampled, rules string) {
	var received reflect.Value
	p := mcproc.EchoOf(in, func(value reflect.Value) { received = value }, mcproc.Validation{Validator: v})
	endpoints, err := mcproc.Endpoints(a.t.Context(), mcproc.Group(p, mcproc.LogTo(quiet)))
	must(a.t, err)
	e := endpoints[0]
	if _, err := e.Schemas(); err != nil {
		return // the load refuses a rule that does not fit its type
	}
	a.loaded++
	members := []string{""}
	for _, value := range kind.values {
		members = append(members, `"v":`+value+",")
	}
	for _, member := range members {
		for _, siblings := range []string{`"n":0`, `"s":"draft","n":2`} {
			input := "{" + member + siblings + "}"
			want := reflect.New(in)
			must(a.t, json.Unmarshal([]byte(input), want.Interface()))
			if isBlank(want.Elem().Field(0), rules) {
				continue
			}
			verdict := safe.Do(func() error { return v.Struct(want.Interface()) })
			err := invokeWith(a.t.Context(), e, input)
			if fault := a.disagreement(verdict, err, want.Elem(), received); fault != "" {
				a.t.Errorf("%v with %q, given %s: %s (%v)", kind.Type, rules, input, fault, err)
				return
			}
		}
	}
}

// isBlank reports whether a value may be read as its key left out, and so as nil.
func isBlank(v reflect.Value, rules string) bool {
	pointsToZero := v.Kind() == reflect.Pointer && !v.IsNil() && v.Elem().IsZero()
	return pointsToZero && strings.Contains(rules, "omitzero") && !strings.HasPrefix(rules, "required,")
}

func (a *agreement) disagreement(verdict, err error, want, received reflect.Value) string {
	if verdict != nil {
		a.refused++
		if public, ok := errors.AsType[*mcproc.Error](err); !ok || public.Code != mcproc.CodeBadRequest {
			return "the validator refuses it, but it is no bad request"
		}
		return ""
	}
	a.accepted++
	if err != nil {
		return "the validator accepts it"
	}
	if encode(received.Interface()) != encode(want.Interface()) {
		return "the handler got " + encode(received.Interface())
	}
	return ""
}

func (a *agreement) wantAtLeast(least int) {
	a.t.Logf("%d types, %d inputs accepted, %d refused", a.loaded, a.accepted, a.refused)
	if min(a.loaded, a.accepted, a.refused) < least {
		a.t.Error("too few cases to show anything")
	}
}

func TestWhateverTheValidatorAcceptsIsAccepted(t *testing.T) {
	leads := strings.Split(`omitempty;omitzero;omitnil;opt;required;even_nil;required_with=S;skip_unless=N 2`, ";")
	checks := strings.Split(`min=2;max=3;gt=0;lt=3;len=2;eq=2;ne=2;lte=1;least=2;oneof=2 3 ab;oneof='' ab;unique;unique=X;`+
		`unique=N;email;mail;small;sized;optsized;each;host;host|small;unless_draft;required;isdefault;gtfield=N;nefield=S;`+
		`excluded_with=S;required_if=V 2;dive;dive,omitempty;dive,keys,sized,endkeys;structonly;omitzero`, ";")
	a := agreement{t: t}
	for seed := range uint64(1500) {
		g := generator{rand.New(rand.NewPCG(seed, 2))}
		var entries []string
		if g.IntN(2) == 0 {
			entries = append(entries, pick(g, leads...))
		}
		for range 1 + g.IntN(2) {
			entries = append(entries, pick(g, checks...))
		}
		rules := strings.Join(entries, ",")

		v := servicesValidator(t, pick(g, nil, []validator.Option{validator.WithRequiredStructEnabled()})...)
		kind := pick(g, sampledKinds...)
		in := withSiblings(kind.Type, rules, pick(g, "", "", `jsonschema:"description=A value"`))
		if g.IntN(4) == 0 {
			in = withSiblings(kind.Type, "required,len=9", "")
			v.RegisterStructValidationMapRules(map[string]string{"V": rules}, reflect.Zero(in).Interface())
		}
		a.check(v, in, kind, rules)
	}
	a.wantAtLeast(1000)
}

// withParam gives a built-in rule a parameter, if it needs one.
func withParam(name string) string {
	switch {
	case strings.HasSuffix(name, "_if"), strings.HasSuffix(name, "_unless"):
		return name + "=N 2"
	case strings.Contains(name, "_with"), strings.HasPrefix(name, "field"), strings.HasSuffix(name, "_field"):
		return name + "=S"
	case strings.HasSuffix(name, "field"):
		return name + "=V"
	case slices.Contains([]string{"required", "isdefault", "unique", "spicedb"}, name):
		return name
	}
	return name + "=2" // the other rules that take none ignore it
}

func TestEveryBuiltInRuleOnEveryKindOfField(t *testing.T) {
	v := validator.New(validator.WithRequiredStructEnabled())
	names := map[string]bool{}
	for name := range reflect.ValueOf(v).Elem().FieldByName("validations").Seq() {
		names[name.String()] = true
	}
	delete(names, "validateFn") // it runs the service's code

	a := agreement{t: t}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		v = validator.New(validator.WithRequiredStructEnabled()) // its cache is copied for each new type
		for _, kind := range sampledKinds {
			if kind.Type != reflect.TypeFor[nullableText]() && kind.Type != reflect.TypeFor[*nullableText]() {
				a.check(v, withSiblings(kind.Type, withParam(name), ""), kind, withParam(name))
			}
		}
	}
	a.wantAtLeast(1000)
}

func TestTheValidatorsWorkIsInProportion(t *testing.T) {
	type item struct {
		ID    int `json:"id" jsonschema:"readOnly"`
		N     int `json:"n" validate:"ne=-1"`
		Owner int `json:"owner,omitempty" validate:"eqfield=ID,ne=-1"`
	}
	for name, test := range map[string]struct {
		in   reflect.Type
		item string
		ok   bool
	}{
		"unique by a field": {ruled[[]item]("unique=N,dive"), `{"n":%d}`, true},
		"excused rules":     {ruled[[]item]("unique=ID,dive"), `{"n":%d,"owner":1}`, true},
		"a flood of faults": {ruled[[]item]("unique=ID,dive"), `{"n":%d,"owner":-1}`, false},
		"a misfit":          {ruled[[]any]("dive,ne=none"), `%d`, false},
	} {
		e := endpointOf(t, mcproc.EchoOf(test.in, nil))
		allocated := func(count int) uint64 {
			items := make([]string, count)
			for i := range items {
				items[i] = fmt.Sprintf(test.item, 100_000+i)
			}
			input := `{"v":[` + strings.Join(items, ",") + `]}`
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			err := invokeWith(t.Context(), e, input)
			runtime.ReadMemStats(&after)
			wantEqual(t, err == nil, test.ok)
			return after.TotalAlloc - before.TotalAlloc
		}
		allocated(1) // the load
		small := allocated(2000)
		if large := allocated(20_000); large > 20*small {
			t.Errorf("%s: ten times the input takes %d bytes for %d", name, large, small)
		}
	}
}
