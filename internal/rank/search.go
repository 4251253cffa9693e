package rank

import (
	"cmp"
	"math"
	"slices"
)

// The two parameters of BM25.
const (
	saturation    = 1.2  // k1: how slowly the repeats of a term stop counting
	lengthPenalty = 0.75 // b: how much less a term counts in a long document
)

// stopWordWeight lets a stop word decide between "turn_on" and "turn_off", and little else.
const stopWordWeight = 0.1

// Search returns the positions of at most limit documents that match the query, best first. Ties are broken by name.
// If the query is a document's name, that document comes first.
//
// included has one element for each document, and nil means all. Documents that it leaves out have no effect on the result.
func (x *Index) Search(query string, limit int, included []bool) []int {
	if limit <= 0 {
		return nil
	}
	s := x.newSearch()
	s.included = included
	s.measureDocuments()
	s.readQuery(query)
	s.scoreTerms()
	s.favourNames(query)
	hits := s.best(limit)
	s.release()
	return hits
}

// search is the working memory of one Search. It is reused, so that a search seldom allocates more than its result.
type search struct {
	index    *Index
	included subset
	splitter splitter

	documents     int // how many are included
	averageLength float64

	// The query's terms, each once and in the order of the query. The order of their IDs would depend on documents that
	// are left out, and with it the rounding of a sum.
	terms       []termID
	stopTerms   []termID
	isInQuery   []bool // by termID
	hasRealWord bool   // whether any word of the query is not a stop word

	scores  []float64 // by document
	matched []int32   // the documents whose score is not zero
}

func (x *Index) newSearch() *search {
	if s, ok := x.searches.Get().(*search); ok {
		return s
	}
	return &search{
		index:     x,
		isInQuery: make([]bool, len(x.postings)),
		scores:    make([]float64, len(x.names)),
	}
}

// release wipes the search, and keeps it for the next one.
func (s *search) release() {
	clear(s.scores)
	clear(s.isInQuery)
	s.included = nil
	s.terms = s.terms[:0]
	s.stopTerms = s.stopTerms[:0]
	s.hasRealWord = false
	s.matched = s.matched[:0]
	s.index.searches.Put(s)
}

func (s *search) measureDocuments() {
	included := s.included
	documents := 0
	totalLength := 0
	for document, length := range s.index.lengths {
		if included.has(int32(document)) {
			documents++
			totalLength += int(length)
		}
	}
	s.documents = documents
	s.averageLength = float64(totalLength) / float64(max(documents, 1))
}

func (s *search) readQuery(query string) {
	for word := range s.splitter.words(query) {
		meaning := s.index.lookUp(word)
		if meaning.isStop {
			s.stopTerms = s.appendOnce(s.stopTerms, meaning.term)
			continue
		}
		s.hasRealWord = true
		s.terms = s.appendOnce(s.terms, meaning.term)
	}
}

func (s *search) appendOnce(terms []termID, term termID) []termID {
	if term == noTerm || s.isInQuery[term] {
		return terms
	}
	s.isInQuery[term] = true
	return append(terms, term)
}

func (s *search) scoreTerms() {
	for _, term := range s.terms {
		s.score(term, 1, true)
	}
	// A stop word makes a hit only if the query has nothing else. Otherwise hardly a query would match nothing.
	for _, term := range s.stopTerms {
		s.score(term, stopWordWeight, !s.hasRealWord)
	}
}

// score adds a term's part of BM25 to the documents that have it. Unless makesHits, it adds only to those that already match.
func (s *search) score(term termID, weight float64, makesHits bool) {
	postings := s.index.postings[term]
	weight *= s.rarity(postings)
	base := saturation * (1 - lengthPenalty)
	perLength := saturation * lengthPenalty / s.averageLength

	for _, p := range postings {
		if !s.included.has(p.document) {
			continue
		}
		if s.scores[p.document] == 0 {
			if !makesHits {
				continue
			}
			s.matched = append(s.matched, p.document)
		}
		frequency := float64(p.frequency)
		length := float64(s.index.lengths[p.document])
		s.scores[p.document] += weight * frequency / (frequency + base + perLength*length)
	}
}

// rarity is a term's inverse document frequency, in the form that is above zero even for a term that every document has.
func (s *search) rarity(postings []posting) float64 {
	having := len(postings)
	if included := s.included; included != nil {
		having = 0
		for _, p := range postings {
			if included.has(p.document) {
				having++
			}
		}
	}
	return math.Log1p((float64(s.documents-having) + 0.5) / (float64(having) + 0.5))
}

// favourNames lifts the documents that the query names above all others, and the closest spelling highest.
func (s *search) favourNames(query string) {
	// No sum of BM25 comes near this.
	const step = 1e9

	for _, document := range s.index.byLetters[string(s.splitter.letters(query))] {
		if !s.included.has(document) {
			continue
		}
		closeness := compareName(query, s.index.names[document])
		if closeness == unrelated {
			continue
		}
		if s.scores[document] == 0 {
			s.matched = append(s.matched, document)
		}
		s.scores[document] = step * float64(closeness)
	}
}

func (s *search) best(limit int) []int {
	if len(s.matched) == 0 {
		return nil
	}
	order := func(a, b int) int {
		if s.scores[a] != s.scores[b] {
			return cmp.Compare(s.scores[b], s.scores[a])
		}
		return cmp.Compare(s.index.nameOrder[a], s.index.nameOrder[b])
	}
	// Most matches are worse than the worst hit so far, so this is much cheaper than sorting them all.
	hits := make([]int, 0, min(limit, len(s.matched)))
	for _, match := range s.matched {
		document := int(match)
		if len(hits) == limit {
			if order(document, hits[limit-1]) > 0 {
				continue
			}
			hits = hits[:limit-1]
		}
		place, _ := slices.BinarySearchFunc(hits, document, order)
		hits = slices.Insert(hits, place, document)
	}
	return hits
}
