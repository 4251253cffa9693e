package spec

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/schema"
	"github.com/mcproc/mcproc/fromhttp/internal/tree"
)

// successes returns the offers of each successful reply. One that cannot be read has none.
func (o *operation) successes() [][]offer {
	var entries []*tree.Node
	responses := o.node.Get("responses")
	for status, entry := range responses.Members() {
		if strings.HasPrefix(status, "2") {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		entries = append(entries, responses.Get("default"))
	}

	var replies [][]offer
	for _, entry := range entries {
		reply, _ := o.root.Resolve(entry) // a call works without knowing its reply
		if o.isVersion2 {
			replies = append(replies, o.offersOfVersion2("produces", reply.Get("schema")))
		} else {
			replies = append(replies, offersOf(reply.Get("content")))
		}
	}
	return replies
}

// accept asks for the best declared type, and takes any other, as documents omit some.
func (o *operation) accept() string {
	offers := slices.Concat(o.successes()...)
	offers = slices.DeleteFunc(offers, func(offered offer) bool { return isVague(offered.mediaType) })
	if len(offers) == 0 {
		return mediaJSON + ", */*;q=0.8"
	}
	best := slices.MinFunc(offers, byRank).mediaType
	if isJSON(best) && !slices.ContainsFunc(offers, func(offered offer) bool { return !isJSON(offered.mediaType) }) {
		return best // some services compare the whole header
	}
	return best + ", */*;q=0.8"
}

// output returns the one shape of the successful replies, or nil. A tool works without
// it, so a schema that cannot be read costs only this.
func (o *operation) output() json.RawMessage {
	var shared json.RawMessage
	for _, offers := range o.successes() {
		if len(offers) == 0 {
			return nil
		}
		best := slices.MinFunc(offers, byRank)
		s, err := o.schemas.Convert(best.schema, schema.ForOutput)
		if err != nil || !mayBeJSON(best.mediaType) || s.IsAny() || s.IsFile() {
			return nil
		}
		// Documents call plain text a JSON string more often than services send one.
		if s.IsString() {
			return nil
		}
		written, err := o.schemas.Output(s)
		if err != nil || (shared != nil && !bytes.Equal(shared, written)) {
			return nil
		}
		shared = written
	}
	return shared
}
