package rank

import (
	"cmp"
	"math"
	"slices"
)

// The two parameters of BM25.
const (
	saturation    = 1.2 // k1: how slowly the repeats of a term stop counting
	lengthPenalty = 0.5 // b: how much less a term counts in a long document
)

// These are the shares by which a score grows when the query has every term of a name, or of a description.
const (
	// With this, "create issue" prefers create_issue to create_issue_comment.
	nameBonus = 0.5
	// With this, "create a repository" prefers the tool that is described so to "Create a file in a repository".
	descriptionBonus = 0.5
)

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
	s.query.read(x, &s.splitter, query)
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
	query    parsedQuery

	documents     int // how many are included
	averageLength float64

	scores  []float64   // by document
	found   []termCount // by document: how many of its terms the query has
	matched []int32     // the documents whose score is not zero
}

func (x *Index) newSearch() *search {
	if s, ok := x.searches.Get().(*search); ok {
		return s
	}
	return &search{
		index:  x,
		query:  parsedQuery{weights: make([]float64, len(x.postings))},
		scores: make([]float64, len(x.names)),
		found:  make([]termCount, len(x.names)),
	}
}

// release wipes the search, and keeps it for the next one.
func (s *search) release() {
	s.included = nil
	s.query.reset()
	clear(s.scores)
	clear(s.found)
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
	// Never zero, as it is a divisor. Documents that have nothing but keys have no length.
	s.averageLength = float64(max(totalLength, 1)) / float64(max(documents, 1))
}

func (s *search) scoreTerms() {
	// The terms that make hits go first, so that the others find every hit.
	for _, term := range s.query.terms {
		if term.makesHits {
			s.score(term)
		}
	}
	for _, term := range s.query.terms {
		if !term.makesHits {
			s.score(term)
		}
	}

	for _, document := range s.matched {
		s.scores[document] *= bonus(s.found[document], s.index.sizes[document])
	}
}

// bonus returns the factor for a document that has size terms, of which the query has found.
func bonus(found, size termCount) float64 {
	ofName := float64(found.name) / float64(max(size.name, 1))
	factor := 1 + nameBonus*ofName
	// A part of a description tells little, as most have a few terms in common with a query.
	if size.description > 0 && found.description == size.description {
		factor += descriptionBonus
	}
	return factor
}

// score adds a term's part of BM25 to the documents that have it.
func (s *search) score(term queryTerm) {
	postings := s.index.postings[term.id]
	weight := term.weight * s.rarity(postings)
	base := saturation * (1 - lengthPenalty)
	perLength := saturation * lengthPenalty / s.averageLength

	for _, p := range postings {
		if s.scores[p.document] == 0 {
			if !term.makesHits || !s.included.has(p.document) {
				continue
			}
			s.matched = append(s.matched, p.document)
		}
		if p.isInName {
			s.found[p.document].name++
		}
		if p.isInDescription {
			s.found[p.document].description++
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
