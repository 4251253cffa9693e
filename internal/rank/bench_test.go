package rank

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// thousandTools is like an imported API: a few verbs, each on many things.
func thousandTools() []Document {
	verbs := strings.Fields("get list create update delete")
	owners := strings.Fields("user team repository project invoice order customer release issue board")
	things := strings.Fields(`comment label attachment webhook secret variable member key avatar setting
		tag note reaction subscription token runner artifact milestone review badge`)

	var documents []Document
	for _, verb := range verbs {
		for _, owner := range owners {
			for _, thing := range things {
				documents = append(documents, Document{
					Name:        verb + "_" + owner + "_" + thing,
					Description: fmt.Sprintf("Use this to %s a %s of the given %s. It needs access to the account.", verb, thing, owner),
					Keys:        []string{owner + "Id", thing + "Id", "page", "limit"},
				})
			}
		}
	}
	return documents
}

func BenchmarkSearch(b *testing.B) {
	documents := thousandTools()
	index := NewIndex(documents)
	included := slices.Repeat([]bool{true, true, true, false}, len(documents)/4)

	for _, query := range []struct{ name, text string }{
		{"short", "create an issue comment"},
		{"new words", "removing labels"},
		{"name", "delete_team_member"},
		{"no match", "weather"},
		{"2000 letters", strings.Repeat("commenting planets, ", 100)},
		{"2000 Chinese", strings.Repeat("查询天气", 500)},
	} {
		b.Run(query.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				index.Search(query.text, 5, included)
			}
		})
	}
}

func BenchmarkTopics(b *testing.B) {
	index := NewIndex(thousandTools())
	b.ReportAllocs()
	for b.Loop() {
		index.Topics(20, nil)
	}
}

func BenchmarkNewIndex(b *testing.B) {
	documents := thousandTools()
	b.ReportAllocs()
	for b.Loop() {
		NewIndex(documents)
	}
}
