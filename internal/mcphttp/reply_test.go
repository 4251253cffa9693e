package mcphttp

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const (
	response     = `{"jsonrpc":"2.0","id":1,"result":{}}`
	notification = `{"jsonrpc":"2.0","method":"notifications/progress","params":{"message":"data: x"}}`
)

func event(message string) string { return "event: message\ndata: " + message + "\n\n" }

func wantEqual[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func accepting(accept string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/", nil)
	r.Header.Set("Accept", accept)
	return r
}

func TestTheMostSpecificRangeDecidesWhatIsAccepted(t *testing.T) {
	for accept, want := range map[string]formats{
		"":                                bothFormats,
		usualAccept:                       bothFormats,
		"text/html, */*;q=0.1":            bothFormats,
		"APPLICATION/json; charset=utf-8": formats(asJSON),
		"application/json;q":              formats(asJSON),
		"*/*;q=0, application/*":          formats(asJSON),
		"application/json;q=0, */*":       formats(asEvents),
		"text/html":                       0,
	} {
		if got := acceptedBy(accepting(accept)); got != want {
			t.Errorf("%q: got %b, want %b", accept, got, want)
		}
	}
}

func TestAReplyIsConvertedUnlessItIsAnError(t *testing.T) {
	stream := []string{":\n\n", event(notification), event(response)}
	for _, test := range []struct {
		accept, written format
		status          int
		messages        []string
		want            string
	}{
		{asEvents, asEvents, 0, stream, "200 text/event-stream " + strings.Join(stream, "")},
		{asJSON, asEvents, 0, stream, "200 application/json " + response},
		{asEvents, asJSON, 0, []string{response}, "200 text/event-stream " + event(response)},
		{asEvents, asJSON, 400, []string{response}, "400 application/json " + response},
	} {
		w := httptest.NewRecorder()
		Serve(w, accepting(test.accept.contentType()), func(reply *Reply, r *http.Request) {
			wantEqual(t, r.Header.Get("Accept"), usualAccept)
			wantEqual(t, reply.Request.Header.Get("Accept"), test.accept.contentType())
			reply.Header().Set("Content-Type", test.written.contentType())
			if test.status != 0 {
				reply.WriteHeader(test.status)
			}
			for _, message := range test.messages {
				_, _ = io.WriteString(reply, message)
			}
		})
		wantEqual(t, fmt.Sprint(w.Code, " ", w.Header().Get("Content-Type"), " ", w.Body), test.want)
	}
}

func TestARefusalCountsOnlyBeforeTheFirstMessage(t *testing.T) {
	for before, want := range map[string]string{
		"":                  "403 Bearer " + response,
		event(notification): "200  " + event(notification) + event(response),
	} {
		w := httptest.NewRecorder()
		Serve(w, accepting(usualAccept), func(reply *Reply, r *http.Request) {
			reply.Header().Set("Content-Type", asEvents.contentType())
			_, _ = io.WriteString(reply, before)
			inTime := From(r.Context()).Refuse(http.StatusForbidden, http.Header{"Www-Authenticate": {"Bearer"}})
			wantEqual(t, inTime, before == "")
			_, _ = io.WriteString(reply, event(response))
		})
		wantEqual(t, fmt.Sprint(w.Code, " ", w.Header().Get("WWW-Authenticate"), " ", w.Body), want)
	}
}

func TestVetRefusesBatchesAndLargeHandshakes(t *testing.T) {
	large := func(method string) string {
		return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":{"a":"` + strings.Repeat("x", maxHandshakeBytes) + `"}}`
	}
	for body, want := range map[string]int{
		" \n[]":                  400,
		large("initialize"):      413,
		large(`\u0069nitialize`): 413,
		large("tools/call"):      0,
		large("initialize/more"): 0,
		response:                 0,
	} {
		status := 0
		if refusal := Vet([]byte(body)); refusal != nil {
			status = refusal.Status
		}
		if status != want {
			t.Errorf("%.60s: got %d, want %d", body, status, want)
		}
	}
}

func TestAServerHasOneShutdownOfItsOwn(t *testing.T) {
	shutdownFor := func(server *http.Server) context.Context {
		ctx := context.WithValue(t.Context(), http.ServerContextKey, server)
		return shutdownOf(accepting("").WithContext(ctx))
	}
	stopping := new(http.Server)
	first := shutdownFor(stopping)
	other := shutdownFor(new(http.Server))
	wantEqual(t, shutdownFor(stopping), first)
	wantEqual(t, stopping.Shutdown(t.Context()), nil)
	<-first.Done()
	wantEqual(t, other.Err(), nil)
}
