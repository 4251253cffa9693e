package otelmcproc

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/internal/errorcode"
	"github.com/mcproc/mcproc/internal/observe"
)

// operation is a call in the conventions' terms.
type operation struct {
	name     string
	isMCP    bool
	isTool   bool
	shared   []attribute.KeyValue // few enough values for a metric
	spanOnly []attribute.KeyValue
}

func describe(ctx context.Context, call mcproc.Call) operation {
	name := observe.Clip(call.Name)
	op := operation{isMCP: true}
	switch call.Kind {
	case mcproc.KindTool:
		op.name = "tools/call " + name
		op.isTool = true
		op.shared = []attribute.KeyValue{
			semconv.McpMethodNameToolsCall,
			semconv.GenAIOperationNameExecuteTool,
			semconv.GenAIToolName(name),
		}
	case mcproc.KindTask:
		// It is no request, so it stays out of the histogram of those.
		return operation{name: "task " + name, spanOnly: []attribute.KeyValue{
			semconv.GenAIOperationNameExecuteTool,
			semconv.GenAIToolName(name),
		}}
	case mcproc.KindPrompt:
		op.name = "prompts/get " + name
		op.shared = []attribute.KeyValue{semconv.McpMethodNamePromptsGet, semconv.GenAIPromptName(name)}
	case mcproc.KindResource:
		op.name = "resources/read" // with no URI, since those have too many values
		op.shared = []attribute.KeyValue{semconv.McpMethodNameResourcesRead}
		op.spanOnly = []attribute.KeyValue{semconv.McpResourceURI(name)}
	case mcproc.KindComplete:
		op.name = "completion/complete"
		op.shared = []attribute.KeyValue{semconv.McpMethodNameCompletionComplete}
	default:
		return operation{name: name}
	}

	request, ok := mcproc.RequestFromContext(ctx)
	if !ok {
		return op
	}
	if version, known := protocolVersion(request); known {
		op.shared = append(op.shared, semconv.McpProtocolVersion(version))
	}
	if id := request.GetID(); id.IsValid() {
		op.spanOnly = append(op.spanOnly, semconv.JSONRPCRequestID(observe.Clip(fmt.Sprint(id.Raw()))))
	}
	if id := request.GetSession().ID(); id != "" {
		op.spanOnly = append(op.spanOnly, semconv.McpSessionID(observe.Clip(id)))
	}
	return op
}

// protocolVersion knows only the SDK's own versions. An older client may claim
// any text as one, and each would be a new series in the metric.
func protocolVersion(request mcp.Request) (version string, known bool) {
	// The SDK's requests have this method, but its Request interface does not.
	versioned, ok := request.(interface{ ProtocolVersion() string })
	if !ok {
		return "", false
	}
	version = versioned.ProtocolVersion()
	return version, slices.Contains(mcp.SupportedProtocolVersions(), version)
}

// toolError marks a call whose result has isError set.
var toolError = semconv.ErrorTypeKey.String("tool_error")

// describeFailure gives what the client will see: a failed tool, a JSON-RPC
// error, or over REST and RPC the code itself.
func (op operation) describeFailure(code string, err error) []attribute.KeyValue {
	if !op.isMCP {
		return []attribute.KeyValue{semconv.ErrorTypeKey.String(code)}
	}
	if protocol := errorcode.Bare(err); protocol != nil {
		return protocolFailure(protocol.Code)
	}
	if op.isTool {
		return []attribute.KeyValue{toolError}
	}
	return protocolFailure(errorcode.JSONRPC(code))
}

func protocolFailure(code int64) []attribute.KeyValue {
	text := strconv.FormatInt(code, 10)
	return []attribute.KeyValue{semconv.ErrorTypeKey.String(text), semconv.RPCResponseStatusCode(text)}
}
