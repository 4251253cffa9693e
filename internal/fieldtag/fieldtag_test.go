package fieldtag

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func texts(keywords []Keyword) []string {
	var all []string
	for _, k := range keywords {
		all = append(all, k.String())
	}
	return all
}

func TestParseTellsKeywordsFromText(t *testing.T) {
	for tag, want := range map[reflect.StructTag][]string{
		`json:"a"`: nil,
		`jsonschema:"required,minimum=1, maximum=5"`:    {"required=true", "minimum=1", "maximum=5"},
		`jsonschema:"Name"`:                             {"description=Name"},
		`jsonschema:"red,green"`:                        {"description=red,green"},
		`jsonschema:"the city, in English"`:             {"description=the city, in English"},
		`jsonschema:"required, The name"`:               {"required=true", "description=The name"},
		`jsonschema:"a or b, default=a is usual"`:       {"description=a or b, default=a is usual"},
		`jsonschema:"title=A, required,required"`:       {"title=A, required", "required=true"},
		`jsonschema:"description=Like a=1,b=2,enum=a"`:  {"description=Like a=1,b=2", "enum=a"},
		`jsonschema:"pattern=^a{1,3}$,minLength=1"`:     {"pattern=^a{1,3}$", "minLength=1"},
		`jsonschema:"pattern=^a,b=,"`:                   {"pattern=^a,b=,"},
		`jsonschema:"default=a,,enum=a,"`:               {"default=a", "enum=a"},
		`jsonschema:"enum=a\\,b"`:                       {"enum=a,b"},
		`jsonschema_description:"x=1" jsonschema:"a b"`: {"description=x=1", "description=a b"},
	} {
		got, err := Parse(tag)
		if err != nil || !slices.Equal(texts(got.Keywords), want) {
			t.Errorf("%s: got %q and %v, want %q", tag, texts(got.Keywords), err, want)
		}
	}
}

func TestStandardKeywordsLeaveTheExtras(t *testing.T) {
	tag, _ := Parse(`jsonschema_extras:"stray,x-units=km,mi, maximum=5"`)
	if got := texts(tag.Extras); !slices.Equal(got, []string{"x-units=km,mi"}) {
		t.Errorf("the extras are %q", got)
	}
	if got := texts(tag.Keywords); !slices.Equal(got, []string{"maximum=5"}) {
		t.Errorf("the keywords are %q", got)
	}
}

func TestParseNamesTheFirstUnknownKeyword(t *testing.T) {
	for tag, want := range map[reflect.StructTag]string{
		`jsonschema:"minimun=1,bogus=2"`:              `"minimun"; did you mean "minimum"?`,
		`jsonschema:"requird,minimum=1"`:              `"requird"; did you mean "required"?`,
		`jsonschema:"minimum=1,bogus"`:                `"bogus"; put it in jsonschema_extras`,
		`jsonschema:"description=A number,bogus=1"`:   `"bogus"`,
		`jsonschema:"description=Like a=1,maximun=2"`: `"maximun"`,
	} {
		if _, err := Parse(tag); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", tag, err, want)
		}
	}
}

func TestOnlyAFlagIsTurnedOffByFalse(t *testing.T) {
	tag, _ := Parse(`jsonschema:"required=false,default=false,nullable"`)
	for name, want := range map[string]bool{"required": false, "default": true, "nullable": true, "enum": false} {
		if tag.Has(name) != want {
			t.Errorf("Has(%q) is not %v", name, want)
		}
	}
}

func TestAccessOf(t *testing.T) {
	var (
		free      = Access{}
		hidden    = Access{Hidden: true}
		readOnly  = Access{ReadOnly: true}
		writeOnly = Access{WriteOnly: true}
	)
	for tag, want := range map[reflect.StructTag]Access{
		`json:"a"`:                           free,
		`jsonschema:"-"`:                     hidden,
		`jsonschema:"-,required"`:            hidden,
		`jsonschema:"readOnly"`:              readOnly,
		`jsonschema:"minLength=1,writeOnly"`: writeOnly,
		`jsonschema:"writeOnly=true"`:        writeOnly,
		`jsonschema:"writeOnly=false"`:       free,
		`jsonschema_extras:"writeOnly=true"`: writeOnly,

		// A faulty tag fails closed.
		`jsonschema:"bogus=1,writeOnly"`:          writeOnly,
		`jsonschema:"title=A,bogus=1, writeOnly"`: writeOnly,
		`jsonschema:"required,writeonly"`:         writeOnly,
		`jsonschema:"read_only=true"`:             readOnly,
		`jsonschema:"writeOnly=yes"`:              writeOnly,
		`jsonschema:"pattern=^\d+$,writeOnly"`:    writeOnly,
		`json:"a",jsonschema:"-"`:                 hidden,

		// Prose is no flag.
		`jsonschema:"- or + before the number"`:         free,
		`jsonschema:"readOnly mounts the disk"`:         free,
		`jsonschema:"The mode, readOnly"`:               free,
		`jsonschema:"description=readOnly, writeOnly"`:  free,
		`jsonschema:"enum=readOnly,default=writeOnly"`:  free,
		`jsonschema_description:"writeOnly"`:            free,
		`doc:"see jsonschema:\"-\"" x-jsonschema:"-"`:   free,
		`json:"writeOnly" jsonschema:"bogus=writeOnly"`: free,
	} {
		if got := AccessOf(tag); got != want {
			t.Errorf("%s: got %+v, want %+v", tag, got, want)
		}
	}
}

func BenchmarkAccessOfTheUsualField(b *testing.B) {
	for b.Loop() {
		AccessOf(`json:"created_at,omitempty" gorm:"index" validate:"required"`)
	}
}
