package dialectcheck

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/dialectcheck/swagged"
)

// These have the kinds of annotation that the other tests leave out.
type (
	ginRest struct {
		ID       string `uri:"id" binding:"required,uuid"`
		Site     string `form:"site" binding:"omitempty,url"`
		Password string `form:"password"`
		Again    string `form:"again" binding:"eqfield=Password"`
		Colors   []int  `form:"colors[],default=1 2" collection_format:"ssv"`
		Internal string `form:"-"`
	}
	humaRest struct {
		ID      int    `json:"id" readOnly:"true"`
		Old     string `json:"old" deprecated:"true" nullable:"true"`
		Code    string `json:"code" pattern:"^[A-Z]+$" patternDescription:"capital letters"`
		Version int    `json:"version" const:"2"`
		Data    string `json:"data" encoding:"base64"`
		Debug   bool   `json:"debug" hidden:"true"`
		Auth    string `header:"Authorization"`
		Session string `cookie:"session"`
	}
)

// TestAnnotationsReachTheSchema takes each annotation away in turn, and expects
// the schemas to change.
func TestAnnotationsReachTheSchema(t *testing.T) {
	for _, framework := range []struct {
		name    string
		options mcproc.Options
		samples []any
	}{
		{"Gin", mcproc.Options{mcproc.DialectGin}, of(ginAddress{}, ginBody{}, ginQuery{}, ginRest{})},
		{"swag", mcproc.Options{mcproc.DialectSwag, mcproc.DialectGin}, of(swagged.Account{})},
		{"Huma", mcproc.Options{mcproc.DialectHuma}, of(humaBody{}, humaInput{}, humaRest{})},
	} {
		var reached, all int
		for _, sample := range framework.samples {
			fields := slices.Collect(reflect.TypeOf(sample).Fields())
			whole := schemasOf(t, fields, framework.options)
			for i, field := range fields {
				for annotation, rest := range annotations(field.Tag) {
					if slices.Contains(notForSchemas, field.Name+" "+annotation) {
						continue
					}
					all++
					without := slices.Clone(fields)
					without[i].Tag = rest
					if schemasOf(t, without, framework.options) == whole {
						t.Errorf("%T.%s: %s changes no schema", sample, field.Name, annotation)
						continue
					}
					reached++
				}
			}
		}
		t.Logf("%s: %d of %d", framework.name, reached, all)
	}
}

// notForSchemas lists the annotations that have nothing to add to a schema.
var notForSchemas = []string{
	"Home binding:required", // Gin ignores it on a struct
	"User binding:required", // min=2 says as much
	"ID format",             // the field is read-only, and clients refuse an output that breaks a format
}

func schemasOf(t *testing.T, fields []reflect.StructField, options mcproc.Options) string {
	types := []reflect.Type{reflect.StructOf(fields)}
	echo := reflect.MakeFunc(reflect.FuncOf(types, types, false), func(in []reflect.Value) []reflect.Value { return in })
	schemas, err := load(t, mcproc.NewFunc(echo.Interface(), nil, options)).Schemas()
	must(t, err)
	return string(schemas.Input) + string(schemas.Output)
}

var tagPattern = regexp.MustCompile(`(\w+):("[^"]*")`)

// steering rules say where the others apply, and nothing by themselves.
var steering = []string{"omitempty", "optional", "dive", "keys", "endkeys"}

// annotations maps each tag but json, and each rule or option of one, to the tags
// that are left without it.
func annotations(tags reflect.StructTag) map[string]reflect.StructTag {
	found := map[string]reflect.StructTag{}
	for _, match := range tagPattern.FindAllStringSubmatch(string(tags), -1) {
		name := match[1]
		replaced := func(with string) reflect.StructTag {
			return reflect.StructTag(strings.Replace(string(tags), match[0], with, 1))
		}
		entries := strings.Split(tags.Get(name), ",")
		switch name {
		case "json":
		case "binding", "validate", "form":
			for i, entry := range entries {
				if entry == "" || slices.Contains(steering, entry) {
					continue
				}
				rest := slices.Delete(slices.Clone(entries), i, i+1)
				if name == "form" && i == 0 {
					rest = slices.Insert(rest, 0, "") // the place of the name
				}
				found[name+":"+entry] = replaced(name + ":" + strconv.Quote(strings.Join(rest, ",")))
			}
		default:
			found[name] = replaced("")
		}
	}
	return found
}
