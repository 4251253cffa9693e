package dialectcheck

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/google/go-querystring/query"
	"github.com/gorilla/schema"

	"github.com/mcproc/mcproc"
)

func TestGorillaSchema(t *testing.T) {
	type form struct {
		Name  string   `schema:"name,required"`
		Age   int      `schema:"age,default:21"`
		Tags  []string `schema:"tags,default:a|b"`
		Phone string   `schema:"phone"`
		Admin bool     `schema:"-"`
	}
	choices := []choice{
		{"name", of("ann"), of(absent)},
		{"age", of(absent, 30), of("old")},
		{"tags", of(absent, of("c")), nil},
		{"phone", of(absent, "1"), nil},
		{"Admin", of(absent), of(true)},
	}
	decoder := schema.NewDecoder()
	gorillas := func(arguments object) (in form, err error) {
		err = decoder.Decode(&in, asQuery(t, arguments))
		return in, err
	}
	compare(t, choices, gorillas, binder[form](t, mcproc.DialectQuery))
}

func TestGoQuerystringWritesOurKeys(t *testing.T) {
	type Paging struct {
		PerPage int `url:"per_page,omitempty"`
	}
	type options struct {
		Paging
		State  string   `url:"state"`
		Labels []string `url:"labels"`
		Plain  bool     `url:",omitempty"`
		Token  string   `url:"-"`
	}
	in := options{Paging{5}, "open", []string{"a", "b"}, true, "secret"}
	want, err := query.Values(in)
	must(t, err)

	data, err := load(t, mcproc.NewFunc(func(options) {}, nil, mcproc.DialectQuery)).MarshalInput(in)
	must(t, err)
	var arguments object
	must(t, json.Unmarshal(data, &arguments))
	if got := asQuery(t, arguments); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
