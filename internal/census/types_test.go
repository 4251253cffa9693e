package census

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"go/token"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v75/github"
	"github.com/google/uuid"
	"github.com/guregu/null/v6"
	"github.com/guregu/null/v6/zero"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/oapi-codegen/nullable"
	"github.com/samber/mo"
	"github.com/shopspring/decimal"
	"github.com/slack-go/slack"
	"gorm.io/datatypes"
	"gorm.io/gorm"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

type address struct {
	City string `json:"city"`
	Zip  int    `json:"zip"`
}

// roots holds a value of each type that the census starts from.
var roots = []any{
	corev1.Pod{}, corev1.Service{}, corev1.Node{}, corev1.PersistentVolume{}, corev1.PersistentVolumeClaim{},
	corev1.ConfigMap{}, corev1.Secret{}, corev1.Event{}, corev1.Namespace{}, corev1.LimitRange{}, corev1.ResourceQuota{},
	corev1.ServiceAccount{}, corev1.ReplicationController{}, corev1.PodLogOptions{}, metav1.ListOptions{}, metav1.Status{},
	resource.Quantity{}, intstr.IntOrString{}, metav1.Time{}, metav1.MicroTime{}, metav1.Duration{}, runtime.RawExtension{},

	slack.Message{}, slack.Channel{}, slack.User{}, slack.File{}, slack.UserGroup{}, slack.Reminder{}, slack.View{},
	slack.SectionBlock{}, slack.ActionBlock{}, slack.ModalViewRequest{}, slack.WebhookMessage{}, slack.SlashCommand{},
	slack.PostMessageParameters{}, slack.GetConversationHistoryParameters{}, slack.SearchMessages{},

	pgtype.Bool{}, pgtype.Int2{}, pgtype.Int4{}, pgtype.Int8{}, pgtype.Float4{}, pgtype.Float8{}, pgtype.Numeric{},
	pgtype.Text{}, pgtype.UUID{}, pgtype.Date{}, pgtype.Time{}, pgtype.Timestamp{}, pgtype.Timestamptz{},
	pgtype.Interval{}, pgtype.Point{}, pgtype.Hstore{}, pgtype.Range[pgtype.Int4]{}, pgtype.Array[pgtype.Text]{},

	gorm.Model{}, gorm.DeletedAt{},
	datatypes.Date{}, datatypes.Time(0), datatypes.JSON{}, datatypes.JSONMap{}, datatypes.UUID{}, datatypes.URL{},
	datatypes.JSONType[address]{}, datatypes.JSONSlice[string]{}, datatypes.NullString{},

	decimal.Decimal{}, decimal.NullDecimal{}, uuid.UUID{}, uuid.NullUUID{}, big.Int{}, json.RawMessage{},

	null.String{}, null.Int{}, null.Int32{}, null.Int16{}, null.Byte{}, null.Float{}, null.Bool{}, null.Time{},
	null.Value[address]{}, zero.String{}, zero.Int{}, zero.Float{}, zero.Bool{}, zero.Time{},
	nullable.Nullable[string]{}, nullable.Nullable[int]{}, nullable.Nullable[time.Time]{}, nullable.Nullable[address]{},
	nullable.Nullable[[]string]{}, nullable.Nullable[uuid.UUID]{}, nullable.Nullable[decimal.Decimal]{},
	mo.Option[string]{}, mo.Option[float64]{}, mo.Option[bool]{}, mo.Option[address]{}, mo.Option[map[string]int]{},

	sql.NullString{}, sql.NullInt64{}, sql.NullInt32{}, sql.NullInt16{}, sql.NullByte{}, sql.NullFloat64{},
	sql.NullBool{}, sql.NullTime{}, sql.Null[string]{},
}

// githubServices give the census each type that their methods take or return.
var githubServices = []any{
	(*github.IssuesService)(nil), (*github.PullRequestsService)(nil), (*github.RepositoriesService)(nil),
	(*github.UsersService)(nil), (*github.GitService)(nil), (*github.SearchService)(nil),
	(*github.ChecksService)(nil), (*github.ActivityService)(nil), (*github.GistsService)(nil),
}

// allTypes returns the roots, and each exported struct that JSON reaches from them.
func allTypes() []reflect.Type {
	found := typeSet{}
	for _, root := range roots {
		t := reflect.TypeOf(root)
		found.addStructs(t)
		found[t] = true
	}
	for _, service := range githubServices {
		for method := range reflect.TypeOf(service).Methods() {
			found.addSignature(method.Type)
		}
	}

	var types []reflect.Type
	for t := range found {
		types = append(types, t)
	}
	slices.SortFunc(types, func(a, b reflect.Type) int {
		return cmp.Or(cmp.Compare(a.PkgPath(), b.PkgPath()), cmp.Compare(a.Name(), b.Name()))
	})
	return types
}

type typeSet map[reflect.Type]bool

func (set typeSet) addSignature(method reflect.Type) {
	types := slices.Concat(slices.Collect(method.Ins())[1:], slices.Collect(method.Outs())) // without the receiver
	for _, t := range types {
		t = innermost(t)
		isData := strings.Contains(t.PkgPath(), "go-github") && t != reflect.TypeFor[github.Response]()
		if isData {
			set.addStructs(t)
		}
	}
}

func (set typeSet) addStructs(t reflect.Type) {
	t = innermost(t)
	if set[t] || t.Kind() != reflect.Struct || !token.IsExported(t.Name()) {
		return
	}
	set[t] = true
	for field := range t.Fields() {
		if travels(field) {
			set.addStructs(field.Type)
		}
	}
}

// innermost returns what is behind any pointers, lists and maps that have no methods to decode with.
func innermost(t reflect.Type) reflect.Type {
	containers := []reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map}
	for slices.Contains(containers, t.Kind()) && !decodesItself(t) {
		t = t.Elem()
	}
	return t
}

func decodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

func travels(field reflect.StructField) bool {
	return field.IsExported() && field.Tag.Get("json") != "-"
}

// isFreeForm reports whether a type has no form to be known, since it holds any JSON.
func isFreeForm(t reflect.Type) bool {
	return t.Kind() == reflect.Interface || slices.Contains(rawTypes, t)
}

var rawTypes = []reflect.Type{
	reflect.TypeFor[json.RawMessage](), reflect.TypeFor[datatypes.JSON](),
	reflect.TypeFor[runtime.RawExtension](), reflect.TypeFor[metav1.FieldsV1](),
}
