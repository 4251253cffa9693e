package dialectcheck

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/gin-gonic/gin/binding"
	"github.com/go-playground/validator/v10"

	"github.com/mcproc/mcproc"
)

type ginAddress struct {
	City string `json:"city" binding:"required"`
	Zip  string `json:"zip" binding:"omitempty,len=5,numeric"`
}

type ginBody struct {
	User    string         `json:"user" binding:"required,min=2,max=8"`
	Mail    string         `json:"mail" binding:"omitempty,email"`
	Age     int            `json:"age" binding:"gte=0,lte=130"`
	Role    string         `json:"role" binding:"omitempty,oneof=user admin"`
	Reason  string         `json:"reason" binding:"required_if=Role admin"`
	Agree   *bool          `json:"agree" binding:"required"`
	Tags    []string       `json:"tags" binding:"max=2,unique,dive,alpha"`
	Scores  map[string]int `json:"scores" binding:"dive,keys,min=2,endkeys,gt=0"`
	Home    ginAddress     `json:"home" binding:"required"`
	Work    *ginAddress    `json:"work"`
	Past    []ginAddress   `json:"past" binding:"dive"`
	Undived []ginAddress   `json:"undived"`
	Skipped ginAddress     `json:"skipped" binding:"-"`
}

func TestGinJSON(t *testing.T) {
	city := object{"city": "Oslo"}
	choices := []choice{
		{"user", of("ann", "éé"), of(absent, "", "a", "123456789", nil)},
		{"mail", of(absent, "", nil, "a@b.co"), of("a")},
		{"age", of(absent, 0, 130, nil), of(-1, 131, 1.5)},
		{"role", of(absent, "", "user", "admin"), of("root")},
		{"reason", of("why"), of(absent, "")},
		{"agree", of(true, false), of(absent, nil)},
		{"tags", of(absent, nil, []any{}, of("a", "b")), of(of("a", "a"), of("1"), of("a", "b", "c"))},
		{"scores", of(absent, object{}, object{"ab": 1}), of(object{"a": 1}, object{"ab": 0})},
		{"home", of(city, object{"city": "A", "zip": "12345"}), of(absent, object{}, object{"city": "A", "zip": "1"})},
		{"work", of(absent, nil, city), of(object{})},
		{"past", of(absent, of(city)), of(of(city, object{}))},
		{"undived", of(absent, of(object{}), of(object{"zip": "x"})), nil},
		{"skipped", of(absent, object{}, object{"zip": "x"}), nil},
	}
	gins := func(arguments object) (in ginBody, err error) {
		err = binding.JSON.BindBody(encode(t, arguments), &in)
		return in, err
	}
	compare(t, choices, gins, binder[ginBody](t, mcproc.DialectGin))

	engine := mcproc.Validation{Validator: binding.Validator.Engine().(*validator.Validate)}
	compare(t, choices, gins, binder[ginBody](t, mcproc.DialectGin, engine))
}

type ginQuery struct {
	Page     int           `form:"page,default=1" binding:"min=1"`
	Size     uint8         `form:",default=20" binding:"max=100"`
	Exact    bool          `form:"exact,default=t"`
	Sort     []string      `form:"sort,default=name;age" binding:"dive,oneof=name age"`
	Wait     time.Duration `form:"wait,default=1m"`
	CheckIn  time.Time     `form:"check_in" time_format:"2006-01-02" time_utc:"1" binding:"required"`
	CheckOut time.Time     `form:"check_out" time_format:"2006-01-02" time_utc:"1" binding:"gtfield=CheckIn"`
	Local    time.Time     `form:"local" time_format:"02/01/2006 15:04"`
	Created  time.Time     `form:"created" time_format:"unixNano"`
	Near     *float64      `form:"near" binding:"omitempty,latitude"`
}

func TestGinQuery(t *testing.T) {
	choices := []choice{
		{"page", of(absent, 3, "3"), of(0, "x")},
		{"Size", of(absent, 0, 100), of(101, 256, -1)},
		{"exact", of(absent, true, false), of("maybe")},
		{"sort", of(absent, of("age"), of("age", "name")), of(of("height"))},
		{"wait", of(absent, "2s"), of("soon")},
		{"check_in", of("2030-01-02"), of(absent, "", "2030-13-01")},
		{"check_out", of("2030-01-03"), of(absent, "2030-01-02")},
		{"local", of(absent, "", "31/12/2030 10:30"), of("12/31/2030 10:30")},
		{"created", of(absent, 1562400033000000123), of("x")},
		{"near", of(absent, 0, 59.9), of(91)},
	}
	gins := func(arguments object) (in ginQuery, err error) {
		err = binding.Query.Bind(&http.Request{URL: &url.URL{RawQuery: asQuery(t, arguments).Encode()}}, &in)
		return in, err
	}
	compare(t, choices, gins, binder[ginQuery](t, mcproc.DialectGin))
}
