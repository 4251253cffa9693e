package codec

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcproc/mcproc/internal/shape"
)

// checkImprints refuses what a marshaler of shape s wrote, if an object in it has
// the keys of a struct whose fields are withheld. The marshaler's own state cannot
// be searched instead, since it may be under a lock.
func checkImprints(s *shape.Shape, data []byte) error {
	in := jsontext.NewDecoder(bytes.NewBuffer(data), legacy)
	var open [][]string // the keys of each object that has not ended
	for {
		token, err := in.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		last := len(open) - 1
		switch {
		case token.Kind() == '{':
			open = append(open, nil)
		case token.Kind() == '"' && hasJustReadName(in):
			open[last] = append(open[last], token.String())
		case token.Kind() == '}':
			for _, imprint := range s.Imprints {
				if imprint.Matches(open[last]) {
					return fmt.Errorf("%v marshals itself, and wrote a key that Fields[%v] withholds; add a Convert for %v",
						s.Type, imprint.Type, s.Type)
				}
			}
			open = open[:last]
		}
	}
}

func hasJustReadName(in *jsontext.Decoder) bool {
	container, tokensRead := in.StackIndex(in.StackDepth())
	return container == '{' && tokensRead%2 == 1
}
