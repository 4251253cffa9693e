package probe

import (
	"encoding/json"
	"errors"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// stamp reads RFC 3339 and Unix seconds, and writes the first.
type stamp struct{ time.Time }

func (s *stamp) UnmarshalJSON(data []byte) error {
	var seconds int64
	if json.Unmarshal(data, &seconds) == nil {
		s.Time = time.Unix(seconds, 0)
		return nil
	}
	return s.Time.UnmarshalJSON(data)
}

type britishDate time.Time

func (d britishDate) MarshalJSON() ([]byte, error) {
	return json.Marshal(time.Time(d).Format("02/01/2006"))
}

func (d *britishDate) UnmarshalJSON(data []byte) error {
	t, err := time.Parse(`"02/01/2006"`, string(data))
	*d = britishDate(t)
	return err
}

// idOrName reads either, and writes only its id.
type idOrName struct {
	id   int
	name string
}

func (r idOrName) MarshalJSON() ([]byte, error) { return json.Marshal(r.id) }

func (r *idOrName) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &r.name)
	}
	return json.Unmarshal(data, &r.id)
}

type colour int

var colours = []string{`"red"`, `"green"`}

func (c colour) MarshalJSON() ([]byte, error) { return []byte(colours[c]), nil } // panics past the last

func (c *colour) UnmarshalJSON(data []byte) error {
	*c = colour(slices.Index(colours, string(data)))
	if *c < 0 {
		return errors.New("no colour")
	}
	return nil
}

// status takes no sample, but shows that it wants a string.
type status string

func (s *status) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*string)(s)); err != nil || *s == "open" {
		return err
	}
	return errors.New("no status")
}

type optional[T any] struct {
	set   bool
	value T
}

func (o *optional[T]) UnmarshalJSON(data []byte) error {
	o.set = true
	return json.Unmarshal(data, &o.value)
}

type set[T comparable] map[T]bool

func (s *set[T]) UnmarshalJSON(data []byte) error {
	var items []T
	err := json.Unmarshal(data, &items)
	*s = set[T]{}
	for _, item := range items {
		(*s)[item] = true
	}
	return err
}

// page has a type parameter, but is no wrapper.
type page[T any] struct{ Item T }

func (p *page[T]) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &struct{ Item *T }{&p.Item})
}

// job reads its timeout in a form of its own.
type job struct {
	Name    string
	Retries int
	Timeout time.Duration
	Next    *job
}

func (j *job) UnmarshalJSON(data []byte) error {
	type plain job
	read := struct {
		*plain
		Timeout string
	}{plain: (*plain)(j)}
	if err := json.Unmarshal(data, &read); err != nil {
		return err
	}
	j.Timeout, _ = time.ParseDuration(read.Timeout)
	return nil
}

// named refuses every sample for its content.
type named struct {
	Name string
	Age  int
}

func (n *named) UnmarshalJSON(data []byte) error {
	type plain named
	if err := json.Unmarshal(data, (*plain)(n)); err != nil || n.Name == "Ada" {
		return err
	}
	return errors.New("no such person")
}

// extended has the method of job, which never sees Extra.
type extended struct {
	job
	Extra string
}

type explosive struct{}

func (*explosive) UnmarshalJSON([]byte) error { panic("no") }

func summary(forms []Form) string {
	var parts []string
	for _, form := range forms {
		part := form.Phrase()
		if form.Inner != nil {
			part = form.Inner.String()
		}
		if form.Elem != nil {
			part += " of " + form.Elem.String()
		}
		for _, key := range form.Keys {
			part += " " + key.Name
			if key.Retyped {
				part += "(" + summary(key.Forms) + ")"
			}
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " | ")
}

func TestSamplesShowTheForm(t *testing.T) {
	const jobKeys = `an object Name Retries Timeout(a value such as "1h30m") Next`
	for _, c := range []struct {
		value any
		want  string
	}{
		{stamp{}, formatPhrases["date-time"]},
		{britishDate{}, `a value such as "25/03/2026"`},
		{idOrName{}, "an integer | a string"},
		{colour(0), `a value such as "red", "green"`},
		{status(""), "a string"},
		{big.Int{}, "an integer"},
		{optional[int16]{}, "int16"},
		{optional[[]*job]{}, "[]*probe.job"},
		{optional[map[string]stamp]{}, "map[string]probe.stamp"},
		{optional[status]{}, "a string"},
		{optional[any]{}, "interface {}"},
		{set[string]{}, "an array of string"},
		{page[job]{}, "an object Item"},
		{job{}, jobKeys},
		{extended{}, jobKeys},
		{named{}, "an object Name Age"},
		{json.RawMessage{}, ""},
		{explosive{}, ""},
	} {
		if got := summary(Of(reflect.TypeOf(c.value)).Forms); got != c.want {
			t.Errorf("%T:\n got %s\nwant %s", c.value, got, c.want)
		}
	}
}

func TestOnlyATypeThatShowsNothingHasANote(t *testing.T) {
	if Of(reflect.TypeFor[explosive]()).Note == "" {
		t.Error("a type that takes no sample has no note")
	}
	if note := Of(reflect.TypeFor[json.RawMessage]()).Note; note != "" {
		t.Errorf("a type that takes anything has the note %q", note)
	}
}

type counted struct{}

var timesCalled int

func (*counted) UnmarshalJSON([]byte) error {
	timesCalled++
	return nil
}

func TestATypeIsProbedOnce(t *testing.T) {
	Of(reflect.TypeFor[counted]())
	first := timesCalled
	Of(reflect.TypeFor[counted]())
	if first == 0 || timesCalled != first {
		t.Errorf("the method was called %d times, and then %d in all", first, timesCalled)
	}
}
