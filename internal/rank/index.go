// Package rank finds the tools that a query is about.
//
// It ranks by BM25 over a tool's name, description and input keys. Text is cut into words (split.go), which are folded
// (script.go) and stemmed (stem.go) into terms. Related words count a little (family.go), and a query that is a tool's
// name finds that tool first (name.go).
//
// A caller may leave documents out of any one search, and the result is then exactly that of an index built without them.
// So nothing that depends on the whole set is worked out ahead: how rare a term is, and how long a document is on
// average, are counted in each search.
package rank

import (
	"cmp"
	"slices"
	"sync"
)

// How many times a term counts, by where it stands.
const (
	nameWeight        = 3
	descriptionWeight = 1
	keyWeight         = 0.5
)

// Document is what a search knows of a tool.
type Document struct {
	Name        string
	Description string
	Keys        []string // the names of the tool's input keys
}

// Index is a set of documents that can be searched. It never changes, and is safe for concurrent use.
type Index struct {
	// These have one element for each document.
	names     []string
	nameOrder []int32     // the document's place when all are sorted by name
	sizes     []termCount // how many different terms it has
	lengths   []int32     // the weighted number of words in its name and description

	terms    map[string]termID
	postings [][]posting // by termID, and in the order of the documents

	// words has every word of every document, so that a query seldom needs the stemmer.
	words map[string]analysis

	byLetters map[string][]int32 // the documents, by the letters of their names
	topics    []topic

	searches sync.Pool // of *search
}

// termID stands for a term: what is left of a word after stemming.
type termID int32

// noTerm stands for a term that no document has.
const noTerm termID = -1

// posting says that a document has a term.
type posting struct {
	document        int32
	frequency       float32 // weighted
	isInName        bool
	isInDescription bool
}

// termCount is a number of different terms, by where they stand in a document.
type termCount struct {
	name        int32
	description int32
}

// analysis is what a word means to the index.
type analysis struct {
	term   termID
	family termID // a looser term, which related words share: see familyOf
	isStop bool
}

// NewIndex indexes the documents. Results refer to a document by its position in the slice.
func NewIndex(documents []Document) *Index {
	x := &Index{
		names:     make([]string, len(documents)),
		sizes:     make([]termCount, len(documents)),
		lengths:   make([]int32, len(documents)),
		terms:     map[string]termID{},
		words:     map[string]analysis{},
		byLetters: make(map[string][]int32, len(documents)),
	}
	var splitter splitter
	for i, document := range documents {
		x.names[i] = document.Name
		x.add(int32(i), document, &splitter)
	}
	x.nameOrder = placesWhenSorted(x.names)
	x.topics = topicsOf(x.names)
	return x
}

func (x *Index) add(position int32, document Document, splitter *splitter) {
	letters := string(splitter.letters(document.Name))
	x.byLetters[letters] = append(x.byLetters[letters], position)

	// A name is short and chosen with care, so even its stop words tell: "log_in" is not "log_out".
	for word := range splitter.words(document.Name) {
		meaning := x.learn(word)
		if p := x.count(position, meaning.term, nameWeight); !p.isInName {
			p.isInName = true
			x.sizes[position].name++
		}
		if meaning.family != noTerm {
			x.count(position, meaning.family, nameWeight)
		}
		x.lengths[position] += nameWeight
	}

	for word := range splitter.words(document.Description) {
		meaning := x.learn(word)
		if meaning.isStop {
			continue
		}
		if p := x.count(position, meaning.term, descriptionWeight); !p.isInDescription {
			p.isInDescription = true
			x.sizes[position].description++
		}
		if meaning.family != noTerm {
			x.count(position, meaning.family, descriptionWeight)
		}
		x.lengths[position] += descriptionWeight
	}

	// Keys do not add to the length. The tool that creates an issue has many, and is no less about issues for that.
	for _, key := range document.Keys {
		for word := range splitter.words(key) {
			if meaning := x.learn(word); !meaning.isStop {
				x.count(position, meaning.term, keyWeight)
			}
		}
	}
}

// count records that a term stands in a document, which must be the last one added.
func (x *Index) count(document int32, term termID, weight float32) *posting {
	postings := x.postings[term]
	if len(postings) == 0 || postings[len(postings)-1].document != document {
		postings = append(postings, posting{document: document})
		x.postings[term] = postings
	}
	last := &postings[len(postings)-1]
	last.frequency += weight
	return last
}

// learn analyses a word of a document. Only NewIndex may call it, as it changes the index.
func (x *Index) learn(word []byte) analysis {
	if known, ok := x.words[string(word)]; ok {
		return known
	}
	text := string(word)
	meaning := analyse(text, x.addTerm)
	x.words[text] = meaning
	return meaning
}

// lookUp analyses a word of a query. It remembers nothing, so callers cannot make the index grow.
func (x *Index) lookUp(word []byte) analysis {
	if known, ok := x.words[string(word)]; ok {
		return known
	}
	return analyse(string(word), x.findTerm)
}

func analyse(word string, idOf func(term string) termID) analysis {
	term := stem(word)
	meaning := analysis{term: idOf(term), family: noTerm, isStop: stopWords[word]}
	if family := familyOf(term); family != "" && !meaning.isStop {
		meaning.family = idOf(family)
	}
	return meaning
}

func (x *Index) findTerm(term string) termID {
	if id, ok := x.terms[term]; ok {
		return id
	}
	return noTerm
}

func (x *Index) addTerm(term string) termID {
	if id, ok := x.terms[term]; ok {
		return id
	}
	id := termID(len(x.postings))
	x.terms[term] = id
	x.postings = append(x.postings, nil)
	return id
}

// placesWhenSorted returns the place of each name in a sorted list. Equal names keep their order.
func placesWhenSorted(names []string) []int32 {
	sorted := make([]int, len(names))
	for i := range sorted {
		sorted[i] = i
	}
	slices.SortFunc(sorted, func(a, b int) int {
		return cmp.Or(cmp.Compare(names[a], names[b]), cmp.Compare(a, b))
	})
	places := make([]int32, len(names))
	for place, i := range sorted {
		places[i] = int32(place)
	}
	return places
}

// subset says which documents a caller may see. Nil means all of them.
type subset []bool

// has fails closed: a document past the end of the subset is left out.
func (s subset) has(document int32) bool {
	if s == nil {
		return true
	}
	return int(document) < len(s) && s[document]
}
