package otelmcproc_test

import (
	"context"
	"fmt"
	"log"

	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/otelmcproc"
)

func ExampleInterceptor() {
	spans := tracetest.NewInMemoryExporter()
	tracing := otelmcproc.Interceptor(&otelmcproc.Options{TracerProvider: trace.NewTracerProvider(trace.WithSyncer(spans))})
	list := func(context.Context, struct{}) ([]string, error) { return nil, nil }

	endpoints, err := mcproc.Endpoints(context.Background(), mcproc.NewProcedure(list, mcproc.Use(tracing)))
	if err != nil {
		log.Fatal(err)
	}
	err = endpoints[0].Invoke(context.Background(), mcproc.Call{Kind: mcproc.KindTool, Name: "planet_list"})
	fmt.Println(spans.GetSpans()[0].Name, err)
	// Output: tools/call planet_list <nil>
}
