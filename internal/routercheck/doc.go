// Package routercheck holds package fromhttp to real routers: gin, echo, chi, gorilla/mux and http.ServeMux.
// It is a module of its own, so that users do not inherit them.
package routercheck
