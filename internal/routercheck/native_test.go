package routercheck

import (
	"context"
	"io"
	"net/http"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	chimiddleware "github.com/go-chi/chi/v5/middleware"
	"github.com/gorilla/mux"
	"github.com/labstack/echo/v4"
	echomiddleware "github.com/labstack/echo/v4/middleware"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp"
)

// The tests of this file use what only one framework has.

// toolsOf makes an MCP endpoint for routes that h already has.
func toolsOf(t *testing.T, h http.Handler, opts *fromhttp.Options, operations ...operation) http.Handler {
	return endpointFor(t, fromhttp.OpenAPI(h, documentOf(t, operations), opts))
}

// serveGin serves one handler as the tool "it", to a caller behind a proxy.
func serveGin(t *testing.T, opts *fromhttp.Options, handlers ...gin.HandlerFunc) *mcp.ClientSession {
	engine := gin.New()
	engine.Use(gin.RecoveryWithWriter(io.Discard))
	engine.GET("/it", handlers...)
	engine.POST("/mcp", gin.WrapH(toolsOf(t, engine, opts, getting("it", nil))))
	return connect(t, listen(t, engine), http.Header{"X-Forwarded-For": {"203.0.113.7"}})
}

func TestGinSeesTheAddressBehindAProxy(t *testing.T) {
	session := serveGin(t, nil, func(c *gin.Context) { c.String(http.StatusOK, c.ClientIP()) })
	equal(t, "address", call[string](t, session, "it", nil), "203.0.113.7")
}

func TestGinStreamsEvents(t *testing.T) {
	session := serveGin(t, nil, func(c *gin.Context) {
		sent := 0
		c.Stream(func(io.Writer) bool {
			sent++
			c.SSEvent("tick", sent)
			return sent < 2
		})
	})
	equal(t, "events", call[string](t, session, "it", nil), "event:tick\ndata:1\n\nevent:tick\ndata:2\n\n")
}

func TestGinsEndlessStreamEndsAtTheLimit(t *testing.T) {
	session := serveGin(t, &fromhttp.Options{MaxResponseBytes: 1000}, func(c *gin.Context) {
		c.Stream(func(io.Writer) bool {
			c.SSEvent("tick", "tock")
			return true
		})
	})
	mentions(t, "the limit", failure(t, session, "it", nil).Message, "1000")
}

func TestGinsStreamEndsWithItsCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	clientGone := make(chan bool, 1)
	session := serveGin(t, nil, func(c *gin.Context) {
		clientGone <- c.Stream(func(io.Writer) bool {
			cancel()
			<-c.Request.Context().Done()
			return true
		})
	})
	if _, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "it"}); err == nil {
		t.Fatal("the call succeeded")
	}
	equal(t, "the client is gone", <-clientGone, true)
}

func TestGinAborts(t *testing.T) {
	session := serveGin(t, nil,
		func(c *gin.Context) { c.AbortWithStatus(http.StatusForbidden) },
		func(*gin.Context) { t.Error("the handler ran") },
	)
	equal(t, "code", failure(t, session, "it", nil).Code, mcproc.CodeForbidden)
}

func TestEchosMiddlewareAndErrors(t *testing.T) {
	e := echo.New()
	e.IPExtractor = echo.ExtractIPFromXFFHeader()
	e.Pre(echomiddleware.MethodOverride(), echomiddleware.RemoveTrailingSlash())
	e.Use(echomiddleware.Gzip(), echomiddleware.BodyLimit("1M"), echomiddleware.Recover())
	e.POST("/who", func(c echo.Context) error { return c.JSON(http.StatusOK, c.RealIP()+" "+c.Scheme()) })
	e.GET("/lost", func(echo.Context) error { return echo.NewHTTPError(http.StatusNotFound, "no such planet") })
	operations := []operation{{id: "who", method: "POST", path: "/who"}, getting("lost", nil)}
	e.POST("/mcp", echo.WrapHandler(toolsOf(t, e, nil, operations...)))
	session := connect(t, listen(t, e), http.Header{"X-Forwarded-For": {"203.0.113.7"}, "X-Forwarded-Proto": {"https"}})

	equal(t, "the caller", call[string](t, session, "who", nil), "203.0.113.7 https")
	mentions(t, "the error", string(toJSON(t, failure(t, session, "lost", nil).Data)), "no such planet")
}

func TestChisSubroutersAndMiddleware(t *testing.T) {
	root := chi.NewRouter()
	root.Use(chimiddleware.RequestID, chimiddleware.CleanPath, chimiddleware.StripSlashes, chimiddleware.Compress(5))
	root.Route("/orgs/{org}", func(org chi.Router) {
		org.Get("/users/{id}", func(w http.ResponseWriter, r *http.Request) {
			pattern := chi.RouteContext(r.Context()).RoutePattern()
			_, _ = io.WriteString(w, pattern+" "+chi.URLParam(r, "org")+" "+r.PathValue("id"))
		})
	})
	root.Mount("/mcp", toolsOf(t, root, nil, operation{id: "user", method: "GET", path: "/orgs/{org}/users/{id}"}))

	got := call[string](t, connect(t, listen(t, root), nil), "user", object{"org": "a b", "id": "100%"})
	equal(t, "the route", got, "/orgs/{org}/users/{id} a b 100%")
}

func TestGorillaMatchesHostAndSchemeAndForgetsTheOuterVariables(t *testing.T) {
	root := mux.NewRouter()
	root.Host(publicHost).Schemes("http").Path("/it").HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(toJSON(t, object{"outer": mux.Vars(r)["outer"]}))
	})
	root.Handle("/{outer:mcp}", toolsOf(t, root, nil, getting("it", nil)))

	session := connect(t, listen(t, root), http.Header{"Host": {publicHost}})
	equal(t, "variables", call[object](t, session, "it", nil), object{"outer": ""})
}
