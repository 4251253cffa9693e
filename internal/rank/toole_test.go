package rank

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"hash/crc32"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestToolE measures recall on ToolE, a set of tools and queries made and labelled by the authors of MetaTool
// (https://github.com/HowieHwong/MetaTool, MIT licence). MCPROC_TOOLE_DIR names a folder with three of its files:
//
//   - tools.json, an object of descriptions by name
//   - queries.csv, with the columns Query and Tool
//   - two-tool-queries.json, a list of objects with the keys "query" and "tool"
//
// Tune on the tuning half alone. With -v the test prints the figures.
func TestToolE(t *testing.T) {
	const leastRecallAt5 = 0.63

	folder := os.Getenv("MCPROC_TOOLE_DIR")
	if folder == "" {
		t.Skip("set MCPROC_TOOLE_DIR to a folder with the ToolE data")
	}
	documents := readTools(t, filepath.Join(folder, "tools.json"))
	tuning, heldOut := halve(readQueries(t, filepath.Join(folder, "queries.csv")))
	var twoTools []labelledQuery
	readJSON(t, filepath.Join(folder, "two-tool-queries.json"), &twoTools)

	index := NewIndex(documents)
	ours := func(query string) []int { return index.Search(query, 5, nil) }
	plain := plainBM25(documents)

	for _, set := range []struct {
		name    string
		queries []labelledQuery
	}{{"tuning", tuning}, {"held-out", heldOut}, {"two-tools", twoTools}} {
		t.Run(set.name, func(t *testing.T) {
			at1, at5 := recall(documents, set.queries, ours)
			plainAt1, plainAt5 := recall(documents, set.queries, plain)
			t.Logf("%d queries: recall@1 %.3f, recall@5 %.3f; plain BM25 %.3f, %.3f", len(set.queries), at1, at5, plainAt1, plainAt5)
			if set.name == "held-out" && at5 < leastRecallAt5 {
				t.Errorf("recall@5 is %.3f, want at least %.2f", at5, leastRecallAt5)
			}
		})
	}
}

type labelledQuery struct {
	Query string   `json:"query"`
	Tools []string `json:"tool"`
}

// halve splits by a checksum of the text, so that a query that the set repeats is never in both halves.
func halve(queries []labelledQuery) (tuning, heldOut []labelledQuery) {
	for _, q := range queries {
		if crc32.ChecksumIEEE([]byte(q.Query))%2 == 0 {
			tuning = append(tuning, q)
		} else {
			heldOut = append(heldOut, q)
		}
	}
	return tuning, heldOut
}

// recall returns the share of the wanted tools that come first, and the share that are among the first five.
func recall(documents []Document, queries []labelledQuery, search func(query string) []int) (at1, at5 float64) {
	wanted := 0.0
	for _, q := range queries {
		wanted += float64(len(q.Tools))
		for place, hit := range search(q.Query) {
			if place >= 5 || !slices.Contains(q.Tools, documents[hit].Name) {
				continue
			}
			at5++
			if place == 0 {
				at1++
			}
		}
	}
	return at1 / wanted, at5 / wanted
}

// plainBM25 is the baseline: the textbook formula over the name and the description, in lower case, with no stems,
// stop words or weights.
func plainBM25(documents []Document) func(query string) []int {
	const k1, b = 1.5, 0.75
	wordPattern := regexp.MustCompile(`[a-z0-9]{2,}`)
	split := func(text string) []string { return wordPattern.FindAllString(strings.ToLower(text), -1) }

	total := float64(len(documents))
	frequencies := map[string]map[int]float64{}
	lengths := make([]float64, len(documents))
	averageLength := 0.0
	for i, document := range documents {
		for _, word := range split(document.Name + " " + document.Description) {
			if frequencies[word] == nil {
				frequencies[word] = map[int]float64{}
			}
			frequencies[word][i]++
			lengths[i]++
		}
		averageLength += lengths[i] / total
	}

	return func(query string) []int {
		scores := map[int]float64{}
		for _, word := range split(query) {
			having := float64(len(frequencies[word]))
			rarity := math.Log1p((total - having + 0.5) / (having + 0.5))
			for i, frequency := range frequencies[word] {
				scores[i] += rarity * frequency * (k1 + 1) / (frequency + k1*(1-b+b*lengths[i]/averageLength))
			}
		}
		return slices.SortedFunc(maps.Keys(scores), func(i, j int) int {
			return cmp.Or(cmp.Compare(scores[j], scores[i]), cmp.Compare(i, j))
		})
	}
}

func readTools(t *testing.T, path string) []Document {
	var descriptions map[string]string
	readJSON(t, path, &descriptions)
	var documents []Document
	for _, name := range slices.Sorted(maps.Keys(descriptions)) {
		documents = append(documents, Document{Name: name, Description: descriptions[name]})
	}
	return documents
}

func readQueries(t *testing.T, path string) []labelledQuery {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	if len(rows) < 2 || !slices.Equal(rows[0], []string{"Query", "Tool"}) {
		t.Fatalf("%s: want the header Query,Tool and then queries", path)
	}
	var queries []labelledQuery
	for _, row := range rows[1:] {
		queries = append(queries, labelledQuery{Query: row[0], Tools: row[1:]})
	}
	return queries
}

func readJSON[T any](t *testing.T, path string, value *T) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, value); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}
