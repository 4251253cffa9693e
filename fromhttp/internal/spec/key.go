package spec

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
)

const longestKey = 64

var refusedInKey = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// assignKeys gives each parameter a key of its own that clients take. The keys do
// not depend on the order in which the document lists the parameters.
func assignKeys(parameters []Parameter, hasBody bool) {
	var ranked []*Parameter
	for i := range parameters {
		ranked = append(ranked, &parameters[i])
	}
	slices.SortFunc(ranked, func(a, b *Parameter) int {
		return cmp.Or(slices.Index(locations, a.In)-slices.Index(locations, b.In), strings.Compare(a.Name, b.Name))
	})

	taken := map[string]bool{BodyKey: hasBody}
	claim := func(p *Parameter, key string) {
		if p.Key == "" && key != "" && len(key) <= longestKey && !taken[key] {
			p.Key = key
			taken[key] = true
		}
	}
	// A name that is fine as it is comes before any that is made to look like it.
	for _, p := range ranked {
		if !refusedInKey.MatchString(p.Name) && plainKey(p.Place) == strings.Trim(p.Name, "_") {
			claim(p, p.Name)
		}
	}
	for _, p := range ranked {
		if p.Key != "" {
			continue
		}
		plain := plainKey(p.Place)
		claim(p, plain)
		claim(p, strings.TrimPrefix(plain+"_"+string(p.In), "_"))
		for sum := crc32.ChecksumIEEE([]byte(p.Name)); p.Key == ""; sum++ {
			suffix := fmt.Sprintf("_%08x", sum)
			claim(p, plain[:min(len(plain), longestKey-len(suffix))]+suffix)
		}
	}
}

// comparisons keep the meaning of names such as Twilio's "DateSent<".
var comparisons = strings.NewReplacer("<=", "_lte", ">=", "_gte", "<", "_lt", ">", "_gt", "!", "_not")

// plainKey makes "filter_name" of "filter[name]", and "top" of "$top".
func plainKey(place Place) string {
	name := place.Name
	if place.In == InPath {
		name = bareName(name)
	}
	return strings.Trim(refusedInKey.ReplaceAllString(comparisons.Replace(name), "_"), "_")
}
