package fromhttp

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"

	"github.com/mcproc/mcproc/fromhttp/internal/spec"
)

// longestName is the most that many clients take.
const longestName = 64

// illegalInName also has the dot, which the protocol allows and some clients do not.
var illegalInName = regexp.MustCompile(`_*[^A-Za-z0-9_-][^A-Za-z0-9-]*`)

// namesOf returns a distinct name for each operation. A name that is too long, or
// that several want, ends in a hash of its route. So no name depends on the order
// of the document.
func namesOf(operations []*spec.Operation) []string {
	names := make([]string, len(operations))
	wanted := map[string]int{}
	asID := map[string]int{}
	for i, op := range operations {
		names[i] = plainName(op)
		wanted[names[i]]++
		asID[op.ID]++
	}
	for i, op := range operations {
		// An id that is legal as it stands goes before a name that was made to look like it.
		isOwn := wanted[names[i]] == 1 || (op.ID == names[i] && asID[op.ID] == 1)
		if !isOwn || len(names[i]) > longestName {
			names[i] = withHash(names[i], op)
		}
	}
	return names
}

func plainName(op *spec.Operation) string {
	if name := legal(op.ID); name != "" {
		return name
	}
	return legal(strings.ToLower(op.Method) + " " + op.Path)
}

func legal(text string) string {
	if !illegalInName.MatchString(text) {
		return text
	}
	return strings.Trim(illegalInName.ReplaceAllString(text, "_"), "_")
}

func withHash(name string, op *spec.Operation) string {
	sum := sha256.Sum256([]byte(op.Method + " " + op.Path))
	suffix := "_" + hex.EncodeToString(sum[:4])
	return name[:min(len(name), longestName-len(suffix))] + suffix
}
