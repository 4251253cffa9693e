package spec

import (
	"slices"
	"strings"
)

const (
	mediaJSON       = "application/json"
	mediaMergePatch = "application/merge-patch+json"
	mediaJSONPatch  = "application/json-patch+json"
	mediaForm       = "application/x-www-form-urlencoded"
	mediaMultipart  = "multipart/form-data"
	mediaText       = "text/plain"
	mediaBytes      = "application/octet-stream"
)

// essence returns a media type in lower case, without its parameters.
func essence(mediaType string) string {
	bare, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(bare))
}

func isJSON(mediaType string) bool {
	bare := essence(mediaType)
	return strings.HasSuffix(bare, "/json") || strings.HasSuffix(bare, "+json") || strings.Contains(bare, "/x-amz-json")
}

// isVague reports whether a media type has a wildcard, or is none at all.
func isVague(mediaType string) bool {
	bare := essence(mediaType)
	return strings.Contains(bare, "*") || !strings.Contains(bare, "/") || strings.ContainsFunc(mediaType, isControl)
}

func isControl(r rune) bool { return r < ' ' || r == 0x7F }

// mayBeJSON reports whether a media type is JSON, or a range that has it.
func mayBeJSON(mediaType string) bool {
	bare := essence(mediaType)
	return isJSON(bare) || bare == "*/*" || bare == "application/*" || !strings.Contains(bare, "/")
}

var textSuffixes = []string{
	"/xml", "+xml", "yaml", "toml", "ndjson", "jsonl", "jsonlines", "json-seq", "graphql", "sql", "javascript", "jwt",
}

func isText(mediaType string) bool {
	bare := essence(mediaType)
	endsIn := func(suffix string) bool { return strings.HasSuffix(bare, suffix) }
	return strings.HasPrefix(bare, "text/") || slices.ContainsFunc(textSuffixes, endsIn)
}

// rank orders media types by how well a model can write them. The best is the lowest.
func rank(mediaType string) int {
	bare := essence(mediaType)
	return slices.Index([]bool{
		bare == mediaJSON,
		bare == mediaMergePatch,
		isJSON(bare) && bare != mediaJSONPatch && !isVague(bare),
		mayBeJSON(bare),
		bare == mediaForm,
		bare == mediaMultipart,
		isText(bare),
		true,
	}, true)
}
