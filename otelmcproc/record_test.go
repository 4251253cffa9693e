package otelmcproc_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
	"github.com/mcproc/mcproc/otelmcproc"
)

// observed returns a registrar of p, whose calls f records.
func observed(p mcproc.Node) (*mcproc.Registrar, fixture) {
	f := newFixture()
	f.metrics = metric.NewManualReader()
	observer := otelmcproc.Interceptor(&otelmcproc.Options{
		TracerProvider: f.tracers,
		MeterProvider:  metric.NewMeterProvider(metric.WithReader(f.metrics)),
	})
	return mcproc.NewRegistrar(mcproc.Group(mcproc.Router{"p": p}, mcproc.Use(observer)), nil), f
}

func TestARawResultWithIsErrorIsAToolError(t *testing.T) {
	for _, isError := range []bool{true, false} {
		registrar, f := observed(mcproc.NewProcedure(func(context.Context, struct{}) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{IsError: isError}, nil
		}))
		session := mcproctest.Connect(t, registrar, nil)
		if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "p"}); err != nil {
			t.Fatal(err)
		}
		var collected metricdata.ResourceMetrics
		if err := f.metrics.Collect(t.Context(), &collected); err != nil {
			t.Fatal(err)
		}
		point := collected.ScopeMetrics[0].Metrics[0].Data.(metricdata.Histogram[float64]).DataPoints[0]
		span := f.spans.GetSpans()[0]
		for _, attributes := range []string{encode(span.Attributes), encode(point.Attributes.ToSlice())} {
			if strings.Contains(attributes, "error.type=tool_error") != isError || (span.Status.Code == codes.Error) != isError {
				t.Errorf("IsError %v gave %v and %s", isError, span.Status, attributes)
			}
		}
	}
}

func TestACallersTextIsClipped(t *testing.T) {
	registrar, f := observed(mcproc.NewProcedure(func(_ context.Context, in map[string]string) (string, error) {
		return "", mcproc.NewError(mcproc.Code(in["id"]), in["id"])
	}, mcproc.Resource{URITemplate: "doc://{id}"}))
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	if err := registrar.Register(server, t.Context()); err != nil {
		t.Fatal(err)
	}
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":"%[1]s","method":"resources/read",
		"params":{"uri":"doc://%[1]s","_meta":{"traceparent":%[2]q,"tracestate":"a=%[1]s"}}}`,
		strings.Repeat("A", 100_000), traceparent)
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	mcproc.NewHandler(server, nil).ServeHTTP(httptest.NewRecorder(), request)

	span := f.spans.GetSpans()[0]
	kept := fmt.Sprint(span.Name, encode(span.Attributes), span.Status, span.SpanContext.TraceState())
	if len(kept) > 2000 || !strings.Contains(kept, "jsonrpc.request.id=AAA") {
		t.Errorf("the span keeps %d bytes: %.2000s", len(kept), kept)
	}
}
