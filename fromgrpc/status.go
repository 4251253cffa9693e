package fromgrpc

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc/internal/input"
)

// httpStatuses are those that google/rpc/code.proto gives. A code that is not here,
// such as Unknown, Internal or DataLoss, is masked.
var httpStatuses = map[codes.Code]int{
	codes.Canceled:           499,
	codes.InvalidArgument:    http.StatusBadRequest,
	codes.DeadlineExceeded:   http.StatusGatewayTimeout,
	codes.NotFound:           http.StatusNotFound,
	codes.AlreadyExists:      http.StatusConflict,
	codes.PermissionDenied:   http.StatusForbidden,
	codes.ResourceExhausted:  http.StatusTooManyRequests,
	codes.FailedPrecondition: http.StatusBadRequest,
	codes.Aborted:            http.StatusConflict,
	codes.OutOfRange:         http.StatusBadRequest,
	codes.Unimplemented:      http.StatusNotImplemented,
	codes.Unavailable:        http.StatusServiceUnavailable,
	codes.Unauthenticated:    http.StatusUnauthorized,
}

// hasPublicText is also false for Unavailable, whose text tends to name hosts and ports.
func hasPublicText(code codes.Code) bool {
	_, isPublic := httpStatuses[code]
	return isPublic && code != codes.Unavailable
}

// statusError is how grpc marks an error. status.FromError would put the text of any
// wrapping error into the message.
type statusError interface {
	error
	GRPCStatus() *status.Status
}

// errorData is the data of an error with details.
type errorData struct {
	Issues  []mcproc.Issue    `json:"issues,omitempty"`
	Details []json.RawMessage `json:"details,omitempty"`
}

// maxIssues is as many as the input check gives.
const maxIssues = 20

// publicError turns a status into an mcproc error. Any other error stays as it is.
func (m *method) publicError(err error) error {
	failure, hasStatus := errors.AsType[statusError](err)
	if _, isOurs := errors.AsType[*mcproc.Error](err); isOurs || !hasStatus {
		return err
	}
	s := failure.GRPCStatus()
	cause := fmt.Errorf("fromgrpc: %s: %w", m.path, err)
	httpStatus, isPublic := httpStatuses[s.Code()]
	if !isPublic {
		return cause
	}
	public := &mcproc.Error{Code: mcproc.CodeForStatus(httpStatus), Message: s.Message(), Err: cause}
	if !hasPublicText(s.Code()) {
		public.Message = ""
	}
	var data errorData
	for _, detail := range s.Proto().GetDetails() {
		m.addDetail(&data, detail, s.Code())
	}
	if data.Issues != nil || data.Details != nil {
		data.Issues = data.Issues[:min(len(data.Issues), maxIssues)]
		public.Data = data
	}
	return public
}

// addDetail leaves out a detail whose type is not known, as its secrets are not either.
func (m *method) addDetail(data *errorData, packed *anypb.Any, code codes.Code) {
	if packed.MessageIs(&errdetails.DebugInfo{}) {
		return
	}
	if !hasPublicText(code) && !packed.MessageIs(&errdetails.RetryInfo{}) {
		return
	}
	detail, err := anypb.UnmarshalNew(packed, proto.UnmarshalOptions{Resolver: m.types})
	if err != nil {
		return
	}
	if cause, ok := detail.(*statuspb.Status); ok && !hasPublicText(codes.Code(cause.GetCode())) {
		return
	}
	if issues := input.Issues(m.types, m.in.Descriptor(), detail); issues != nil {
		data.Issues = append(data.Issues, issues...)
		return
	}
	if encoded, err := m.types.Encode(packed); err == nil {
		data.Details = append(data.Details, encoded)
	}
}
