package mcproc_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
)

func TestPromptArgumentsAndURIVariablesAreReadAlike(t *testing.T) {
	type in struct {
		Tags  []string      `json:"tags"`
		Every time.Duration `json:"every"`
	}
	p := printing[in](mcproc.Prompt{}, mcproc.Resource{URITemplate: "doc://x/{tags}/{every}"})
	session := only(t, modern, p)

	get := &mcp.GetPromptParams{Name: "p", Arguments: map[string]string{"tags": "[draft]", "every": "30s"}}
	prompt, err := session.GetPrompt(t.Context(), get)
	must(t, err)
	wantContains(t, encode(prompt.Messages), "{[[draft]] 30s}")

	resource, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "doc://x/%5Bdraft%5D/30s"})
	must(t, err)
	wantEqual(t, resource.Contents[0].Text, "{[[draft]] 30s}")

	for i := range 100 {
		get.Arguments[fmt.Sprint("k", i, strings.Repeat("[]", 200))] = "1"
	}
	_, err = session.GetPrompt(t.Context(), get)
	wantContains(t, string(wireError(t, err).Data), "k0: unknown key")
}
