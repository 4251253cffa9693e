package encode

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"unicode"

	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

func (e *encoder) header(p spec.Parameter, argument json.RawMessage) error {
	text, err := inline(p.Name, argument, p.Encoding)
	if err != nil {
		return err
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return errors.New("goes in a header, so it must have no line break or other control character")
	}
	e.request.Header.Set(p.Name, text)
	return nil
}

func (e *encoder) cookies(p spec.Parameter, argument json.RawMessage) error {
	pairs, err := e.pairsAt(p.Place, argument, p.Encoding)
	if err != nil {
		return err
	}
	for _, each := range pairs {
		cookie := &http.Cookie{Name: each.name, Value: each.value}
		if cookie.Valid() != nil {
			return errors.New(`goes in a cookie, so it must be printable ASCII with no ;, " or \`)
		}
		e.request.Cookies = append(e.request.Cookies, cookie)
	}
	return nil
}
