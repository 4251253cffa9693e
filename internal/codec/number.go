package codec

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// The JSON library has a Number of its own, and takes the standard one for a
// plain string.

func numberMarshalers() *json.Marshalers {
	return json.MarshalToFunc(func(enc *jsontext.Encoder, n *stdjson.Number) error {
		return jsonv1.Number(*n).MarshalJSONTo(enc)
	})
}

func numberUnmarshalers() *json.Unmarshalers {
	return json.JoinUnmarshalers(
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, n *stdjson.Number) error {
			return (*jsonv1.Number)(n).UnmarshalJSONFrom(dec)
		}),
		json.UnmarshalFromFunc(unmarshalUntypedNumber),
	)
}

// unmarshalUntypedNumber gives an any a float64, as encoding/json does, unless
// that would change the digits of a whole number or overflow.
func unmarshalUntypedNumber(dec *jsontext.Decoder, v *any) error {
	if dec.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	literal, err := dec.ReadValue()
	if err != nil {
		return err
	}
	const alwaysExactDigits = 15
	f, err := strconv.ParseFloat(string(literal), 64)
	longInteger := len(literal) > alwaysExactDigits && !bytes.ContainsAny(literal, ".eE")
	if err != nil || longInteger && strconv.FormatFloat(f, 'f', -1, 64) != string(literal) {
		*v = stdjson.Number(literal)
	} else {
		*v = f
	}
	return nil
}
