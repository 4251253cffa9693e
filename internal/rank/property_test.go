package rank

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

// vocabulary is small, so that documents share terms and tie often. It has forms of one word, families and stop words.
var vocabulary = strings.Fields(`
	get list show delete remove user users User repo repos repository report issue moon moons own owned the in on me all
	GitHub github oauth2 天气 天 книга книги αρχείο αρχεία café cafe
`)

func randomText(random *rand.Rand, mostWords int, separator string) string {
	words := make([]string, random.IntN(mostWords+1))
	for i := range words {
		words[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	return strings.Join(words, separator)
}

func randomDocuments(random *rand.Rand, count int) []Document {
	documents := make([]Document, count)
	for i := range documents {
		documents[i] = Document{
			Name:        randomText(random, 3, "_"),
			Description: randomText(random, 20, " "),
			Keys:        strings.Fields(randomText(random, 4, " ")),
		}
	}
	return documents
}

func TestHiddenDocumentsChangeNothing(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		documents := randomDocuments(random, 1+random.IntN(40))

		share := random.Float64()
		included := make([]bool, len(documents))
		var visible []Document
		var positions []int // of the visible among all
		for i, document := range documents {
			included[i] = random.Float64() < share
			if included[i] {
				visible = append(visible, document)
				positions = append(positions, i)
			}
		}
		whole := NewIndex(documents)
		part := NewIndex(visible)

		for range 20 {
			limit := 1 + random.IntN(len(documents))
			name := documents[random.IntN(len(documents))].Name
			for _, query := range []string{randomText(random, 6, " "), name, strings.ToUpper(name)} {
				var want []int
				for _, hit := range part.Search(query, limit, nil) {
					want = append(want, positions[hit])
				}
				if got := whole.Search(query, limit, included); !slices.Equal(got, want) {
					t.Fatalf("seed %d, query %q: got %v, want %v", seed, query, got, want)
				}
			}
			if got, want := whole.Topics(limit, included), part.Topics(limit, nil); !slices.Equal(got, want) {
				t.Fatalf("seed %d: got topics %q, want %q", seed, got, want)
			}
		}
	}
}

func TestLimitKeepsTheBest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	index := NewIndex(randomDocuments(random, 50))
	for range 200 {
		query := randomText(random, 4, " ")
		all := index.Search(query, 1<<30, nil)
		for _, limit := range []int{-1, 0, 1, 5, 49} {
			want := all[:min(max(limit, 0), len(all))]
			if got := index.Search(query, limit, nil); !slices.Equal(got, want) {
				t.Fatalf("query %q, limit %d: got %v, want %v", query, limit, got, want)
			}
		}
	}
}

// Searches reuse their working memory, so this also shows that one leaves nothing behind for the next.
func TestConcurrentSearches(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	documents := randomDocuments(random, 30)
	wants := map[string][]int{}
	for range 50 {
		query := randomText(random, 5, " ") + " Ünknown"
		wants[query] = NewIndex(documents).Search(query, 10, nil)
	}

	shared := NewIndex(documents)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for query, want := range wants {
				if got := shared.Search(query, 10, nil); !slices.Equal(got, want) {
					t.Errorf("query %q: got %v, want %v", query, got, want)
				}
			}
		})
	}
	group.Wait()
}

// FuzzName holds that any text, however broken, can be indexed and is found first as a name.
func FuzzName(f *testing.F) {
	for _, seed := range []string{"getUser", "\xff", "`", " ", "e\u0301\u0301", "ー", "ﷺ", "ованный", "'s", "ال"} {
		f.Add(seed, "some text")
	}
	f.Fuzz(func(t *testing.T, name, other string) {
		if name == "" || name == other {
			t.Skip()
		}
		index := NewIndex([]Document{
			{Name: other, Description: name, Keys: []string{name}},
			{Name: name, Description: other},
		})
		if got := index.Search(name, 1, nil); !slices.Equal(got, []int{1}) {
			t.Errorf("got %v, want [1]", got)
		}
		for _, topic := range index.Topics(5, nil) {
			if len(index.Search(topic, 1, nil)) == 0 {
				t.Errorf("the topic %q finds nothing", topic)
			}
		}
	})
}
