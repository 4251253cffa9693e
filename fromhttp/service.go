package fromhttp

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp/internal/encode"
	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

// service is a handler, with what holds for all of its operations.
type service struct {
	Options
	handler  http.Handler
	reserved encode.Reserved
	routes   *encode.Routes // all of the document's, also those that are left out
}

const defaultMaxResponseBytes = 16 << 20

func newService(h http.Handler, opts Options, document *spec.Document) (*service, error) {
	if h == nil {
		return nil, errors.New("fromhttp: the handler is nil; pass the service's router")
	}
	s := &service{Options: opts, handler: h, routes: new(encode.Routes)}
	if opts.BasePath != nil {
		if strings.Contains(*opts.BasePath, "://") || strings.ContainsAny(*opts.BasePath, "?#{") {
			return nil, fmt.Errorf("fromhttp: BasePath is %q; give only a path, such as /api", *opts.BasePath)
		}
		s.BasePath = new(strings.TrimSuffix("/"+strings.Trim(*opts.BasePath, "/"), "/"))
	}
	if opts.MaxResponseBytes <= 0 {
		s.MaxResponseBytes = defaultMaxResponseBytes
	}
	if opts.Headers == nil {
		s.Headers = credentialHeaders(document.APIKeys)
	}
	s.reserved = encode.NewReserved(document.APIKeys, s.Headers)
	for _, op := range document.Operations {
		s.routes.Add(op.Method, s.base(op.BasePath)+op.Path)
	}
	return s, nil
}

func credentialHeaders(apiKeys []spec.Place) []string {
	headers := []string{"Authorization"}
	for _, key := range apiKeys {
		if key.In == spec.InHeader {
			headers = append(headers, key.Name)
		}
	}
	return headers
}

func (s *service) keeps(op Operation) bool { return s.Filter == nil || s.Filter(op) }

// optionsOf returns what Each gives, as an option that is never nil.
func (s *service) optionsOf(op Operation) mcproc.Options {
	if s.Each == nil {
		return nil
	}
	if own := s.Each(op); own != nil {
		return mcproc.Options{own}
	}
	return nil
}

// base returns the base path of an operation, for which the document has its own.
func (s *service) base(own string) string { return *cmp.Or(s.BasePath, &own) }

func (s *service) plan(op Operation, basePath string, contract *spec.Contract) (*encode.Plan, error) {
	path, err := encode.ParsePath(s.base(basePath) + op.Path)
	if err != nil {
		return nil, err
	}
	plan := &encode.Plan{
		Method:     op.Method,
		Path:       path,
		Contract:   contract,
		Routes:     s.routes,
		Reserved:   s.reserved,
		AllowSlash: map[string]bool{},
	}
	for _, variable := range path.Variables() {
		plan.AllowSlash[variable] = s.AllowSlash != nil && s.AllowSlash(op, variable)
	}
	return plan, nil
}
