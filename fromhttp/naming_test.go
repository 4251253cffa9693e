package fromhttp_test

import (
	"testing"
	"time"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
)

type booking struct {
	Day    time.Time          `json:"day" form:"on" time_format:"2006-01-02" time_utc:"1"`
	Since  time.Time          `form:"since" time_format:"unix"`
	Until  time.Time          `form:"until" time_format:"02.01.2006" time_location:"Asia/Tokyo"`
	Wait   time.Duration      `form:"max_wait"`
	Guests map[string]booking `form:"guest_list"`
}

func TestARouteUsesTheNamesAndFormsThatItsServiceReads(t *testing.T) {
	asText := mcproc.Convert(func(d time.Duration) (string, error) { return d.String(), nil }, time.ParseDuration)
	for _, test := range []struct{ method, path, arguments, want string }{
		{"GET", "/b", `{"day":"2026-03-04","max_wait":"1µs"}`, `GET /b?on=2026-03-04&max_wait=1000`},
		{"GET", "/b", `{"since":1772582400,"until":"04.03.2026"}`, `GET /b?since=1772582400&until=04.03.2026`},
		{"PUT", "/b", `{"until":"04.03.2026"}`, `PUT /b {"Until":"2026-03-04T00:00:00+09:00"}`},
		{"PUT", "/b/{day}", `{"day":"2026-03-04"}`, `PUT /b/2026-03-04 {}`},
		{"PUT", "/b", `{"day":"2026-03-04","max_wait":"1µs"}`, `PUT /b {"Wait":1000,"day":"2026-03-04T00:00:00Z"}`},
		{"PUT", "/b", `{"guest_list":{"max_wait":{"max_wait":"1µs"}}}`, `PUT /b {"Guests":{"max_wait":{"Wait":1000}}}`},
	} {
		route := fromhttp.Route[booking, string](mirror, test.method, test.path, nil, mcproc.DialectGin, asText)
		wantEqual(t, outcome(call(t, connect(t, mcproc.Router{"p": route}), "p", test.arguments)), test.want)
	}
}

func TestAHiddenFieldCannotFillAPath(t *testing.T) {
	type update struct {
		ID int `uri:"id" json:"-"`
	}
	route := fromhttp.Route[update, string](mirror, "PUT", "/u/{id}", nil, mcproc.DialectGin)
	err := mcproc.NewRegistrar(mcproc.Router{"p": route}, nil).Load(t.Context())
	wantContains(t, err, "has no field for {id}", `json:"-"`)
}
