// Package spec reads an OpenAPI document, of version 2.0, 3.0 or 3.1, into one
// model of its operations.
package spec

import (
	"encoding/json"

	"github.com/mcproc/mcproc/fromhttp/internal/schema"
)

// A Document is what can be known of a document without converting any schema.
type Document struct {
	// BasePath is the path of basePath or of the first server. It is empty, or else
	// starts with a slash and does not end in one.
	BasePath string
	// APIKeys are the places of the document's API keys.
	APIKeys []Place
	// Operations are in the document's order.
	Operations []*Operation
	// Unread has an error for each path whose operations are behind a $ref that cannot be followed.
	Unread []error
}

// A Place is where a value stands in a request.
type Place struct {
	In   Location
	Name string
}

// A Location is a part of a request.
type Location string

// The locations.
const (
	InPath   Location = "path"
	InQuery  Location = "query"
	InHeader Location = "header"
	InCookie Location = "cookie"
	InForm   Location = "formData" // a field of a form or multipart body
)

// An Operation is one method on one path.
type Operation struct {
	ID                   string // may be empty, illegal as a name, or repeated
	Method               string // in capitals
	Path                 string // as written, with no BasePath
	BasePath             string // the document's, unless the operation or its path has servers of its own
	Summary, Description string
	Tags                 []string
	Deprecated           bool

	// Convert works out the rest. Its error says why the operation cannot be
	// served, and where in the document. It is not safe for concurrent use.
	Convert func(ConvertOptions) (*Contract, error)
}

// ConvertOptions say what to convert.
type ConvertOptions struct {
	// Reserved reports whether no argument may set a place. Such a parameter or
	// field of a form is left out, even if it is required.
	Reserved func(Place) bool
	// Output asks for Contract.Output.
	Output bool
}

// BodyKey is the argument that holds a request's body.
const BodyKey = "body"

// A Contract says what a tool takes, and how that becomes a request.
type Contract struct {
	// Input is a JSON Schema of an object: the Key of each parameter, and BodyKey.
	Input json.RawMessage
	// ReadOnly is nil if the arguments have no place for a read-only key.
	ReadOnly *schema.ReadOnly
	// Output is the shape of every successful reply. It is nil unless it was asked
	// for, and they are all JSON of one shape.
	Output json.RawMessage

	Parameters []Parameter // one for each variable of the path, among others
	Body       *Body       // nil if the operation takes none
	// Accept is the request's Accept header. It prefers JSON if a reply can be that.
	Accept string
}

// A Parameter is an argument that goes into the path, query, headers or cookies.
type Parameter struct {
	Key string // in the arguments: Name, unless that is taken or clients refuse it
	Place
	Encoding
}

// An Encoding says how a value is written as text. Defaults have been applied, and
// a collectionFormat has become a Style.
type Encoding struct {
	Style   Style
	Explode bool
}

// A Style is one of OpenAPI's, or one of the last two.
type Style string

// The styles.
const (
	StyleSimple         Style = "simple"
	StyleLabel          Style = "label"
	StyleMatrix         Style = "matrix"
	StyleForm           Style = "form"
	StyleSpaceDelimited Style = "spaceDelimited"
	StylePipeDelimited  Style = "pipeDelimited"
	StyleDeepObject     Style = "deepObject"
	StyleTabDelimited   Style = "tabDelimited" // collectionFormat: tsv
	StyleJSON           Style = "json"         // a parameter with JSON content, or such a part
)

// A Body is what stands under BodyKey.
type Body struct {
	Kind      BodyKind
	MediaType string // with no wildcard
	// Fields holds the declared fields of a form or multipart body, by name.
	Fields map[string]Field
}

// A BodyKind says what the argument is, and how it is sent.
type BodyKind int

// The kinds of body.
const (
	BodyJSON      BodyKind = iota // any value, sent as it is
	BodyForm                      // an object, sent as application/x-www-form-urlencoded
	BodyMultipart                 // an object, sent as multipart/form-data
	BodyText                      // a string
	BodyBinary                    // a string in base64
)

// A Field is one key of a form or multipart body.
type Field struct {
	Encoding
	// IsFile says that the argument is a string in base64, or a list of them.
	IsFile bool
	// MediaType is that of a part, if the document gives one with no wildcard.
	MediaType string
}
