package mcproc_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcproc/mcproc"
)

func TestAnOutputKeyThatLooksLikeACredentialIsWarnedOf(t *testing.T) {
	type suspects struct {
		PasswordHash  []byte
		ClientSecret  *string  `json:"client_secret"`
		PrivateKeyPEM string   `json:"privateKeyPem"`
		APIKeys       []string `json:"api-keys"`
	}
	type harmless struct {
		NextPageToken, SecretName, APIKeyID, Secretary, PublicKey string
		HasPassword                                               bool
		PasswordChangedAt                                         time.Time
	}
	wantContains(t, loadLog(t, mcproc.Router{"p": returning(suspects{})}), "looks like a credential", "Fields[",
		"count=4", "PasswordHash", "client_secret", "privateKeyPem", "api-keys")
	for _, p := range []mcproc.Node{
		returning(harmless{}),
		taking[suspects](),
		returning(suspects{}, mcproc.Fields[suspects]{Only: goNames("ClientSecret")}),
	} {
		wantAbsent(t, loadLog(t, mcproc.Router{"p": p}), "credential")
	}
}

func TestFieldsThatNoProcedureReachesAreWarnedOf(t *testing.T) {
	const idle = "no procedure under Fields[mcproc_test.StoredModel]"
	hide := mcproc.Fields[StoredModel]{Hide: goNames("Deleted")}
	misplaced := mcproc.Router{
		"a": mcproc.Group(mcproc.Router{"x": taking[box[any]](), "y": returning(box[fmt.Stringer]{})}, hide),
		"b": returning(StoredModel{}),
	}
	log := loadLog(t, misplaced)
	wantEqual(t, strings.Count(log, idle), 1)

	for _, reaching := range []mcproc.Node{
		taking[[]*storedUser](),
		returning(map[string]any{}),
		returning[any](nil),
		returning(0, mcproc.ErrorType[StoredModel]{Code: mcproc.CodeGone}),
	} {
		wantAbsent(t, loadLog(t, mcproc.Group(mcproc.Router{"a": returning(0), "b": reaching}, hide)), idle)
	}
}

func TestADefinedTypeThatEscapesFieldsIsWarnedOf(t *testing.T) {
	type archived StoredModel
	hide := mcproc.Fields[StoredModel]{Hide: goNames("Deleted")}
	root := mcproc.Router{"p": returning(archived{}, hide)}
	wantContains(t, loadLog(t, root), `field \"deleted\"`, "mcproc_test.archived is another type")
	wantAbsent(t, loadLog(t, mcproc.Group(root, mcproc.Fields[archived]{})), "another type")
}

func TestARuleOutranksOptional(t *testing.T) {
	p := taking[storedUser](mcproc.Fields[storedUser]{Optional: goNames("Hash", "StoredModel")})
	wantContains(t, loadLog(t, mcproc.Router{"p": p}), `\"hash\": Fields makes it optional`)
	wantContains(t, encode(tools(t, only(t, modern, p))[0].InputSchema), `"required":["name","password","hash"]`)
}

func TestAnInterfaceFieldWithMethodsIsLeftOutOfAnInput(t *testing.T) {
	type job struct {
		Name    string
		Plain   fmt.Stringer `validate:"required"`
		Nested  map[string][]*error
		Skipped fmt.Stringer `jsonschema:"-"`
	}
	log := loadLog(t, mcproc.Router{"p": taking[job]()})
	wantContains(t, log, `\"Plain\"`, `Nested`, "is left out")
	wantAbsent(t, log, "Skipped")

	session := only(t, modern, taking[job]())
	wantEqual(t, outcome(call(t, session, "p", `{"Name":"a"}`)), "ran")
	wantEqual(t, outcome(call(t, session, "p", `{"Name":"a","Plain":{}}`)), `Plain: unknown key; the valid keys are "Name"`)

	data, err := endpointOf(t, taking[job]()).MarshalInput(job{Name: "a"})
	must(t, err)
	wantJSON(t, string(data), `{"Name":"a"}`)

	function := mcproc.NewFunc(func(fmt.Stringer) {}, goNames("s"))
	wantContains(t, newRegistrar(mcproc.Router{"p": function}, nil).Load(t.Context()), "cannot be decoded into the interface")
}

type generatedMessage struct{ Name string }

func (*generatedMessage) ProtoReflect() fmt.Stringer { return nil }

func TestAProtobufMessageIsWarnedOf(t *testing.T) {
	for _, p := range []mcproc.Node{taking[*generatedMessage](), returning([]generatedMessage{})} {
		wantContains(t, loadLog(t, mcproc.Router{"p": p}), "generatedMessage is a protobuf message", "fromgrpc")
	}
}
