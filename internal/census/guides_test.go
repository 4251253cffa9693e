package census

import (
	"encoding/json"
	"math/big"
	"reflect"
	"testing"

	"github.com/google/go-github/v75/github"
	"github.com/guregu/null/v6"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/oapi-codegen/nullable"
	"github.com/samber/mo"
	"github.com/shopspring/decimal"
	"gorm.io/datatypes"
	"gorm.io/gorm"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// The census counts the leaves that have a type. This test says that it is the right one.
func TestGuidesOfWellKnownTypes(t *testing.T) {
	const (
		dateTime = `{"type":"string","format":"date-time"}`
		int32s   = `{"type":"integer","minimum":-2147483648,"maximum":2147483647}`
		place    = `{"type":"object","properties":{"city":{"type":"string"},"zip":{"type":"integer"}}}`
	)
	for _, c := range []struct {
		value any
		want  string
	}{
		{github.Timestamp{}, dateTime},
		{gorm.DeletedAt{}, dateTime},
		{metav1.Time{}, dateTime},
		{pgtype.Timestamptz{}, dateTime},
		{pgtype.Date{}, `{"type":"string","format":"date"}`},
		{pgtype.UUID{}, `{"type":"string","format":"uuid"}`},
		{pgtype.Int4{}, int32s},
		{pgtype.Numeric{}, `{"type":"number"}`},
		{null.Int{}, `{"type":"integer"}`},
		{null.Bool{}, `{"type":"boolean"}`},
		{big.Int{}, `{"type":"integer"}`},
		{intstr.IntOrString{}, `{"anyOf":[` + int32s + `,{"type":"string"}]}`},
		{resource.Quantity{}, `{"type":"string","description":"A value such as \"7\", \"2Gi\"."}`},
		{decimal.Decimal{}, `{"type":"string","description":"A value such as \"1.5\", \"7\"."}`},
		{metav1.Duration{}, `{"type":"string","description":"A value such as \"1h30m\"."}`},
		{datatypes.Time(0), `{"type":"string","description":"A value such as \"10:20:30\"."}`},
		{runtime.RawExtension{}, `{}`},
		{mo.Option[address]{}, place},
		{nullable.Nullable[address]{}, `{"anyOf":[` + place + `,{"type":"null"}]}`},
	} {
		schema := mustServe(t, reflect.TypeOf(c.value)).tool.InputSchema.(map[string]any)
		got := schema["properties"].(map[string]any)["v"]
		var want any
		if err := json.Unmarshal([]byte(c.want), &want); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%T:\n got %s\nwant %s", c.value, encode(t, got), c.want)
		}
	}
}

func TestTheMethodsOfWellKnownTypesJudge(t *testing.T) {
	for _, c := range []struct {
		value any
		sent  string
		means string // as encoding/json reads it
	}{
		// Accepted as sent, whatever the guide says.
		{github.Timestamp{}, `1700000000`, `1700000000`},
		{intstr.IntOrString{}, `"80"`, `"80"`},
		{resource.Quantity{}, `2`, `2`},
		{decimal.Decimal{}, `0.1000000000000000000001`, `0.1000000000000000000001`},
		{pgtype.Date{}, `"infinity"`, `"infinity"`},
		{nullable.Nullable[string]{}, `""`, `""`},
		{nullable.Nullable[string]{}, `"null"`, `"null"`},
		{nullable.Nullable[int]{}, `null`, `null`},

		// Refused, and then coerced.
		{pgtype.Int4{}, `"5"`, `5`},
		{pgtype.Bool{}, `"True"`, `true`},
		{pgtype.Text{}, `123`, `"123"`},
		{big.Int{}, `"123456789012345678901234567890"`, `123456789012345678901234567890`},
		{gorm.DeletedAt{}, `"2026-03-01"`, `"2026-03-01T00:00:00Z"`},
		{intstr.IntOrString{}, `80.0`, `80`},
		{nullable.Nullable[[]string]{}, `"a"`, `["a"]`},
		{mo.Option[address]{}, `{"zip":"150"}`, `{"zip":150}`},
	} {
		s := mustServe(t, reflect.TypeOf(c.value))
		want, err := unmarshal(s.carrier, []byte(`{"v":`+c.means+`}`))
		if err != nil {
			t.Fatal(err)
		}
		text, _ := s.call(t, []byte(`{"v":`+c.sent+`}`))
		if !s.received.IsValid() || !reflect.DeepEqual(s.received.Interface(), want.Interface()) {
			t.Errorf("%T, sent %s: got %v, want %v; %s", c.value, c.sent, s.received, want, text)
		}
	}
}
