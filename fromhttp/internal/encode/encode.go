// Package encode writes a call's arguments as the parts of an HTTP request.
//
// Whatever the arguments, the request reaches its own operation or none, and sets no
// credential. A value that could not be read back as it was sent is refused.
package encode

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

// A Plan says how one operation's arguments are written.
type Plan struct {
	Method string
	Path   Path
	*spec.Contract
	// JSONBody is a body that is not among the arguments.
	JSONBody json.RawMessage

	Routes     *Routes
	Reserved   Reserved
	AllowSlash map[string]bool // by the name of a variable
}

// A Request is the parts that depend on the arguments.
type Request struct {
	Path string
	// RawPath is set only if a value has a slash. Given one, chi and echo hand the
	// service its values still escaped.
	RawPath string
	Query   string
	Header  http.Header
	Cookies []*http.Cookie
	Body    []byte
}

// Encode returns a request, or else what is wrong with the arguments.
func (p *Plan) Encode(arguments map[string]json.RawMessage) (*Request, []mcproc.Issue) {
	e := &encoder{Plan: p, request: Request{Header: http.Header{}}, variables: map[string]variable{}}
	if p.Path.query != "" {
		e.query = []string{p.Path.query}
	}
	for _, parameter := range p.Parameters {
		e.parameter(parameter, arguments[parameter.Key])
	}
	if len(e.issues) == 0 {
		e.path()
	}
	e.body(arguments[spec.BodyKey])
	if p.Accept != "" {
		e.request.Header.Set("Accept", p.Accept)
	}
	e.request.Query = strings.Join(e.query, "&")
	return &e.request, e.issues
}

type encoder struct {
	*Plan
	request   Request
	query     []string // escaped pairs
	variables map[string]variable
	issues    []mcproc.Issue
}

// refuse notes an issue with the argument at a path of keys.
func (e *encoder) refuse(advice string, keys ...string) {
	const longestKey = 100
	issue := mcproc.Issue{}
	var names []string
	for _, key := range keys {
		key = strings.ToValidUTF8(key[:min(len(key), longestKey)], "")
		names = append(names, key)
		issue.Path = append(issue.Path, key)
	}
	issue.Message = strings.Join(names, ".") + ": " + advice
	e.issues = append(e.issues, issue)
}

func (e *encoder) parameter(p spec.Parameter, argument json.RawMessage) {
	if isAbsent(argument) {
		if p.In == spec.InPath {
			e.refuse("is required", p.Key)
		}
		return
	}
	var err error
	switch p.In {
	case spec.InPath:
		var text string
		text, err = inline(p.Name, argument, p.Encoding)
		e.variables[p.Name] = variable{key: p.Key, text: text}
	case spec.InHeader:
		err = e.header(p, argument)
	case spec.InCookie:
		err = e.cookies(p, argument)
	default:
		var pairs []pair
		pairs, err = e.pairsAt(p.Place, argument, p.Encoding)
		e.query = append(e.query, escaped(pairs)...)
	}
	if err != nil {
		e.refuse(err.Error(), p.Key)
	}
}

func isAbsent(argument json.RawMessage) bool { return len(argument) == 0 || string(argument) == "null" }
