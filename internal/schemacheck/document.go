package schemacheck

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The kinds of value, as jsontext names them.
const (
	kindNull   jsontext.Kind = 'n'
	kindFalse  jsontext.Kind = 'f'
	kindTrue   jsontext.Kind = 't'
	kindNumber jsontext.Kind = '0'
	kindString jsontext.Kind = '"'
	kindArray  jsontext.Kind = '['
	kindObject jsontext.Kind = '{'
)

// valueID is an index in document.values. Unlike a Go map or slice, it can be
// the key of a verdict.
type valueID int32

const rootValue valueID = 0

// value is one JSON value, or one key.
type value struct {
	text        string  // of a string, unquoted; of any other scalar, as written
	count       int     // of items or members
	end         valueID // the first value after this one and its parts
	parent      valueID
	position    int32 // in a parent that is an array
	depth       int16 // which the decoder limits to 10,000
	kind        jsontext.Kind
	hasVerdicts bool // spares most values a look-up in checker.verdicts
}

func (v *value) isScalar() bool { return v.kind != kindArray && v.kind != kindObject }

// document is parsed JSON. Its values are in the order of the text, so the parts
// of each follow it, and each member follows its key.
type document struct {
	values []value
	hashes []uint64 // by valueID; 0 until it is needed
}

func parse(data []byte) (document, error) {
	doc, err := parseStrictly(data)
	if err == nil {
		return doc, nil
	}
	// A service's own marshaler may write a key twice, or broken UTF-8. Such an
	// output is judged as encoding/json reads it.
	lenient, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return document{}, err
	}
	data, _ = json.Marshal(lenient) // it was parsed from JSON
	return parseStrictly(data)
}

// parser fills a document.
type parser struct {
	document
	source string
	buffer bytes.Buffer
	dec    jsontext.Decoder
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func parseStrictly(data []byte) (document, error) {
	p := parsers.Get().(*parser)
	defer p.release()
	p.source = string(data)
	p.values = make([]value, 0, mostValues(data))
	p.buffer = *bytes.NewBuffer(data) // which jsontext reads in place
	p.dec.Reset(&p.buffer)

	if err := p.value(value{}); err != nil {
		return document{}, err
	}
	if _, err := p.dec.ReadToken(); !errors.Is(err, io.EOF) {
		return document{}, ErrNotJSON
	}
	return p.document, nil
}

// release returns p to the pool, which must not keep the data alive.
func (p *parser) release() {
	p.document = document{}
	p.source = ""
	p.buffer = bytes.Buffer{}
	p.dec.Reset(&p.buffer)
	parsers.Put(p)
}

// mostValues bounds the number of values and keys in data. A list that grew
// step by step would allocate five times its size.
func mostValues(data []byte) int {
	count := 1
	inString := false
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			inString = !inString
		case ',', ':', '[', '{':
			if !inString {
				count++
			}
		}
	}
	return count
}

// value reads the next value or key into v, which says where it stands.
func (p *parser) value(v value) error {
	id := valueID(len(p.values))
	v.kind = p.dec.PeekKind()
	p.values = append(p.values, v)

	var err error
	if v.isScalar() {
		v.text, err = p.scalar()
	} else {
		v.count, err = p.contents(id)
	}
	if v.kind == kindObject {
		v.count /= 2 // a key and its member count as one
	}
	v.end = valueID(len(p.values))
	p.values[id] = v
	return err
}

func (p *parser) scalar() (text string, err error) {
	literal, err := p.dec.ReadValue()
	if err != nil {
		return "", err
	}
	end := int(p.dec.InputOffset())
	text = p.source[end-len(literal) : end]
	switch {
	case literal.Kind() != kindString:
		return text, nil
	case !strings.Contains(text, `\`):
		return text[1 : len(text)-1], nil
	}
	unquoted, err := jsontext.AppendUnquote(nil, literal)
	return string(unquoted), err
}

// contents reads an array or object, with its brackets.
func (p *parser) contents(whole valueID) (count int, err error) {
	if _, err := p.dec.ReadToken(); err != nil {
		return 0, err
	}
	for p.dec.PeekKind() != ']' && p.dec.PeekKind() != '}' {
		part := value{parent: whole, position: int32(count), depth: p.values[whole].depth + 1}
		if err := p.value(part); err != nil {
			return 0, err
		}
		count++
	}
	_, err = p.dec.ReadToken()
	return count, err
}

// parts yields the position and the value of each item of an array, or of each
// member of an object.
func (d *document) parts(whole valueID) iter.Seq2[int, valueID] {
	return func(yield func(int, valueID) bool) {
		part := whole + 1
		for position := range d.values[whole].count {
			if d.values[whole].kind == kindObject {
				part++ // past the key
			}
			if !yield(position, part) {
				return
			}
			part = d.values[part].end
		}
	}
}

// keyOf returns the key of an object's member, as a value.
func keyOf(member valueID) valueID { return member - 1 }

// nameOf returns the key of an object's member.
func (d *document) nameOf(member valueID) string { return d.values[keyOf(member)].text }

func (d *document) hasKey(object valueID, name string) bool {
	for _, member := range d.parts(object) {
		if d.nameOf(member) == name {
			return true
		}
	}
	return false
}
