// Package otelmcproc traces and times calls with OpenTelemetry, by its semantic
// conventions for MCP. Only programs that import it compile OpenTelemetry in.
package otelmcproc

import (
	"cmp"
	"context"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/semconv/v1.41.0/mcpconv"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/observe"
)

const scope = "github.com/mcproc/mcproc/otelmcproc"

// Options configure [Interceptor]. The zero value gives the defaults.
type Options struct {
	_ [0]func()

	// TracerProvider and MeterProvider default to OpenTelemetry's global ones.
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
	// Propagator reads the caller's trace context. The default reads W3C trace
	// context and baggage, which is what MCP carries in _meta.
	Propagator propagation.TextMapPropagator
}

// Interceptor gives each call a server span, named like "tools/call planet_list",
// and records MCP calls in the histogram mcp.server.operation.duration. opts may
// be nil.
//
// The span's parent is the trace context in _meta, and a span that is already in
// the context becomes a link. A REST or RPC call gets a span named by its route,
// below any span of the HTTP server, and the run of a task one named like
// "task report_build". Arguments, results and error messages are
// never recorded, and a caller's text, such as a URI, is cut at 256 characters.
func Interceptor(opts *Options) mcproc.Interceptor {
	opts = cmp.Or(opts, &Options{})
	tracers := opts.TracerProvider
	if tracers == nil {
		tracers = otel.GetTracerProvider()
	}
	meters := opts.MeterProvider
	if meters == nil {
		meters = otel.GetMeterProvider()
	}
	propagator := opts.Propagator
	if propagator == nil {
		// Not the global one, which reads nothing until a program sets it.
		propagator = propagation.NewCompositeTextMapPropagator(propagation.TraceContext{}, propagation.Baggage{})
	}

	meter := meters.Meter(scope, metric.WithSchemaURL(semconv.SchemaURL))
	duration, err := mcpconv.NewServerOperationDuration(meter, metric.WithExplicitBucketBoundaries(durationBuckets...))
	if err != nil {
		otel.Handle(err) // the instrument is then a no-op
	}
	o := &observer{
		tracer:     tracers.Tracer(scope, trace.WithSchemaURL(semconv.SchemaURL)),
		propagator: propagator,
		duration:   duration,
	}
	return o.intercept
}

// durationBuckets are the bounds, in seconds, that the conventions advise.
var durationBuckets = []float64{0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300}

// errorCodeKey holds the error's code, for which the conventions have no place.
const errorCodeKey = attribute.Key("mcproc.error.code")

// observer holds the instruments of one interceptor.
type observer struct {
	tracer     trace.Tracer
	propagator propagation.TextMapPropagator
	duration   mcpconv.ServerOperationDuration
}

func (o *observer) intercept(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
	start := time.Now()
	op := describe(ctx, call)
	ctx, span := o.startSpan(ctx, call, op)
	defer span.End()

	toolFailed, err := observe.Run(ctx, call, next)

	measured := op.shared
	if toolFailed {
		measured = append(measured, toolError)
		span.SetAttributes(toolError)
		span.SetStatus(codes.Error, toolError.Value.AsString())
	}
	if observe.IsFailure(err) {
		code := observe.Clip(string(call.Endpoint.PublicError(err).Code))
		failure := op.describeFailure(code, err)
		measured = append(measured, failure...)
		span.SetAttributes(failure...)
		span.SetAttributes(errorCodeKey.String(code))
		span.SetStatus(codes.Error, code)
	}
	if op.isMCP {
		o.duration.RecordSet(ctx, time.Since(start).Seconds(), attribute.NewSet(measured...))
	}
	return err
}

func (o *observer) startSpan(ctx context.Context, call mcproc.Call, op operation) (context.Context, trace.Span) {
	options := []trace.SpanStartOption{
		trace.WithSpanKind(trace.SpanKindServer),
		trace.WithAttributes(op.shared...),
		trace.WithAttributes(op.spanOnly...),
	}
	// Over REST and RPC, a span of the HTTP server has read the caller's headers
	// already, and is the parent. An MCP message has a trace context of its own,
	// whatever request carried it.
	ambient := trace.SpanContextFromContext(ctx)
	if op.isMCP || !ambient.IsValid() {
		ctx = o.propagator.Extract(ctx, propagation.HeaderCarrier(call.Header))
	}
	if parent := trace.SpanContextFromContext(ctx); ambient.IsValid() && !ambient.Equal(parent) {
		options = append(options, trace.WithLinks(trace.Link{SpanContext: ambient}))
	}
	return o.tracer.Start(ctx, op.name, options...)
}
