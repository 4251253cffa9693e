package census

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"
)

var words = []string{"", "a", "main", "Ünïcode ✓", "5", "true", "null", " padded ", "[draft]", `{"a":1}`, "<b>&</b>"}

// literals fill the types whose state is private. Each takes the first that it can.
var literals = []string{
	`42`, `-3`, `0`, `2.25`, `true`, `"text"`, `"250Mi"`, `"12.50"`, `"90s"`, `"50%"`, `"2024-02-29"`, `"08:15:00"`,
	`"2024-02-29T08:15:00Z"`, `"2024-02-29T08:15:00.123456+02:00"`, `"0b0e8f0e-5c3a-4f4b-9d53-0d7b1f3f6a11"`, `"(1,2)"`,
	`["x","y"]`, `{"city":"Oslo","zip":150}`, `{"n":1}`, `null`,
}

// generator makes seeded random values, by reflection and encoding/json alone.
type generator struct{ *rand.Rand }

func (g generator) value(t reflect.Type) reflect.Value {
	const deepest = 5
	v := reflect.New(t).Elem()
	g.fill(v, deepest)
	return v
}

func (g generator) fill(v reflect.Value, depth int) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(g.Int64N(2e9), 0).UTC()))
	case decodesItself(v.Type()) && !hasJSONTags(v.Type()):
		g.fillByMethod(v)
	case v.Type() == reflect.TypeFor[json.Number]():
		v.SetString("12")
	case v.Kind() == reflect.String:
		v.SetString(words[g.IntN(len(words))])
	case v.Kind() == reflect.Bool:
		v.SetBool(g.IntN(2) == 0)
	case v.CanInt():
		v.SetInt(int64(g.Uint64()) >> g.IntN(64))
	case v.CanUint():
		v.SetUint(g.Uint64() >> g.IntN(64))
	case v.CanFloat():
		v.SetFloat(g.NormFloat64() * 1000)
	case depth > 0:
		g.fillParts(v, depth-1)
	}
}

func (g generator) fillParts(v reflect.Value, depth int) {
	t := v.Type()
	if t.Kind() == reflect.Struct {
		for field, part := range v.Fields() {
			if travels(field) && g.IntN(3) > 0 {
				g.fill(part, depth)
			}
		}
		return
	}
	switch t.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		g.fill(v.Elem(), depth)
	case reflect.Slice, reflect.Array:
		if t.Kind() == reflect.Slice {
			length := g.IntN(3)
			v.Set(reflect.MakeSlice(t, length, length))
		}
		for i := range v.Len() {
			g.fill(v.Index(i), depth)
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range g.IntN(3) {
			elem := reflect.New(t.Elem()).Elem()
			g.fill(elem, depth)
			v.SetMapIndex(g.value(t.Key()), elem)
		}
	case reflect.Interface:
		if t.NumMethod() == 0 {
			g.fillByMethod(v)
		}
	}
}

func (g generator) fillByMethod(v reflect.Value) {
	for _, i := range g.Perm(len(literals)) {
		if decoded, err := unmarshal(v.Type(), []byte(literals[i])); err == nil {
			v.Set(decoded)
			return
		}
	}
}

func hasJSONTags(t reflect.Type) bool {
	isTagged := func(field reflect.StructField) bool { return travels(field) && field.Tag.Get("json") != "" }
	return t.Kind() == reflect.Struct && slices.ContainsFunc(slices.Collect(t.Fields()), isTagged)
}
