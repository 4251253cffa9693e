// Package otelmcproc traces and times calls with OpenTelemetry, by its semantic
// conventions for MCP. Only programs that import it compile OpenTelemetry in.
package otelmcproc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/semconv/v1.41.0/mcpconv"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcproc/mcproc"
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
// below any span of the HTTP server. Arguments, results and error messages are
// never recorded.
func Interceptor(opts *Options) mcproc.Interceptor {
	opts = cmp.Or(opts, &Options{})
	tracers, meters, propagator := opts.TracerProvider, opts.MeterProvider, opts.Propagator
	if tracers == nil {
		tracers = otel.GetTracerProvider()
	}
	if meters == nil {
		meters = otel.GetMeterProvider()
	}
	if propagator == nil {
		propagator = propagation.NewCompositeTextMapPropagator(propagation.TraceContext{}, propagation.Baggage{})
	}
	tracer := tracers.Tracer(scope, trace.WithSchemaURL(semconv.SchemaURL))
	duration, err := mcpconv.NewServerOperationDuration(meters.Meter(scope, metric.WithSchemaURL(semconv.SchemaURL)),
		metric.WithExplicitBucketBoundaries(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300))
	if err != nil {
		otel.Handle(err) // the instrument is then a no-op
	}

	return func(ctx context.Context, call mcproc.Call, next mcproc.Next) error {
		start, op := time.Now(), describe(ctx, call)
		options := []trace.SpanStartOption{
			trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(op.shared...), trace.WithAttributes(op.spanOnly...),
		}
		if ambient := trace.SpanContextFromContext(ctx); op.isMCP || !ambient.IsValid() {
			ctx = propagator.Extract(ctx, propagation.HeaderCarrier(call.Header))
			if ambient.IsValid() && !ambient.Equal(trace.SpanContextFromContext(ctx)) {
				options = append(options, trace.WithLinks(trace.Link{SpanContext: ambient}))
			}
		}
		ctx, span := tracer.Start(ctx, op.name, options...)
		defer span.End()

		err := next(ctx, call)
		if err != nil && !errors.Is(err, mcproc.ErrInputRequired) {
			code := call.Endpoint.PublicError(err).Code
			failure := op.describeFailure(call.Kind, code, err)
			op.shared = append(op.shared, failure...)
			span.SetAttributes(append(failure, errorCodeKey.String(string(code)))...)
			span.SetStatus(codes.Error, string(code))
		}
		if op.isMCP {
			duration.RecordSet(ctx, time.Since(start).Seconds(), attribute.NewSet(op.shared...))
		}
		return err
	}
}

// errorCodeKey holds the error's code, for which the conventions have no place.
const errorCodeKey = attribute.Key("mcproc.error.code")

// operation is a call in the conventions' terms.
type operation struct {
	name     string
	isMCP    bool
	shared   []attribute.KeyValue // few enough values for a metric
	spanOnly []attribute.KeyValue
}

func describe(ctx context.Context, call mcproc.Call) operation {
	op := operation{isMCP: true}
	switch call.Kind {
	case mcproc.KindTool:
		op.name = "tools/call " + call.Name
		op.shared = append(op.shared, semconv.McpMethodNameToolsCall, semconv.GenAIOperationNameExecuteTool, semconv.GenAIToolName(call.Name))
	case mcproc.KindPrompt:
		op.name = "prompts/get " + call.Name
		op.shared = append(op.shared, semconv.McpMethodNamePromptsGet, semconv.GenAIPromptName(call.Name))
	case mcproc.KindResource:
		op.name = "resources/read"
		op.shared, op.spanOnly = append(op.shared, semconv.McpMethodNameResourcesRead), append(op.spanOnly, semconv.McpResourceURI(call.Name))
	case mcproc.KindComplete:
		op.name, op.shared = "completion/complete", append(op.shared, semconv.McpMethodNameCompletionComplete)
	default:
		return operation{name: call.Name}
	}
	request, ok := mcproc.RequestFromContext(ctx)
	if !ok {
		return op
	}
	// An older client may claim any version, and each would be a new series.
	if versioned, ok := request.(interface{ ProtocolVersion() string }); ok && slices.Contains(mcp.SupportedProtocolVersions(), versioned.ProtocolVersion()) {
		op.shared = append(op.shared, semconv.McpProtocolVersion(versioned.ProtocolVersion()))
	}
	if id := request.GetID(); id.IsValid() {
		op.spanOnly = append(op.spanOnly, semconv.JSONRPCRequestID(fmt.Sprint(id.Raw())))
	}
	if id := request.GetSession().ID(); id != "" {
		op.spanOnly = append(op.spanOnly, semconv.McpSessionID(id))
	}
	return op
}

// describeFailure gives what the client will see: a failed tool, or a JSON-RPC error.
func (op operation) describeFailure(kind mcproc.Kind, code mcproc.Code, err error) []attribute.KeyValue {
	var status int64 = jsonrpc.CodeInternalError
	switch protocol, _ := err.(*jsonrpc.Error); { //nolint:errorlint // only an unwrapped one reaches the client
	case !op.isMCP:
		return []attribute.KeyValue{semconv.ErrorTypeKey.String(string(code))}
	case protocol != nil:
		status = protocol.Code
	case kind == mcproc.KindTool:
		return []attribute.KeyValue{semconv.ErrorTypeKey.String("tool_error")}
	case code == mcproc.CodeBadRequest || code == mcproc.CodeNotFound:
		status = jsonrpc.CodeInvalidParams
	}
	text := strconv.FormatInt(status, 10)
	return []attribute.KeyValue{semconv.ErrorTypeKey.String(text), semconv.RPCResponseStatusCode(text)}
}
