package otelmcproc_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/mcproctest"
	"github.com/mcproc/mcproc/openapi"
	"github.com/mcproc/mcproc/otelmcproc"
)

const (
	traceID, parentID = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	traceparent       = "00-" + traceID + "-" + parentID + "-01"
)

type fixture struct {
	router  mcproc.Node
	tracers *sdktrace.TracerProvider
	spans   *tracetest.InMemoryExporter
	metrics *metric.ManualReader
}

func newFixture() fixture {
	f := fixture{spans: tracetest.NewInMemoryExporter(), metrics: metric.NewManualReader()}
	f.tracers = sdktrace.NewTracerProvider(sdktrace.WithSyncer(f.spans))
	currentSpan := func(ctx context.Context, _ struct{}) (string, error) {
		return trace.SpanContextFromContext(ctx).SpanID().String(), nil
	}
	fail := func(context.Context, struct{}) (string, error) { return "", errors.New("password") }
	f.router = mcproc.Group(mcproc.Router{
		"planet": mcproc.Router{"list": mcproc.NewProcedure(currentSpan)},
		"slow":   mcproc.NewProcedure(currentSpan, mcproc.Task{}),
		"asks":   mcproc.NewProcedure(currentSpan, mcproc.Confirm{Message: "Sure?"}),
		"fails":  mcproc.NewProcedure(fail, mcproc.Tool{}, mcproc.Prompt{}, mcproc.Resource{URI: "a://b"}),
	}, mcproc.LogTo(slog.New(slog.DiscardHandler)), mcproc.Use(otelmcproc.Interceptor(&otelmcproc.Options{
		TracerProvider: f.tracers, MeterProvider: metric.NewMeterProvider(metric.WithReader(f.metrics)),
	})))
	return f
}

func encode(attributes []attribute.KeyValue) string {
	set := attribute.NewSet(attributes...)
	return set.Encoded(attribute.DefaultEncoder())
}

func TestASpanContinuesTheTraceInMeta(t *testing.T) {
	f := newFixture()
	ambient, _ := f.tracers.Tracer("http").Start(t.Context(), "POST /mcp")
	session := mcproctest.Connect(t, mcproc.NewRegistrar(f.router, nil), &mcproctest.Options{Context: ambient})
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "planet_list", Meta: mcp.Meta{"traceparent": traceparent}})
	if err != nil {
		t.Fatal(err)
	}
	span := f.spans.GetSpans()[0]
	if span.Name != "tools/call planet_list" || span.SpanKind != trace.SpanKindServer || span.Parent.SpanID().String() != parentID ||
		span.SpanContext.TraceID().String() != traceID || result.StructuredContent != span.SpanContext.SpanID().String() ||
		len(span.Links) != 1 || !span.Links[0].SpanContext.Equal(trace.SpanContextFromContext(ambient)) {
		t.Errorf("got %+v", span)
	}

	var collected metricdata.ResourceMetrics
	if err := f.metrics.Collect(t.Context(), &collected); err != nil {
		t.Fatal(err)
	}
	duration := collected.ScopeMetrics[0].Metrics[0]
	point := duration.Data.(metricdata.Histogram[float64]).DataPoints[0]
	const want = "gen_ai.operation.name=execute_tool,gen_ai.tool.name=planet_list,mcp.method.name=tools/call,mcp.protocol.version=2026-07-28"
	if got := encode(point.Attributes.ToSlice()); duration.Name != "mcp.server.operation.duration" || duration.Unit != "s" || point.Count != 1 || got != want {
		t.Errorf("got %s in %s, count %d, with %s", duration.Name, duration.Unit, point.Count, got)
	}
}

func TestFailuresAreMarkedWithoutTheirText(t *testing.T) {
	f := newFixture()
	session := mcproctest.Connect(t, mcproc.NewRegistrar(f.router, nil), &mcproctest.Options{Answers: map[string]any{"Sure?": true}})
	_, _ = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "fails"})
	_, _ = session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "fails", Arguments: map[string]string{"a": "password"}})
	_, _ = session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "a://b"})
	_, _ = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "asks"})
	for i, want := range []struct {
		name, attribute string
		status          codes.Code
	}{
		{"tools/call fails", "error.type=tool_error", codes.Error},
		{"prompts/get fails", "rpc.response.status_code=-32602", codes.Error},
		{"resources/read", "mcp.resource.uri=a://b", codes.Error},
		{"tools/call asks", "jsonrpc.request.id=", codes.Unset},
		{"tools/call asks", "jsonrpc.request.id=", codes.Unset},
	} {
		span := f.spans.GetSpans()[i]
		got := encode(span.Attributes) + span.Status.Description
		if span.Name != want.name || span.Status.Code != want.status || !strings.Contains(got, want.attribute) || strings.Contains(got, "password") {
			t.Errorf("span %d: got %s, %v, %s", i, span.Name, span.Status, got)
		}
	}
}

func TestARESTCallIsNamedByItsRoute(t *testing.T) {
	f := newFixture()
	handler, err := openapi.NewHandler(t.Context(), f.router, nil)
	if err != nil {
		t.Fatal(err)
	}
	request := httptest.NewRequestWithContext(t.Context(), "POST", "/planet/list", nil)
	request.Header.Set("Traceparent", traceparent)
	handler.ServeHTTP(httptest.NewRecorder(), request)
	if span := f.spans.GetSpans()[0]; span.Name != "POST /planet/list" || span.Parent.SpanID().String() != parentID || len(span.Attributes) > 0 {
		t.Errorf("got %+v", span)
	}
}

func TestTheRootPackageDoesNotCompileOpenTelemetryIn(t *testing.T) {
	deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "..").Output()
	if err != nil || !strings.Contains(string(deps), "go-sdk/mcp") || strings.Contains(string(deps), "opentelemetry") {
		t.Errorf("%v: %s", err, deps)
	}
}

func TestATaskHasASpanForItsAdmissionAndOneForItsRun(t *testing.T) {
	f := newFixture()
	session := mcproctest.Connect(t, mcproc.NewRegistrar(f.router, nil), nil)
	if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "slow", Meta: mcp.Meta{"traceparent": traceparent}}); err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, span := range f.spans.GetSpans() {
		names = append(names, span.Name)
		if span.Status.Code == codes.Error || span.SpanContext.TraceID().String() != traceID {
			t.Errorf("got %+v", span)
		}
	}
	if got := strings.Join(names, ", "); got != "tools/call slow, task slow" {
		t.Errorf("got the spans %s", got)
	}
}
