package probe

import (
	"reflect"
	"slices"
	"time"

	"github.com/mcproc/mcproc/internal/shape"
)

// No sample names a host or a path, which a method might look up.
const (
	word     = `"sample"`
	whole    = `7`
	fraction = `1.5`
	dateTime = `"2026-03-01T10:20:30Z"`
	date     = `"2026-03-01"`
	uuid     = `"123e4567-e89b-42d3-a456-426614174000"`
)

var scalarSamples = []string{
	"true", whole, "1772360430", fraction,
	word, dateTime, date, uuid,
	`"10:20:30"`, `"1h30m"`, `"1.5"`, `"7"`, `"2Gi"`, `"1.5,2.5"`,
	`"192.0.2.1"`, `"192.0.2.0/24"`, `"+/+/c2E="`,
}

var oneOfEachType = []string{"true", whole, word, "[" + whole + "]", member("key", word)}

var timeType = reflect.TypeFor[time.Time]()

// ownSamples returns what a type writes for a few plain values. They show the
// members of an enum, and the layout of a time.
func ownSamples(t reflect.Type) []string {
	const integersTried = 12
	zero := reflect.Zero(t)
	values := []reflect.Value{filled(t)}
	if zero.CanInt() || zero.CanUint() {
		for n := 1; n < integersTried; n++ {
			values = append(values, reflect.ValueOf(n).Convert(t))
		}
	}

	var samples []string
	for _, value := range values {
		written := write(value)
		isTelling := (kindOf(written) == String && written != `""`) || (kindOf(written) == Number && written != "0")
		if isTelling && !slices.Contains(samples, written) {
			samples = append(samples, written)
		}
	}
	return samples
}

// filled returns a value that is zero but for its times, and for the flag by which
// database types say that they are not null.
func filled(t reflect.Type) reflect.Value {
	value := reflect.New(t).Elem()
	if t.Kind() != reflect.Struct {
		return value
	}
	if timeType.ConvertibleTo(t) {
		// The day is past 12, so that an example tells it from the month.
		value.Set(reflect.ValueOf(time.Date(2026, time.March, 25, 10, 20, 30, 0, time.UTC)).Convert(t))
		return value
	}
	for field, part := range value.Fields() {
		switch {
		case !part.CanSet():
		case field.Name == "Valid" && part.Kind() == reflect.Bool:
			part.SetBool(true)
		default:
			part.Set(filled(field.Type))
		}
	}
	return value
}

// deepestSample bounds the search in a type that contains itself.
const deepestSample = 4

// sampleOf returns JSON that gives a type a value other than zero, or "".
func sampleOf(t reflect.Type) string { return sampleWithin(t, deepestSample) }

func sampleWithin(t reflect.Type, depth int) string {
	t = shape.Indirect(t)
	if depth == 0 {
		return ""
	}
	isRead := func(sample string) bool { return sample != "" && subject{t: t}.try(sample).read }
	if i := slices.IndexFunc(scalarSamples, isRead); i >= 0 {
		return scalarSamples[i]
	}

	candidates := ownSamples(t)
	for _, inner := range typeArguments(t) {
		candidates = append(candidates, sampleWithin(inner, depth-1))
	}
	switch t.Kind() {
	case reflect.Slice, reflect.Array, reflect.Map:
		candidates = append(candidates, containerSample(t, depth))
	case reflect.Struct:
		for _, f := range shape.Fields(t) {
			if value := sampleWithin(f.Go.Type, depth-1); value != "" && isRead(member(f.Name, value)) {
				return member(f.Name, value)
			}
		}
	}
	if i := slices.IndexFunc(candidates, isRead); i >= 0 {
		return candidates[i]
	}
	return ""
}

// containerSample returns a list or map of one element, or "".
func containerSample(t reflect.Type, depth int) string {
	elem := sampleWithin(t.Elem(), depth-1)
	switch {
	case elem == "":
		return ""
	case t.Kind() == reflect.Map:
		return member(whole, elem) // a key that serves for strings and integers
	}
	return "[" + elem + "]"
}
