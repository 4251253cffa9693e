package routercheck

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	"github.com/gorilla/mux"
	"github.com/labstack/echo/v4"
)

func init() { gin.SetMode(gin.TestMode) }

// A router is one framework's router, behind the few things that the tests ask of all.
type router struct {
	http.Handler
	framework string
	// handle adds a route. The path is in ServeMux's syntax: {id}, and {rest...} at the end.
	handle func(method, path string, serve handler)
}

// A handler is given its framework's own way to read a variable of the path.
type handler func(w http.ResponseWriter, r *http.Request, variable func(name string) string)

// A middleware runs on every route, MCP's too.
type middleware = func(http.Handler) http.Handler

func passOn(next http.Handler) http.Handler { return next }

// onEachRouter runs test on a new router of each framework.
func onEachRouter(t *testing.T, use middleware, test func(*testing.T, router)) {
	for _, build := range []func(middleware) router{ginRouter, echoRouter, chiRouter, gorillaRouter, standardRouter} {
		built := build(use)
		t.Run(built.framework, func(t *testing.T) { test(t, built) })
	}
}

var (
	segmentVariable = regexp.MustCompile(`\{(\w+)\}`)
	restVariable    = regexp.MustCompile(`\{(\w+)\.\.\.\}`)
)

// inSyntax rewrites the two kinds of variable; $1 stands for the name.
func inSyntax(path, segment, rest string) string {
	return restVariable.ReplaceAllString(segmentVariable.ReplaceAllString(path, segment), rest)
}

// starFor gives the name under which echo and chi keep a variable of path.
func starFor(path, name string) string {
	if strings.HasSuffix(path, "{"+name+"...}") {
		return "*"
	}
	return name
}

func ginRouter(use middleware) router {
	engine := gin.New()
	engine.Use(func(c *gin.Context) {
		passed := false
		use(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			passed = true
			c.Request = r
			c.Next()
		})).ServeHTTP(c.Writer, c.Request)
		if !passed {
			c.Abort()
		}
	})
	return router{engine, "gin", func(method, path string, serve handler) {
		engine.Handle(method, inSyntax(path, ":$1", "*$1"), func(c *gin.Context) {
			serve(c.Writer, c.Request, func(name string) string { return strings.TrimPrefix(c.Param(name), "/") })
		})
	}}
}

func echoRouter(use middleware) router {
	e := echo.New()
	e.Use(echo.WrapMiddleware(use))
	return router{e, "echo", func(method, path string, serve handler) {
		e.Add(method, inSyntax(path, ":$1", "*"), func(c echo.Context) error {
			serve(c.Response(), c.Request(), func(name string) string { return c.Param(starFor(path, name)) })
			return nil
		})
	}}
}

func chiRouter(use middleware) router {
	routes := chi.NewRouter()
	routes.Use(use)
	return router{routes, "chi", func(method, path string, serve handler) {
		routes.MethodFunc(method, inSyntax(path, "{$1}", "*"), func(w http.ResponseWriter, r *http.Request) {
			serve(w, r, func(name string) string { return chi.URLParam(r, starFor(path, name)) })
		})
	}}
}

func gorillaRouter(use middleware) router {
	routes := mux.NewRouter()
	routes.Use(use)
	return router{routes, "gorilla", func(method, path string, serve handler) {
		routes.HandleFunc(inSyntax(path, "{$1}", "{$1:.+}"), func(w http.ResponseWriter, r *http.Request) {
			serve(w, r, func(name string) string { return mux.Vars(r)[name] })
		}).Methods(method)
	}}
}

func standardRouter(use middleware) router {
	routes := http.NewServeMux()
	return router{use(routes), "ServeMux", func(method, path string, serve handler) {
		routes.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) { serve(w, r, r.PathValue) })
	}}
}
