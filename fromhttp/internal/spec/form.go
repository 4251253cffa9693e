package spec

import (
	"slices"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/schema"
	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

func newForm(isMultipart bool) *body {
	if isMultipart {
		return &body{Body: Body{Kind: BodyMultipart, MediaType: mediaMultipart, Fields: map[string]Field{}}}
	}
	return &body{Body: Body{Kind: BodyForm, MediaType: mediaForm, Fields: map[string]Field{}}}
}

// form converts a form or multipart body that a schema describes. It returns nil if that can hold nothing.
func (o *operation) form(chosen offer, reserved func(Place) bool) (*body, error) {
	s, err := o.schemas.Convert(chosen.schema, schema.ForText)
	if err != nil {
		return nil, err
	}
	properties, open, err := o.schemas.Fields(s)
	if err != nil {
		return nil, err
	}
	if len(properties) == 0 && !open {
		return nil, nil // Stripe gives such a form to each GET
	}
	properties = slices.DeleteFunc(properties, func(p schema.Property) bool { return reserved(Place{InForm, p.Name}) })

	b := newForm(essence(chosen.mediaType) == mediaMultipart)
	for _, p := range properties {
		b.Fields[p.Name] = o.field(b.Kind, p.Schema, chosen.encodings.Get(p.Name))
	}
	b.schema = o.schemas.Form(s, properties, open)
	return b, nil
}

func (o *operation) field(kind BodyKind, s *schema.Schema, encoding *tree.Node) Field {
	isFile, isObject := o.schemas.Holds(s)
	field := Field{Encoding: o.encoding(InForm, encoding), IsFile: isFile}
	mediaType, _, _ := strings.Cut(encoding.Get("contentType").Text(), ",")
	if !isVague(mediaType) {
		field.MediaType = strings.TrimSpace(mediaType)
	}
	hasStyle := encoding.Get("style") != nil || encoding.Get("explode") != nil
	isJSONPart := isJSON(mediaType) || (kind == BodyMultipart && isObject)
	if isJSONPart && !isFile && !hasStyle {
		field.Encoding = Encoding{Style: StyleJSON}
	}
	return field
}

// formOfParameters converts the formData parameters of 2.0.
func (o *operation) formOfParameters(declared []declaration, reserved func(Place) bool) (*body, error) {
	var properties []schema.Property
	fields := map[string]Field{}
	var hasFile, required bool
	for _, d := range declared {
		if reserved(d.Place) {
			continue
		}
		property, encoding, err := o.argument(d)
		if err != nil {
			return nil, err
		}
		isFile, _ := o.schemas.Holds(property.Schema)
		if isFile {
			encoding = Encoding{Style: StyleForm, Explode: true} // files cannot be joined by commas
		}
		properties = append(properties, property)
		fields[d.Name] = Field{Encoding: encoding, IsFile: isFile}
		hasFile = hasFile || isFile
		required = required || property.Required
	}
	if len(properties) == 0 {
		return nil, nil
	}

	consumes := func(mediaType string) bool {
		return slices.ContainsFunc(o.offersOfVersion2("consumes", nil), func(offered offer) bool {
			return essence(offered.mediaType) == mediaType
		})
	}
	b := newForm(hasFile || (consumes(mediaMultipart) && !consumes(mediaForm)))
	b.Fields = fields
	b.schema = schema.Object(properties, false)
	b.required = required
	return b, nil
}

// onlyMultipartServes reports whether multipart requires a file that the best other offer cannot carry.
func (o *operation) onlyMultipartServes(multipart, best offer) bool {
	carried := map[string]bool{}
	for _, p := range o.fieldsOf(best) {
		isFile, _ := o.schemas.Holds(p.Schema)
		carried[p.Name] = !isFile // raw bytes fit neither JSON nor a plain form
	}
	return slices.ContainsFunc(o.fieldsOf(multipart), func(p schema.Property) bool {
		isFile, _ := o.schemas.Holds(p.Schema)
		return isFile && p.Required && !carried[p.Name]
	})
}

// fieldsOf returns nothing for a broken schema. Converting it reports the error, if it is chosen.
func (o *operation) fieldsOf(offered offer) []schema.Property {
	s, err := o.schemas.Convert(offered.schema, schema.ForText)
	if err != nil {
		return nil
	}
	fields, _, _ := o.schemas.Fields(s)
	return fields
}
