// Package routerkey recognises the context keys under which HTTP routers keep their match.
//
// A match belongs to one request. A second request on the same router would be routed
// by it, and chi reuses it for another caller once the request has ended.
package routerkey

import (
	"reflect"
	"slices"
	"strings"
)

var routers = []string{"github.com/go-chi/chi", "github.com/gorilla/mux", "github.com/julienschmidt/httprouter"}

// Is goes by the package of a key's type, which is private. The packages below a
// router, such as chi's middleware, hold the caller's values, and do not count.
func Is(key any) bool {
	t := reflect.TypeOf(key)
	if t == nil {
		return false
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return slices.ContainsFunc(routers, func(router string) bool {
		version, isBelow := strings.CutPrefix(t.PkgPath(), router)
		return isBelow && strings.Trim(version, "/v0123456789") == ""
	})
}
