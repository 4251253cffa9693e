package mcproctest_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
)

// exampleT stands for the *testing.T that a test has and an example lacks.
type exampleT struct{ testing.TB }

func (exampleT) Helper()                           {}
func (exampleT) Cleanup(func())                    {}
func (exampleT) Errorf(format string, args ...any) { fmt.Printf(format, args...) }

func Example() {
	t := exampleT{}
	type Sum struct{ A, B int }
	add := func(_ context.Context, s Sum) (int, error) { return s.A + s.B, nil }
	registrar := mcproc.NewRegistrar(mcproc.Router{
		"add": mcproc.NewProcedure(add, mcproc.RequireScopes("maths"), mcproc.Confirm{Message: "Add them?"}),
	}, nil)

	session := mcproctest.Connect(t, registrar, &mcproctest.Options{
		ProtocolVersion: mcproctest.Legacy,
		Context:         mcproc.WithScopes(context.Background(), "maths"),
		Answers:         map[string]any{"Add them?": true},
	})
	defer session.Close()
	fmt.Println(mcproctest.Call[int](t, session, "add", Sum{1, 2}))
	mcproctest.Golden(t, session, "testdata/example.json")
	// Output: 3 <nil>
}
