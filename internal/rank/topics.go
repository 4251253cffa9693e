package rank

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// topic is a term that names have.
type topic struct {
	documents []int32
	spellings map[string][]int32 // the documents again, by the word that each has for the term
}

// Topics returns at most limit words that many names have, the commonest first. They tell a caller whose query matched
// nothing what there is to search for. A word is in lower case, and otherwise as most names write it.
//
// included is as for [Index.Search].
func (x *Index) Topics(limit int, included []bool) []string {
	type counted struct {
		word  string
		names int
	}
	all := make([]counted, 0, len(x.topics))
	for _, t := range x.topics {
		if names := subset(included).count(t.documents); names > 0 {
			all = append(all, counted{word: t.commonestSpelling(included), names: names})
		}
	}
	slices.SortFunc(all, func(a, b counted) int {
		return cmp.Or(cmp.Compare(b.names, a.names), cmp.Compare(a.word, b.word))
	})

	var words []string
	for _, c := range all {
		if len(words) >= limit {
			break
		}
		words = append(words, c.word)
	}
	return words
}

func (t topic) commonestSpelling(included subset) string {
	commonest := ""
	most := 0
	for word, documents := range t.spellings {
		names := included.count(documents)
		if names > most || (names == most && word < commonest) {
			commonest = word
			most = names
		}
	}
	return commonest
}

func (s subset) count(documents []int32) int {
	count := 0
	for _, document := range documents {
		if s.has(document) {
			count++
		}
	}
	return count
}

func topicsOf(names []string) []topic {
	documentsByWord := map[string][]int32{}
	for document, name := range names {
		for _, word := range topicWords(name) {
			documentsByWord[word] = append(documentsByWord[word], int32(document))
		}
	}

	spellingsByTerm := map[string]map[string][]int32{}
	for word, documents := range documentsByWord {
		term := stem(string(appendFolded(nil, word)))
		if spellingsByTerm[term] == nil {
			spellingsByTerm[term] = map[string][]int32{}
		}
		spellingsByTerm[term][word] = documents
	}

	topics := make([]topic, 0, len(spellingsByTerm))
	for _, spellings := range spellingsByTerm {
		var documents []int32
		for _, some := range spellings {
			documents = append(documents, some...)
		}
		// A name that has a term twice counts once.
		slices.Sort(documents)
		topics = append(topics, topic{documents: slices.Compact(documents), spellings: spellings})
	}
	return topics
}

// topicWords returns the words of a name that are worth suggesting, each once and in lower case.
func topicWords(name string) []string {
	var words []string
	for run, rest := cutRun(norm.NFKC.String(name)); run != ""; run, rest = cutRun(rest) {
		for run != "" {
			var part string
			part, run = cutPart(run)
			word := strings.ToLower(part)
			if isWorthSuggesting(word) && !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
	}
	return words
}

func isWorthSuggesting(word string) bool {
	if stopWords[word] || !strings.ContainsFunc(word, unicode.IsLetter) {
		return false
	}
	return utf8.RuneCountInString(word) > 1 || canBeWord(word)
}
