package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/schema"
	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// operation is where an Operation stands in the document.
type operation struct {
	*reader
	node      *tree.Node
	pathItems []*tree.Node // its path item, and then what that refers to
	method    string
	path      string
}

func (o *operation) outline(basePath string) *Operation {
	if !strings.HasPrefix(o.path, "/") {
		o.path = "/" + o.path
	}
	if strings.Contains(o.path, "/:") || strings.Contains(o.path, "/*") {
		o.path = o.withBraces()
	}
	for _, owner := range slices.Backward(append([]*tree.Node{o.node}, o.pathItems...)) {
		if own, ok := serverPath(owner); ok {
			basePath = own
		}
	}
	return &Operation{
		ID:          o.node.Get("operationId").Prose(),
		Method:      o.method,
		Path:        o.path,
		BasePath:    basePath,
		Summary:     cmp.Or(o.node.Get("summary"), o.ofPath("summary")).Prose(),
		Description: cmp.Or(o.node.Get("description"), o.ofPath("description")).Prose(),
		Tags:        o.node.Get("tags").Texts(),
		Deprecated:  o.node.Get("deprecated").IsTrue(),
		Convert:     o.convert,
	}
}

// ofPath returns a member of the operation's path item.
func (o *operation) ofPath(key string) *tree.Node {
	for _, item := range o.pathItems {
		if value := item.Get(key); value != nil {
			return value
		}
	}
	return nil
}

// withBraces rewrites /:id and /*path, which people copy from their router, where
// the operation declares such a parameter.
func (o *operation) withBraces() string {
	declared, _ := o.declarations() // converting reports the error
	segments := strings.Split(o.path, "/")
	for i, segment := range segments {
		if !strings.HasPrefix(segment, ":") && !strings.HasPrefix(segment, "*") {
			continue
		}
		if slices.ContainsFunc(declared, func(d declaration) bool { return d.Place == Place{InPath, segment[1:]} }) {
			segments[i] = "{" + segment[1:] + "}"
		}
	}
	return strings.Join(segments, "/")
}

func (o *operation) convert(opts ConvertOptions) (*Contract, error) {
	if err := o.node.Expect(tree.Object); err != nil {
		return nil, err
	}
	if o.node.Reference() != "" {
		return nil, o.node.Errorf("an operation cannot be a $ref; bundle the document into one file")
	}
	if opts.Reserved == nil {
		opts.Reserved = func(Place) bool { return false }
	}
	declared, err := o.declarations()
	if err != nil {
		return nil, err
	}
	body, err := o.body(declared, opts.Reserved)
	if err != nil {
		return nil, err
	}
	parameters, arguments, err := o.parameters(declared, opts.Reserved)
	if err != nil {
		return nil, err
	}

	contract := &Contract{Parameters: parameters, Accept: o.accept()}
	assignKeys(parameters, body != nil)
	for i, parameter := range parameters {
		arguments[i].Name = parameter.Key
	}
	if body != nil {
		contract.Body = &body.Body
		arguments = append(arguments, schema.Property{Name: BodyKey, Schema: body.schema, Required: body.required})
	}
	contract.Input, contract.ReadOnly, err = o.schemas.Input(arguments)
	if err != nil {
		return nil, err
	}
	if opts.Output {
		contract.Output = o.output()
	}
	return contract, nil
}
