package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func parseJSON(document []byte) (*Node, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(document),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	root, err := readJSON(decoder, nil)
	if err != nil {
		offset := decoder.InputOffset()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset = syntax.ByteOffset
			err = fmt.Errorf("bad JSON: %w", syntax.Err)
		}
		return nil, atOffset(document, int(offset), err)
	}
	rest := bytes.TrimSpace(document[decoder.InputOffset():])
	if len(rest) > 0 {
		offset := len(bytes.TrimRight(document, " \t\r\n")) - len(rest)
		return nil, atOffset(document, offset, errors.New("bad JSON: there is text after the end of the document"))
	}
	return root, nil
}

// atOffset gives the column too, since much JSON is one line.
func atOffset(document []byte, offset int, err error) error {
	before := document[:min(max(offset, 0), len(document))]
	line := 1 + bytes.Count(before, []byte("\n"))
	column := len(before) - bytes.LastIndexByte(before, '\n')
	return fmt.Errorf("line %d, column %d: %w", line, column, err)
}

func readJSON(decoder *jsontext.Decoder, parent *Node) (*Node, error) {
	token, err := decoder.ReadToken()
	if errors.Is(err, io.EOF) {
		return nil, errEmpty
	}
	if err != nil {
		return nil, err
	}
	if decoder.StackDepth() > MaxDepth {
		return nil, errTooDeep
	}
	n := &Node{parent: parent}
	switch token.Kind() {
	case '{':
		n.kind = Object
		return n, readMembers(decoder, n)
	case '[':
		n.kind = List
		return n, readItems(decoder, n)
	case '"':
		n.kind = String
	case '0':
		n.kind = Number
	case 't', 'f':
		n.kind = Bool
	}
	n.text = token.String()
	return n, nil
}

func readMembers(decoder *jsontext.Decoder, object *Node) error {
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		key := token.String()
		value, err := readJSON(decoder, object)
		if err != nil {
			return err
		}
		object.set(key, value)
	}
}

func readItems(decoder *jsontext.Decoder, list *Node) error {
	for decoder.PeekKind() != ']' {
		item, err := readJSON(decoder, list)
		if err != nil {
			return err
		}
		list.children = append(list.children, item)
	}
	_, err := decoder.ReadToken()
	return err
}

// longestNumber, and the three digits of an exponent, keep exact arithmetic cheap.
const longestNumber = 400

var (
	jsonNumber    = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d{1,3})?$`)
	decimalNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
	radixNumber   = regexp.MustCompile(`^[-+]?0(x[[:xdigit:]]+|o[0-7]+|b[01]+)$`)
)

// Number returns a number, or a string that holds one, as JSON. It loses no digit.
// It returns "" for anything else, for what JSON cannot say, such as .inf, and for what
// no client can read, such as 1e999.
func (n *Node) Number() string {
	number := n.exactNumber()
	if number == "" {
		return ""
	}
	if _, err := strconv.ParseFloat(number, 64); err != nil {
		return ""
	}
	return number
}

func (n *Node) exactNumber() string {
	text := n.Text()
	if text == "" || len(text) > longestNumber {
		return ""
	}
	if jsonNumber.MatchString(text) {
		return text
	}
	text = strings.ReplaceAll(text, "_", "")
	if !decimalNumber.MatchString(text) && !radixNumber.MatchString(text) {
		return ""
	}
	value, ok := new(big.Rat).SetString(text)
	if !ok {
		return ""
	}
	decimals, _ := value.FloatPrec()
	return value.FloatString(decimals)
}

// AppendJSON appends n as JSON. It gives up, and reports false, once out has over limit bytes.
func (n *Node) AppendJSON(out []byte, limit int) (_ []byte, ok bool) {
	switch {
	case len(out)+len(n.Text()) > limit:
		return out, false
	case n.Kind() == Null:
		return append(out, "null"...), true
	case n.kind == Bool:
		return append(out, strings.ToLower(n.text)...), true
	case n.kind == Number && n.Number() != "":
		return append(out, n.Number()...), true
	case n.kind != List && n.kind != Object:
		return AppendString(out, n.text), true
	}

	brackets := "[]"
	if n.kind == Object {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == Object {
			out = append(AppendString(out, n.keys[i]), ':')
		}
		out, ok = child.AppendJSON(out, limit)
		if !ok {
			return out, false
		}
	}
	return append(out, brackets[1]), true
}

// AppendString appends text as a JSON string.
func AppendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // it replaces bad UTF-8, which is its only error
	return out
}
