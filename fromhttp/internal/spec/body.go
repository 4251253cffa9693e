package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/schema"
	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// body is a Body with its argument.
type body struct {
	Body
	schema   *schema.Schema
	required bool
}

// An offer is one media type that a body or a reply may have.
type offer struct {
	mediaType string
	schema    *tree.Node
	encodings *tree.Node
}

// body returns nil if the operation takes none.
func (o *operation) body(declared []declaration, reserved func(Place) bool) (*body, error) {
	var fields []declaration
	var whole *declaration
	for _, d := range declared {
		switch d.In {
		case inBody:
			whole = &d
		case InForm:
			fields = append(fields, d)
		}
	}
	if entry := o.node.Get("requestBody"); entry.Kind() != tree.Null {
		return o.requestBody(entry, reserved)
	}
	if len(fields) > 0 {
		return o.formOfParameters(fields, reserved)
	}
	if whole == nil {
		return nil, nil
	}
	source := cmp.Or(whole.node.Get("schema"), whole.node)
	b, err := o.bestBody(o.offersOfVersion2("consumes", source), reserved)
	if b == nil {
		return nil, err
	}
	b.schema = b.schema.Described(whole.description)
	b.required = whole.node.Get("required").IsTrue()
	return b, nil
}

// offersOfVersion2 reads "consumes" or "produces". With neither, it is JSON.
func (o *operation) offersOfVersion2(keyword string, source *tree.Node) []offer {
	var offers []offer
	for _, mediaType := range cmp.Or(o.node.Get(keyword), o.root.Get(keyword)).Texts() {
		offers = append(offers, offer{mediaType: mediaType, schema: source})
	}
	if len(offers) == 0 {
		return []offer{{mediaType: mediaJSON, schema: source}}
	}
	return offers
}

func offersOf(content *tree.Node) []offer {
	var offers []offer
	for mediaType, node := range content.Members() {
		offers = append(offers, offer{mediaType: mediaType, schema: node.Get("schema"), encodings: node.Get("encoding")})
	}
	return offers
}

func (o *operation) requestBody(entry *tree.Node, reserved func(Place) bool) (*body, error) {
	node, err := o.root.Resolve(entry)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(node.Expect(tree.Object), node.Get("content").Expect(tree.Object)); err != nil {
		return nil, err
	}
	offers := offersOf(node.Get("content"))
	if len(offers) == 0 {
		return nil, nil
	}
	b, err := o.bestBody(offers, reserved)
	if b == nil {
		return nil, err
	}
	b.schema = b.schema.Described(cmp.Or(entry.Get("description"), node.Get("description")).Prose())
	b.required = node.Get("required").IsTrue()
	return b, nil
}

func byRank(a, b offer) int { return rank(a.mediaType) - rank(b.mediaType) }

func (o *operation) bestBody(offers []offer, reserved func(Place) bool) (*body, error) {
	best := slices.MinFunc(offers, byRank)
	for _, other := range offers {
		if essence(other.mediaType) == mediaMultipart && o.onlyMultipartServes(other, best) {
			best = other
		}
	}
	if bare := essence(best.mediaType); bare == mediaForm || bare == mediaMultipart {
		return o.form(best, reserved)
	}
	return o.wholeBody(best)
}

// wholeBody converts a body that is sent as one value.
func (o *operation) wholeBody(chosen offer) (*body, error) {
	mediaType := chosen.mediaType
	use := schema.ForJSON
	if strings.HasSuffix(essence(mediaType), "merge-patch+json") {
		use = schema.ForMergePatch
	}
	s, err := o.schemas.Convert(chosen.schema, use)
	if err != nil {
		return nil, err
	}
	sentAs := func(kind BodyKind, fallback string, argument *schema.Schema) *body {
		if isVague(mediaType) {
			mediaType = fallback
		}
		return &body{Body: Body{Kind: kind, MediaType: mediaType}, schema: argument.NotNull().Described(s.Description())}
	}
	note := "Sent as " + essence(mediaType) + "."

	switch {
	case s.IsFile() && mayBeJSON(mediaType):
		mediaType = mediaBytes
		return sentAs(BodyBinary, mediaBytes, schema.File()), nil
	case essence(mediaType) == mediaJSONPatch && !s.IsList() && o.method == "PATCH":
		// The document describes what is patched. On other methods it is ASP.NET, which lists this type everywhere.
		return sentAs(BodyJSON, mediaJSON, schema.JSONPatch()), nil
	case isJSON(mediaType) || (mayBeJSON(mediaType) && !s.IsString()):
		return sentAs(BodyJSON, mediaJSON, s), nil
	case (isText(mediaType) || mayBeJSON(mediaType)) && s.IsString() && !s.IsFile():
		return sentAs(BodyText, mediaText, s), nil
	case isText(mediaType):
		return sentAs(BodyText, mediaText, schema.Text(note)), nil
	default:
		return sentAs(BodyBinary, mediaBytes, schema.File(note)), nil
	}
}
