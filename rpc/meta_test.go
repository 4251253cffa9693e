package rpc_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/big"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/rpc"
)

type scripted struct {
	ID     int64            `json:"id,omitempty"`
	Quoted int64            `json:"quoted,omitempty,string"`
	Huge   *big.Int         `json:"huge,omitempty"`
	Due    *time.Time       `json:"due,omitempty"`
	Tags   []string         `json:"tags,omitempty"`
	Counts map[string]int64 `json:"counts,omitempty"`
	Open   map[string]any   `json:"open,omitempty"`
	ByID   map[int]scripted `json:"byID,omitempty"`
}

func newHandler(t testing.TB, root mcproc.Node, opts rpc.Options) http.Handler {
	t.Helper()
	opts.Logger = slog.New(slog.DiscardHandler)
	handler, err := rpc.NewHandler(context.Background(), mcproc.Router{"p": root}, &opts)
	if err != nil {
		t.Fatal(err)
	}
	return handler
}

func strictEcho(t testing.TB) http.Handler {
	echo := func(_ context.Context, in scripted) (scripted, error) { return in, nil }
	return newHandler(t, mcproc.NewProcedure(echo, mcproc.Validation{Strict: new(true)}), rpc.Options{})
}

func postTo(handler http.Handler, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "/p", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	return recorder
}

func TestMetaIsRead(t *testing.T) {
	handler := strictEcho(t)
	asV2 := strings.NewReplacer(
		"[0,", `["bigint",`, "[1,", `["date",`, "[2,", `["nan",`, "[3,", `["undefined",`, "[7,", `["map",`)
	for _, test := range []struct{ input, meta, want string }{
		{`{"id":"9007199254740993"}`, `[[0,"id"]]`, `{"json":{"id":9007199254740993}}`},
		{`{"huge":"-123456789012345678901"}`, `[[0,"huge"]]`, `{"json":{"huge":-123456789012345678901}}`},
		{`{"quoted":"1","tags":["2"]}`, `[[0,"quoted"],[0,"tags",0]]`, `{"json":{"quoted":"1","tags":["2"]}}`},
		{`{"open":{"a":"1","b":[["k",1]]}}`, `[[0,"open","a"],[7,"open","b"]]`, `{"json":{"open":{"a":"1","b":[["k",1]]}}}`},
		{`{"id":"1,\"quoted\":\"2"}`, `[[0,"id"]]`, `id: must be an integer`},
		{`{"id":"1"}`, `[[0,"absent"],[99,"id"]]`, `id: must be an integer`},
		{`{"id":1}`, `{"not":"a list"}`, `{"json":{"id":1}}`},
		{`{"due":"2026-01-02T03:04:05.000Z"}`, `[[1,"due"]]`, `{"json":{"due":"2026-01-02T03:04:05Z"}}`},
		{`{"due":null}`, `[[1,"due"]]`, `{"path":["due"],"message":"due: is an invalid Date"}`},
		{`{"counts":[["a",null]]}`, `[[2,"counts",0,1],[7,"counts"]]`, `counts.a: is NaN`},
		{`{"tags":["a"]}`, `[[6,"tags"]]`, `{"json":{"tags":["a"]}}`},
		{`{"counts":[["a","1"],["b",2]]}`, `[[0,"counts",0,1],[7,"counts"]]`, `{"json":{"counts":{"a":1,"b":2}}}`},
		{`[["byID",[[5,{"id":"6"}]]]]`, `[[0,0,1,0,1,"id"],[7,0,1],[7]]`, `{"json":{"byID":{"5":{"id":6}}}}`},
		{`{"counts":[[{},1],[],["a"],["a",1,[2]],3]}`, `[[7,"counts"]]`, `counts: must be a Map whose keys`},
		{
			`{"open":{"a":null,"b":null,"c":[null]}}`, `[[3,"open","a"],[3,"open","c",0]]`,
			`{"json":{"open":{"b":null,"c":[null]}}}`,
		},
		{`{"counts":[["a",null],["b",1]]}`, `[[3,"counts",0,1],[7,"counts"]]`, `{"json":{"counts":{"b":1}}}`},
		{`null`, `[[3]]`, `{"json":{}}`},
	} {
		for _, meta := range []string{test.meta, asV2.Replace(test.meta)} {
			reply := postTo(handler, fmt.Sprintf(`{"json":%s,"meta":%s}`, test.input, meta))
			wantStatus := http.StatusBadRequest
			if strings.HasPrefix(test.want, `{"json"`) {
				wantStatus = http.StatusOK
			}
			if reply.Code != wantStatus || !strings.Contains(reply.Body.String(), test.want) {
				t.Errorf("%s with %s gave %d %s", test.input, meta, reply.Code, reply.Body)
			}
		}
	}
}

func TestMetaCostsInProportion(t *testing.T) {
	handler := strictEcho(t)
	allocated := func(body string) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		postTo(handler, body)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	for name, body := range map[string]func(n int) string{
		"a long key above a long list": func(n int) string {
			const form = `{"json":{"open":{"%s":[%s0]}},"meta":[[0,"id"]]}`
			return fmt.Sprintf(form, strings.Repeat("k", n), strings.Repeat("0,", n))
		},
		"many entries for one large Map": func(n int) string {
			const form = `{"json":{"counts":[%s["a",1]]},"meta":[%s[0]]}`
			return fmt.Sprintf(form, strings.Repeat(`["a",1],`, n), strings.Repeat(`[7,"counts"],`, n))
		},
		"Maps inside Maps": func(n int) string {
			const form = `{"json":%s0%s,"meta":[[7%s]]}`
			return fmt.Sprintf(form, strings.Repeat("[", n), strings.Repeat("]", n), strings.Repeat(",0", n-1))
		},
	} {
		allocated(body(1)) // what is done once
		small, large := allocated(body(500)), allocated(body(5000))
		if large > 30*small {
			t.Errorf("%s: ten times the input took %d bytes for %d", name, large, small)
		}
	}
}

// FuzzBody sends any input with any meta, and then a Map that holds a BigInt.
func FuzzBody(f *testing.F) {
	f.Add(`[["byID",[[5,{"id":"6"}]]]]`, `[[0,0,1,0,1,"id"],[7,0,1],[7]]`, int64(1<<53+1))
	f.Add(`{"due":null,"open":{"a":null},"huge":"1"}`, `[["date","due"],["undefined","open","a"],["bigint","huge"]]`, int64(-1))
	handler := strictEcho(f)
	f.Fuzz(func(t *testing.T, input, meta string, number int64) {
		for _, body := range []string{input, `{"json":` + input + `,"meta":` + meta + `}`} {
			reply := postTo(handler, body)
			if reply.Code >= http.StatusInternalServerError || !json.Valid(reply.Body.Bytes()) {
				t.Fatalf("%s gave %d %s", body, reply.Code, reply.Body)
			}
		}
		if !utf8.ValidString(input) {
			return
		}
		key, _ := json.Marshal(input)
		const form = `{"json":{"counts":[[%s,"%d"]]},"meta":[[0,"counts",0,1],[7,"counts"]]}`
		reply := postTo(handler, fmt.Sprintf(form, key, number))
		var got struct{ JSON scripted }
		err := json.Unmarshal(reply.Body.Bytes(), &got)
		if err != nil || reply.Code != http.StatusOK || got.JSON.Counts[input] != number {
			t.Errorf("%s and %d gave %d %s", key, number, reply.Code, reply.Body)
		}
	})
}

func TestAFileNameIsEscapedAsBrowsersDo(t *testing.T) {
	handler := newHandler(t, mcproc.NewProcedure(func(context.Context, struct{}) (mcproc.File, error) {
		return mcproc.File{Name: "é\"\r\n\x00.txt"}, nil
	}), rpc.Options{})
	if got := postTo(handler, "").Body.String(); !strings.Contains(got, `filename="é%22%0D%0A%00.txt"`) {
		t.Errorf("got %s", got)
	}
}

func TestA401HasAChallenge(t *testing.T) {
	handler := newHandler(t, mcproc.NewProcedure(func(context.Context, struct{}) (int, error) {
		return 0, mcproc.NewError(mcproc.CodeUnauthorized, "")
	}), rpc.Options{})
	if got := postTo(handler, "").Header().Get("WWW-Authenticate"); got != "Bearer" {
		t.Errorf("got %q", got)
	}
}
