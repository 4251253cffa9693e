package dialect

import (
	"database/sql"
	"fmt"
	"reflect"
	"testing"
	"time"
)

func tagged[T any](tag reflect.StructTag) reflect.StructField {
	return reflect.StructField{Name: "F", Type: reflect.TypeFor[T](), Tag: tag}
}

func TestKeysAndKeywords(t *testing.T) {
	for _, test := range []struct {
		dialects List
		field    reflect.StructField
		key      string
		keywords string
	}{
		{List{Gin}, tagged[int](`form:"-" uri:"id"`), "id", "[]"},
		{List{Gin}, tagged[int](`json:",omitempty" form:"n,default=+05"`), "n", "[default=5]"},
		{List{Gin}, tagged[string](`json:"s" form:"n,default=a;b"`), "", "[default=a;b]"},
		{List{Gin}, tagged[*[]bool](`form:",default=1;F"`), "", "[default=true default=false]"},
		{List{Query}, tagged[int](`url:",omitempty"`), "", "[required=false]"},
		{List{Swag}, tagged[[]string](`example:"1,b"`), "", `[example=["1","b"]]`},
		{List{Swag}, tagged[map[string]float64](`example:"a:.5"`), "", `[example={"a":0.5}]`},
		{List{Swag}, tagged[[]byte](`example:"a,b"`), "", "[example=a,b]"},
		{List{Huma}, tagged[[]string](`default:"a, b"`), "", `[default=["a","b"]]`},
		{List{Huma}, tagged[string](`path:"p" required:"false"`), "p", "[required=true]"},
		{List{Huma, Query}, tagged[string](`path:"p" url:"u"`), "u", "[required=false]"},
	} {
		r := test.dialects.Read(test.field)
		if r.Key != test.key || r.Unbound || fmt.Sprint(r.Keywords) != test.keywords {
			t.Errorf("%v of %s: got %+v, want the key %q and %s", test.dialects, test.field.Tag, r, test.key, test.keywords)
		}
	}
}

func TestNoDialectShowsWhatAnotherHides(t *testing.T) {
	if !(List{Swag, Huma}).Read(tagged[int](`swaggerignore:"TRUE" hidden:"false"`)).Access.Hidden {
		t.Error("the field is not hidden")
	}
}

// nullColor is what sqlc writes for a nullable enum.
type nullColor struct {
	Color string
	Valid bool
}

func (*nullColor) Scan(any) error { return nil }

func TestWhichTypesAreNullable(t *testing.T) {
	type verdict struct {
		Reason string
		Valid  bool
	}
	type row struct {
		sql.NullString
		ID int
	}
	for from, want := range map[reflect.Type]reflect.Type{
		reflect.TypeFor[sql.NullByte]():            reflect.TypeFor[*byte](),
		reflect.TypeFor[sql.Null[time.Duration]](): reflect.TypeFor[*time.Duration](),
		reflect.TypeFor[nullColor]():               reflect.TypeFor[*string](),
		reflect.TypeFor[verdict]():                 nil,
		reflect.TypeFor[row]():                     nil,
	} {
		var got reflect.Type
		if conversion := NullConversion(from); conversion != nil {
			got = conversion.Wire
		}
		if got != want {
			t.Errorf("%v travels as %v, want %v", from, got, want)
		}
	}
}
