package mcproc_test

import (
	"testing"

	"github.com/mcproc/mcproc"
)

type StoredModel struct {
	ID      int    `json:"id"`
	Deleted string `json:"deleted"`
}

type storedUser struct {
	StoredModel
	Name     string `json:"name" jsonschema:"required,description=From the tag"`
	Password string `json:"password"`
	Hash     string `json:"hash" validate:"required"`
}

var storedUserFields = mcproc.Fields[storedUser]{
	Hide:      []string{"Hash", "Deleted"},
	ReadOnly:  []string{"ID"},
	WriteOnly: []string{"Password"},
	Optional:  []string{"Name"},
	Describe:  map[string]string{"Name": "What others see"},
}

func TestFieldsShapeSchemasAndValues(t *testing.T) {
	inBothEras(t, func(t *testing.T, era string) {
		session := only(t, era, echo[storedUser](storedUserFields))
		tool := tools(t, session)[0]
		wantJSON(t, tool.InputSchema, `{"type":"object","additionalProperties":false,"required":["password"],
			"properties":{"name":{"type":"string","description":"What others see"},"password":{"type":"string"}}}`)
		wantJSON(t, tool.OutputSchema, `{"type":"object","required":["id","name"],
			"properties":{"id":{"type":"integer"},"name":{"type":"string","description":"What others see"}}}`)
		wantJSON(t, outcome(call(t, session, "p", `{"id":7,"name":"Ann","password":"x"}`)), `{"id":0,"name":"Ann"}`)
		wantContains(t, outcome(call(t, session, "p", `{"password":"x","hash":"y"}`)), "hash", "unknown")
	})
}
