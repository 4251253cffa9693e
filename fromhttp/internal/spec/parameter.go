package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/schema"
	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// inBody is where 2.0 declares a body.
const inBody Location = "body"

var locations = []Location{InPath, InQuery, InHeader, InCookie, InForm, inBody}

// A declaration is an entry of "parameters", with its reference followed.
type declaration struct {
	Place
	node        *tree.Node // nil for a variable of the path that nothing declares
	description string
}

func placeOf(node *tree.Node) Place {
	place := Place{In: Location(node.Get("in").Text()), Name: node.Get("name").Text()}
	for _, known := range locations {
		if strings.EqualFold(string(known), string(place.In)) {
			place.In = known
		}
	}
	return place
}

// declarations returns the parameters of the path item and of the operation, which overrides them.
func (o *operation) declarations() ([]declaration, error) {
	var declared []declaration
	positions := map[Place]int{}
	for _, list := range []*tree.Node{o.ofPath("parameters"), o.node.Get("parameters")} {
		if err := list.Expect(tree.List); err != nil {
			return nil, err
		}
		for _, entry := range list.Items() {
			d, err := o.declaration(entry)
			if err != nil {
				return nil, err
			}
			identity := d.Place
			if d.In == InHeader {
				identity.Name = strings.ToLower(d.Name)
			}
			if at, ok := positions[identity]; ok {
				declared[at] = d
				continue
			}
			positions[identity] = len(declared)
			declared = append(declared, d)
		}
	}
	return declared, nil
}

func (o *operation) declaration(entry *tree.Node) (declaration, error) {
	node, err := o.root.Resolve(entry)
	if err != nil {
		return declaration{}, err
	}
	place := placeOf(node)
	if !slices.Contains(locations, place.In) {
		return declaration{}, node.Errorf(`a parameter's "in" must be path, query, header or cookie, got %q`, place.In)
	}
	if place.Name == "" && place.In != inBody {
		return declaration{}, node.Errorf("the parameter has no name")
	}
	description := cmp.Or(entry.Get("description"), node.Get("description")).Prose()
	return declaration{Place: place, node: node, description: description}, nil
}

// parameters returns what goes outside the body, and the argument for each. Neither has its key yet.
func (o *operation) parameters(declared []declaration, reserved func(Place) bool) ([]Parameter, []schema.Property, error) {
	kept, err := o.pathVariables(declared)
	if err != nil {
		return nil, nil, err
	}
	for _, d := range declared {
		isElsewhere := d.In == InPath || d.In == InForm || d.In == inBody
		if !isElsewhere && !isNegotiated(d.Place) && !reserved(d.Place) {
			kept = append(kept, d)
		}
	}

	var parameters []Parameter
	var arguments []schema.Property
	for _, d := range kept {
		argument, encoding, err := o.argument(d)
		if err != nil {
			return nil, nil, err
		}
		parameters = append(parameters, Parameter{Place: d.Place, Encoding: encoding})
		arguments = append(arguments, argument)
	}
	return parameters, arguments, nil
}

// isNegotiated reports whether a place is a header that the body and the replies decide.
func isNegotiated(place Place) bool {
	return place.In == InHeader && (strings.EqualFold(place.Name, "Accept") || strings.EqualFold(place.Name, "Content-Type"))
}

// pathVariables returns a declaration for each variable of the path, named as it is written there.
func (o *operation) pathVariables(declared []declaration) ([]declaration, error) {
	if strings.ContainsAny(variableSyntax.ReplaceAllString(o.path, ""), "{}") || strings.Contains(o.path, "{}") {
		return nil, o.node.Errorf("the braces of the path do not each hold a name")
	}
	byName := map[string]declaration{}
	for _, d := range declared {
		if d.In == InPath {
			byName[d.Name] = d
		}
	}
	var variables []declaration
	seen := map[string]bool{}
	for _, written := range variableSyntax.FindAllString(o.path, -1) {
		name := strings.Trim(written, "{}")
		if !seen[name] {
			seen[name] = true
			variable := cmp.Or(byName[name], byName[bareName(name)])
			variable.Place = Place{In: InPath, Name: name}
			variables = append(variables, variable)
		}
	}
	return variables, nil
}

// bareName strips a router's syntax from a variable, as in {path...}, {+name} and {id:[0-9]+}.
func bareName(variable string) string {
	if end := strings.IndexAny(variable, ":="); end > 0 {
		variable = variable[:end]
	}
	return strings.Trim(variable, "+*.")
}

// argument converts a parameter, or a field of a form in 2.0.
func (o *operation) argument(d declaration) (schema.Property, Encoding, error) {
	source := cmp.Or(d.node.Get("schema"), d.node) // 2.0 has the keywords on the parameter
	use := schema.ForText
	encoding := o.encoding(d.In, d.node)
	for mediaType, content := range d.node.Get("content").Members() {
		source = content.Get("schema")
		if isJSON(mediaType) {
			use = schema.ForJSON
			encoding = Encoding{Style: StyleJSON}
			break
		}
	}

	s, err := o.schemas.Convert(source, use)
	if err != nil {
		return schema.Property{}, Encoding{}, err
	}
	if use == schema.ForText && encoding.Style != StyleDeepObject {
		s = s.OrText()
	}
	s = s.NotNull().Described(d.description)
	if d.node.Get("deprecated").IsTrue() {
		s = s.Deprecated()
	}
	required := d.In == InPath || d.node.Get("required").IsTrue()
	return schema.Property{Name: d.Name, Schema: s, Required: required}, encoding, nil
}

var stylesByLocation = map[Location][]Style{ // the default is first
	InPath:   {StyleSimple, StyleLabel, StyleMatrix},
	InHeader: {StyleSimple},
	InCookie: {StyleForm},
	InQuery:  {StyleForm, StyleSpaceDelimited, StylePipeDelimited, StyleDeepObject},
	InForm:   {StyleForm, StyleSpaceDelimited, StylePipeDelimited, StyleDeepObject},
}

var stylesByCollectionFormat = map[string]Style{
	"ssv": StyleSpaceDelimited, "tsv": StyleTabDelimited, "pipes": StylePipeDelimited,
}

// encoding reads the style of a parameter, or of a form's field. One that its location
// cannot have gives way to the default.
func (o *operation) encoding(in Location, node *tree.Node) Encoding {
	styles := stylesByLocation[in]
	if format := node.Get("collectionFormat").Text(); o.isVersion2 || format != "" {
		style := cmp.Or(stylesByCollectionFormat[format], styles[0])
		return Encoding{Style: style, Explode: format == "multi" && style == StyleForm}
	}
	style := Style(node.Get("style").Text())
	if !slices.Contains(styles, style) {
		style = styles[0]
	}
	explode := node.Get("explode")
	explodesByDefault := style == StyleForm && !explode.IsFalse()
	return Encoding{Style: style, Explode: explode.IsTrue() || explodesByDefault || style == StyleDeepObject}
}
