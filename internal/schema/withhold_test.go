package schema

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/mcproc/mcproc/internal/rules"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/shape"
)

type account struct {
	ID       string `json:"id" jsonschema:"readOnly"`
	Hash     string `json:"hash" jsonschema:"-"`
	Password string `json:"password" jsonschema:"writeOnly"`
	Name     string `json:"name"`
}

// These hooks each describe an account, and would list keys that it withholds.
type (
	replacedAccount account
	extendedAccount account
	aliasedAccount  account
	taggedAlias     account // its alias has the same tags
)

func (replacedAccount) JSONSchema() *jsonschema.Schema { return jsonschema.Reflect(account{}) }

func (extendedAccount) JSONSchemaExtend(s *jsonschema.Schema) {
	s.Properties.Value("id").ReadOnly = true
	s.Properties.Value("password").Format = "password"
	s.Properties.Set("hash", &jsonschema.Schema{Type: "string"})
	s.Required = append(s.Required, "hash")
}

func (aliasedAccount) JSONSchemaAlias() any {
	return struct {
		ID       string `json:"id"`
		Hash     string `json:"hash"`
		Password string `json:"password"`
		Name     string `json:"name"`
	}{}
}

func (taggedAlias) JSONSchemaAlias() any { return account{} }

var accounts = []reflect.Type{
	reflect.TypeFor[account](),
	reflect.TypeFor[replacedAccount](),
	reflect.TypeFor[extendedAccount](),
	reflect.TypeFor[aliasedAccount](),
	reflect.TypeFor[taggedAlias](),
}

func wantKeys(t *testing.T, subject any, result Result, want ...string) {
	t.Helper()
	root := schemadoc.Parse(document(t, result))
	var keys []string
	for _, property := range root.Properties() {
		keys = append(keys, property.Name)
	}
	slices.Sort(keys)
	required := slices.Sorted(slices.Values(root.Required()))
	if !slices.Equal(keys, want) || !slices.Equal(required, want) {
		t.Errorf("%v: got the keys %q, requiring %q; want %q", subject, keys, required, want)
	}
}

func TestWithheldKeysAreNotAdvertised(t *testing.T) {
	for _, goType := range accounts {
		wantKeys(t, goType, inputOf(t, goType), "name", "password")
		wantKeys(t, goType, outputOf(t, goType), "id", "name")
	}
}

func TestARoutedKeyIsAdvertisedWithoutReadOnly(t *testing.T) {
	for _, goType := range accounts {
		routed := *shapeOf(t, goType, shape.Options{Input: true})
		routed.Routed = true
		routed.ReadOnly = nil
		routed.Fields = append(routed.Fields, *shapeOf(t, goType, shape.Options{}).Field("id"))

		result := Input(&routed, rules.NewChecker(nil), false)
		wantKeys(t, goType, result, "id", "name", "password")
		if strings.Contains(string(result.JSON), "readOnly") {
			t.Errorf("%v: got %s", goType, result.JSON)
		}
	}
}

type team struct {
	Token   string              `json:"token" jsonschema:"-"`
	Members []*account          `json:"members"`
	ByName  map[string]*account `json:"byName"`
	Parent  *team               `json:"parent"`
}

func (team) JSONSchema() *jsonschema.Schema { return hookSchema }

func TestWithheldKeysLeaveEveryPartOfAHooksSchema(t *testing.T) {
	const (
		full = `{"properties":{"hash":{},"name":{}}}`
		cut  = `{"properties":{"name":{}}}`
		self = `"parent":{"$ref":"#/$defs/T"}`
	)
	for hook, want := range map[string]string{
		`{"properties":{"members":{"items":` + full + `}}}`: `{"properties":{"members":{"items":` + cut + `}}}`,

		`{"properties":{"byName":{"properties":{"ada":` + full + `}}}}`: `{"properties":{"byName":{"properties":{"ada":` + cut + `}}}}`,

		`{"allOf":[{"required":["token","members"]}]}`: `{"allOf":[{"required":["members"]}]}`,

		`{"oneOf":[{"required":["token"]},{"required":["members"]}]}`: `{"oneOf":[{"required":["members"]}]}`,

		`{"dependentRequired":{"token":["parent"],"parent":["token","members"]}}`: `{"dependentRequired":{"parent":["members"]}}`,

		`{"$ref":"#/$defs/T","$defs":{"T":{"properties":{"token":{},` + self + `}}}}`: `{"properties":{` + self + `},
			"$defs":{"T":{"properties":{` + self + `}}}}`,
	} {
		setHookSchema(t, hook)
		wantJSON(t, hook, document(t, inputOf(t, reflect.TypeFor[team]())), want)
	}
}
