package input

import (
	"bytes"
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
)

// Decode fills into from arguments that have passed the input check, or says what is
// wrong with them.
func Decode(r *registry.Registry, checked json.RawMessage, into proto.Message) []mcproc.Issue {
	options := protojson.UnmarshalOptions{Resolver: r}
	md := into.ProtoReflect().Descriptor()
	if !mayHoldAny(checked) && !r.MayHoldBytes(md) && options.Unmarshal(checked, into) == nil {
		return nil
	}

	// Values that came as params have not been normalized, and the input check
	// drops no OUTPUT_ONLY field inside an Any.
	var masks maskStore
	normal := normalize(r, md, checked, &masks)
	if !normal.complete {
		return []mcproc.Issue{newIssue(nil, fmt.Sprintf("must be JSON with at most %d levels of nesting", maxDepth))}
	}
	if !normal.strayText && options.Unmarshal(normal.json, into) == nil {
		masks.restore(into.ProtoReflect())
		return nil
	}

	// protojson's error has no path, and may quote a secret.
	c := checker{registry: r, in: newReader(normal.json, 0)}
	c.message(md)
	if len(c.issues) == 0 {
		c.refuse("is not a valid " + string(md.FullName()))
	}
	return c.issues
}

// mayHoldAny reports whether data may have the key of an Any, which can be spelled with escapes.
func mayHoldAny(data []byte) bool {
	return bytes.Contains(data, []byte(typeKey)) || bytes.Contains(data, []byte(`\u00`))
}
