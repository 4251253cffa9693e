package uribind

import (
	"strings"
	"unicode/utf8"
)

// Normal returns the one spelling of a URI that all its spellings share: what is
// not ASCII is percent-encoded, and every escape is in upper case. A template
// expands to that form (RFC 6570, section 3.1), but people and models copy its
// text as it stands.
func Normal(uri string) string {
	if !HasOtherSpellings(uri) {
		return uri
	}
	const digits = "0123456789ABCDEF"
	normal := make([]byte, 0, len(uri))
	for i := 0; i < len(uri); i++ {
		c := uri[i]
		switch {
		case c >= utf8.RuneSelf:
			normal = append(normal, '%', digits[c/16], digits[c%16])
		case startsWithEscape(uri[i:]):
			normal = append(normal, c, upper(uri[i+1]), upper(uri[i+2]))
			i += 2
		default:
			normal = append(normal, c)
		}
	}
	return string(normal)
}

// HasOtherSpellings is false if no other text has the same [Normal] form as uri.
func HasOtherSpellings(uri string) bool {
	return strings.ContainsFunc(uri, func(r rune) bool { return r == '%' || r >= utf8.RuneSelf })
}

func startsWithEscape(text string) bool {
	return len(text) >= len("%00") && text[0] == '%' && isHex(text[1]) && isHex(text[2])
}

func isHex(c byte) bool { return strings.IndexByte("0123456789abcdefABCDEF", c) >= 0 }

func upper(hexDigit byte) byte {
	if hexDigit >= 'a' {
		return hexDigit - 'a' + 'A'
	}
	return hexDigit
}
