package rpc

import (
	"bytes"
	"encoding/json"
	"hash/maphash"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON lacks some of JavaScript's types. oRPC writes each such value in a form
// that JSON has, and lists its type and path in the envelope's "meta":
//
//	{"json": {"ids": ["1"]}, "meta": [[0, "ids", 0]]}

// jsType is a JavaScript type whose JSON form is not all that Go needs. That of a
// Set, a URL or a RegExp is.
type jsType int

const (
	jsPlain jsType = iota
	jsBigInt
	jsDate
	jsNaN
	jsUndefined
	jsMap
)

// jsTypes has the numbers of oRPC 1.x and the names of 2.x.
var jsTypes = map[string]jsType{
	"0": jsBigInt, "bigint": jsBigInt,
	"1": jsDate, "date": jsDate,
	"2": jsNaN, "nan": jsNaN,
	"3": jsUndefined, "undefined": jsUndefined,
	"7": jsMap, "map": jsMap,
}

// A pathID stands for a path in the input; the root's is zero. It is a hash of
// the parent's and the last step, so it costs the same however long the path is.
type pathID uint64

var pathSeed = maphash.MakeSeed()

func (parent pathID) child(step string) pathID {
	type edge struct {
		parent pathID
		step   string
	}
	return pathID(maphash.Comparable(pathSeed, edge{parent, step}))
}

// parseMeta returns the type at each path that meta lists. It passes over what it
// does not know, as the entry may be that of a client's own serializer.
func parseMeta(meta json.RawMessage) map[pathID]jsType {
	dec := jsontext.NewDecoder(bytes.NewBuffer(meta))
	if !enterList(dec) {
		return nil
	}
	types := map[pathID]jsType{}
	for enterList(dec) {
		name, _ := readStep(dec)
		var path pathID
		for step, more := readStep(dec); more; step, more = readStep(dec) {
			path = path.child(step)
		}
		if end, err := dec.ReadToken(); err != nil || end.Kind() != ']' {
			break
		}
		if known := jsTypes[name]; known != jsPlain {
			types[path] = known
		}
	}
	return types
}

func enterList(dec *jsontext.Decoder) bool {
	token, err := dec.ReadToken()
	return err == nil && token.Kind() == '['
}

// readStep reads a string or a number, if one is next.
func readStep(dec *jsontext.Decoder) (text string, ok bool) {
	if kind := dec.PeekKind(); kind != '"' && kind != '0' {
		return "", false
	}
	token, err := dec.ReadToken()
	if err != nil {
		return "", false
	}
	return token.String(), true
}
