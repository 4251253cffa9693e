package routercheck

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	"github.com/gorilla/mux"
	"github.com/gorilla/schema"
	"github.com/labstack/echo/v4"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
)

// Each service here binds a request in its framework's own way, and replies with what it bound.

// checkRoutes calls GET and PUT of /orgs/{org}/users. Search and Update are the service's
// own types, which also come back, under their Go names where they have no json tag.
func checkRoutes[Search, Update any](t *testing.T, h http.Handler, mount func(http.Handler), opts ...mcproc.Option) {
	mount(endpointFor(t, mcproc.Group(mcproc.Router{
		"search": fromhttp.Route[Search, object](h, "GET", "/orgs/{org}/users", nil),
		"update": fromhttp.Route[Update, object](h, "PUT", "/orgs/{org}/users", nil),
	}, opts...)))
	session := connect(t, listen(t, h), nil)

	const org = "a b%2F+é?"
	const since = "2026-01-02T03:04:05+02:00"
	search := object{"org": org, "q": awkward, "tag": []string{"a,b", "c"}, "active": false, "limit": 1e6, "since": since}
	equal(t, "a search", call[object](t, session, "search", search),
		object{"Org": org, "Text": awkward, "Tags": []any{"a,b", "c"}, "Active": false, "Limit": 1e6, "Since": since})
	equal(t, "an update", call[object](t, session, "update", object{"org": org, "name": awkward}),
		object{"Org": org, "Name": awkward, "Age": nil})
	equal(t, "a slash", failure(t, session, "update", object{"org": "a/b", "name": "x"}).Code, mcproc.CodeBadRequest)
}

// boundSearch and boundUpdate are those types with no tags.
type boundSearch struct {
	Org, Text string
	Tags      []string
	Active    *bool
	Limit     int
	Since     time.Time
}

type boundUpdate struct {
	Org, Name string
	Age       *int
}

func TestRouteWithGinsBinding(t *testing.T) {
	type search struct {
		Org    string    `uri:"org"`
		Text   string    `form:"q"`
		Tags   []string  `form:"tag"`
		Active *bool     `form:"active"`
		Limit  int       `form:"limit,default=20"`
		Since  time.Time `form:"since"`
	}
	type update struct {
		Org  string `uri:"org"`
		Name string `json:"name"`
		Age  *int   `json:"age"`
	}
	engine := gin.New()
	engine.GET("/orgs/:org/users", func(c *gin.Context) {
		var in search
		if c.BindUri(&in) == nil && c.BindQuery(&in) == nil {
			c.JSON(http.StatusOK, boundSearch(in))
		}
	})
	engine.PUT("/orgs/:org/users", func(c *gin.Context) {
		var in update
		if c.BindUri(&in) == nil && c.Bind(&in) == nil {
			c.JSON(http.StatusOK, boundUpdate(in))
		}
	})
	mount := func(endpoint http.Handler) { engine.POST("/mcp", gin.WrapH(endpoint)) }
	checkRoutes[search, update](t, engine, mount, mcproc.DialectGin)
}

func TestRouteWithEchosBinding(t *testing.T) {
	type search struct {
		Org    string    `param:"org"`
		Text   string    `query:"q"`
		Tags   []string  `query:"tag"`
		Active *bool     `query:"active"`
		Limit  int       `query:"limit"`
		Since  time.Time `query:"since"`
	}
	type update struct {
		Org  string `param:"org"`
		Name string `json:"name"`
		Age  *int   `json:"age"`
	}
	e := echo.New()
	e.GET("/orgs/:org/users", func(c echo.Context) error {
		var in search
		if err := c.Bind(&in); err != nil {
			return err
		}
		return c.JSON(http.StatusOK, boundSearch(in))
	})
	e.PUT("/orgs/:org/users", func(c echo.Context) error {
		var in update
		if err := c.Bind(&in); err != nil {
			return err
		}
		return c.JSON(http.StatusOK, boundUpdate(in))
	})
	mount := func(endpoint http.Handler) { e.POST("/mcp", echo.WrapHandler(endpoint)) }
	checkRoutes[search, update](t, e, mount, mcproc.DialectQuery)
}

// The other three routers bind nothing, and their services use gorilla/schema and encoding/json.
func TestRouteWithGorillaSchema(t *testing.T) {
	type search struct {
		Org    string    `schema:"org"`
		Text   string    `schema:"q"`
		Tags   []string  `schema:"tag"`
		Active *bool     `schema:"active"`
		Limit  int       `schema:"limit"`
		Since  time.Time `schema:"since"`
	}
	type update struct {
		Org  string `json:"org"`
		Name string `json:"name"`
		Age  *int   `json:"age"`
	}
	const path = "/orgs/{org}/users"
	serve := func(w http.ResponseWriter, r *http.Request) {
		org := mux.Vars(r)["org"] + r.PathValue("org") // chi sets the second too
		var bound any
		var err error
		if r.Method == http.MethodGet {
			in := search{Org: org}
			err = schema.NewDecoder().Decode(&in, r.URL.Query())
			bound = boundSearch(in)
		} else {
			in := update{Org: org}
			err = json.NewDecoder(r.Body).Decode(&in)
			bound = boundUpdate(in)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_ = json.NewEncoder(w).Encode(bound) // with no Content-Type, as many services do
	}

	t.Run("gorilla", func(t *testing.T) {
		routes := mux.NewRouter()
		routes.HandleFunc(path, serve)
		checkRoutes[search, update](t, routes, func(h http.Handler) { routes.Handle("/mcp", h) }, mcproc.DialectQuery)
	})
	t.Run("chi", func(t *testing.T) {
		routes := chi.NewRouter()
		routes.HandleFunc(path, serve)
		checkRoutes[search, update](t, routes, func(h http.Handler) { routes.Handle("/mcp", h) }, mcproc.DialectQuery)
	})
	t.Run("ServeMux", func(t *testing.T) {
		routes := http.NewServeMux()
		routes.HandleFunc(path, serve)
		checkRoutes[search, update](t, routes, func(h http.Handler) { routes.Handle("/mcp", h) }, mcproc.DialectQuery)
	})
}

func TestRouteSendsABodyThatGinBindsByItsFormNames(t *testing.T) {
	type line struct {
		UnitPrice int `form:"unit_price"`
	}
	type order struct {
		ShipTo string `form:"ship_to" binding:"required"`
		Lines  []line `form:"order_lines"`
	}
	engine := gin.New()
	engine.POST("/orders", func(c *gin.Context) {
		var in order
		if c.Bind(&in) == nil {
			c.JSON(http.StatusOK, in)
		}
	})
	tools := mcproc.Router{"order": fromhttp.Route[order, order](engine, "POST", "/orders", nil, mcproc.DialectGin)}
	session := connectInMemory(t, tools)

	got := call[order](t, session, "order", object{"ship_to": "Mars", "order_lines": []object{{"unit_price": 3}}})
	equal(t, "the order", got, order{ShipTo: "Mars", Lines: []line{{UnitPrice: 3}}})
}

func TestRouteKeepsGinsFormatsAndDefaults(t *testing.T) {
	type report struct {
		Day   time.Time         `form:"day" time_format:"2006-01-02" time_utc:"1"`
		Limit int               `form:"limit,default=20"`
		IDs   []int             `form:"ids[]"`
		Where map[string]string `form:"where"`
	}
	engine := gin.New()
	engine.GET("/report", func(c *gin.Context) {
		var in report
		if c.Bind(&in) == nil {
			c.String(http.StatusOK, "%s %d %v %v", in.Day.Format(time.RFC3339), in.Limit, in.IDs, c.QueryMap("where"))
		}
	})
	tools := mcproc.Router{"report": fromhttp.Route[report, string](engine, "GET", "/report", nil, mcproc.DialectGin)}
	session := connectInMemory(t, tools)

	got := call[string](t, session, "report", object{"day": "2026-03-04", "ids": []int{1, 2}, "where": object{"a": "b"}})
	equal(t, "the report", got, "2026-03-04T00:00:00Z 20 [1 2] map[a:b]")
}

func TestRouteSendsRealSlashesToTheRestOfAPath(t *testing.T) {
	type file struct {
		Name string `json:"name"`
	}
	read := operation{id: "read", method: "GET", path: "/files/{name...}"}
	opts := &fromhttp.Options{AllowSlash: func(fromhttp.Operation, string) bool { return true }}
	onEachRouter(t, passOn, func(t *testing.T, routes router) {
		s := &service{}
		s.route(t, routes, []operation{read})
		tools := mcproc.Router{"read": fromhttp.Route[file, string](routes, read.method, read.path, opts)}
		s.session = connectInMemory(t, tools)

		const name = "my docs/100%/é.txt"
		equal(t, "the name", s.send(t, "read", object{"name": name}).variables["name"], name)
	})
}
