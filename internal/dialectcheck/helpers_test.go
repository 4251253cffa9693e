package dialectcheck

import (
	"context"
	"encoding/json"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"reflect"
	"testing"

	"github.com/mcproc/mcproc"
)

const trials = 3000

type object = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func encode(t *testing.T, v any) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	must(t, err)
	return data
}

func load(t *testing.T, node mcproc.Node) *mcproc.Endpoint {
	t.Helper()
	quiet := mcproc.LogTo(slog.New(slog.DiscardHandler))
	endpoints, err := mcproc.Endpoints(t.Context(), mcproc.Group(mcproc.Router{"p": node}, quiet))
	must(t, err)
	return endpoints[0]
}

// binder returns a function that gives what a handler would get for arguments.
func binder[In any](t *testing.T, opts ...mcproc.Option) func(arguments object) (In, error) {
	t.Helper()
	var got In
	endpoint := load(t, mcproc.NewProcedure(func(_ context.Context, in In) (string, error) {
		got = in
		return "", nil
	}, opts...))
	_, err := endpoint.Schemas()
	must(t, err)
	return func(arguments object) (In, error) {
		discard := func(context.Context, any) error { return nil }
		err := endpoint.Invoke(t.Context(), mcproc.Call{Input: encode(t, arguments), Send: discard})
		return got, err
	}
}

// A choice holds the values that one key may get in a trial.
type choice struct {
	key       string
	good, bad []any // absent stands for no value
}

type absence struct{}

var absent absence

// draw returns arguments that are mostly good, so that about half of all trials
// pass and most others have one fault. The framework is the judge of which do.
func draw(random *rand.Rand, choices []choice) object {
	arguments := object{}
	for _, c := range choices {
		values := c.good
		if len(c.bad) > 0 && random.IntN(len(choices)) == 0 {
			values = c.bad
		}
		if value := values[random.IntN(len(values))]; value != absent {
			arguments[c.key] = value
		}
	}
	return arguments
}

// asQuery spells arguments as a query string does.
func asQuery(t *testing.T, arguments object) url.Values {
	query := url.Values{}
	for key, value := range arguments {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		for _, item := range items {
			text, isText := item.(string)
			if !isText {
				text = string(encode(t, item))
			}
			query.Add(key, text)
		}
	}
	return query
}

// compare holds our verdicts and values to those of a framework.
func compare[In any](t *testing.T, choices []choice, theirs, ours func(object) (In, error)) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	accepted := 0
	for range trials {
		arguments := draw(random, choices)
		want, theirErr := theirs(arguments)
		got, ourErr := ours(arguments)
		if (theirErr == nil) != (ourErr == nil) {
			t.Fatalf("%s\ntheirs: %v\nours:   %v", encode(t, arguments), theirErr, ourErr)
		}
		if theirErr != nil {
			continue
		}
		accepted++
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ntheirs: %+v\nours:   %+v", encode(t, arguments), want, got)
		}
	}
	t.Logf("both accepted %d, and both refused %d", accepted, trials-accepted)
	if accepted < trials/10 || accepted > trials*9/10 {
		t.Error("one verdict is too rare for the trials to show much")
	}
}

func of(values ...any) []any { return values }
