package rank

import "unicode/utf8"

// How much a term of a query counts, by where it came from.
const (
	wordWeight     = 1
	familyWeight   = 0.4
	stopWordWeight = 0.1 // enough to decide between "log_in" and "log_out", and little else
)

// parsedQuery is a query as terms.
type parsedQuery struct {
	// terms are in the order of the query. The order of their IDs would depend on documents that are left out, and with it
	// the rounding of a sum.
	terms []queryTerm

	weights []float64 // by termID, to tell a repeat
}

type queryTerm struct {
	id     termID
	weight float64

	// Unless makesHits is set, the term only reorders the hits of others. If "the" or "translate" were enough to find
	// "the_transfer", hardly a query would match nothing, and a caller would not learn that it needs other words.
	makesHits bool
}

func (q *parsedQuery) read(x *Index, splitter *splitter, text string) {
	onlyStopWords := true
	for word := range splitter.words(text) {
		meaning := x.lookUp(word)
		if meaning.isStop {
			q.add(queryTerm{id: meaning.term, weight: stopWordWeight})
			continue
		}
		onlyStopWords = false
		q.add(queryTerm{id: meaning.term, weight: wordWeight, makesHits: true})

		// Most languages of other scripts have no stemmer here, so only its family can find another form of a word.
		isOtherScript := word[0] >= utf8.RuneSelf
		q.add(queryTerm{id: meaning.family, weight: familyWeight, makesHits: isOtherScript})
	}
	if onlyStopWords {
		for i := range q.terms {
			q.terms[i].makesHits = true
		}
	}
}

// add ignores a repeat, unless it weighs more: "owned" has the same stem as the stop word "own".
func (q *parsedQuery) add(term queryTerm) {
	if term.id == noTerm || term.weight <= q.weights[term.id] {
		return
	}
	q.weights[term.id] = term.weight
	q.terms = append(q.terms, term)
}

func (q *parsedQuery) reset() {
	for _, term := range q.terms {
		q.weights[term.id] = 0
	}
	q.terms = q.terms[:0]
}
