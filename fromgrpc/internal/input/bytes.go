package input

import (
	"encoding/base64"
	"strings"
)

// isStrayText reports whether protojson would take a literal for base64 that no
// encoder could have written, because bits are left over at its end. That is plain
// text, such as "bar", which would arrive as two other bytes.
func isStrayText(literal []byte) bool {
	if !isString(literal) {
		return false
	}
	digits := strings.TrimRight(lineBreaks.Replace(textOf(literal)), "=")
	lastGroup := digits[len(digits)-len(digits)%4:]
	_, err := base64.RawStdEncoding.Strict().DecodeString(lastGroup)
	_, urlErr := base64.RawURLEncoding.Strict().DecodeString(lastGroup)
	return err != nil && urlErr != nil
}

// lineBreaks removes what a base64 decoder skips.
var lineBreaks = strings.NewReplacer("\r", "", "\n", "")
