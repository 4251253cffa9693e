package selection

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/schemadoc"
)

// Argument is the name of the argument that holds the paths.
const Argument = "fields"

// Everything is the path that selects the whole value.
const Everything = "*"

const (
	maxPaths    = 200
	longestPath = 500
)

// Read returns the paths in the argument's value: a list, or one string of paths and
// commas. It returns none for an empty value. The error is an [issue.List].
func Read(argument json.RawMessage) ([]string, error) {
	list, ok := entriesOf(argument)
	if !ok {
		return nil, fault(`must be a list of paths, such as ["name","owner.login"]`)
	}
	var paths []string
	for _, entry := range list {
		for path := range strings.SplitSeq(entry, ",") {
			path = strings.TrimSpace(path)
			if path == "" {
				continue
			}
			if len(paths) == maxPaths || len(path) > longestPath {
				return nil, fault(fmt.Sprintf("must have at most %d paths, of at most %d bytes each", maxPaths, longestPath))
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// listInText matches a list as Python or prose has it: ['a', 'b'] or [a, b]. It does not
// match a path that begins with the mark of a list, such as [].a or [*].a.
var listInText = regexp.MustCompile(`^\s*\[([^\]*].*)\]\s*$`)

// entriesOf reports false unless argument is a string, a list of strings, or null.
func entriesOf(argument json.RawMessage) ([]string, bool) {
	var list []string
	if json.Unmarshal(argument, &list) == nil {
		return list, true
	}
	var text string
	if json.Unmarshal(argument, &text) != nil {
		return nil, false
	}
	if json.Unmarshal([]byte(text), &list) == nil {
		return list, true
	}
	match := listInText.FindStringSubmatch(text)
	if match == nil {
		return []string{text}, true
	}
	return []string{withoutQuotes.Replace(match[1])}, true
}

var withoutQuotes = strings.NewReplacer(`'`, "", `"`, "")

func fault(advice string) issue.List {
	return issue.List{{Path: issue.Path{issue.Key(Argument)}, Advice: advice}}
}

// Select returns the selection of some paths, or an [issue.List] of those that g rules out.
func (g *Guide) Select(paths []string) (*Selection, error) {
	s := &Selection{}
	var issues issue.List
	for i, written := range paths {
		path, found := g.interpret(written)
		at := issue.Path{issue.Key(Argument), issue.Index(i)}
		switch {
		case path == "":
			s.whole = true
		case !found.named && oneItem.MatchString(path):
			issues.Add(at, "cannot pick one item of a list; leave the index out, and the path holds for each")
		case !found.possible:
			issues.Add(at, found.advice(path))
		case !found.named:
			s.doubtful = append(s.doubtful, path)
		}
		s.add(path)
	}
	if s.whole || len(issues) > 0 {
		return nil, issues.Err()
	}
	return s, nil
}

var (
	// eachItem matches what JSONPath and jq write for every item or key.
	eachItem = regexp.MustCompile(`\[\*?\]|(^|\.)\*$|\.\*\B`)
	oneItem  = regexp.MustCompile(`\[-?\d*:?\d+\]`)
)

// interpret returns a path without the marks that models bring from other notations.
func (g *Guide) interpret(written string) (string, finding) {
	if found := g.trace(written); found.named {
		return written, found
	}
	path := eachItem.ReplaceAllString(written, "")
	if path == "$" || strings.HasPrefix(path, "$.") {
		path = path[1:]
	}
	path = strings.Trim(path, ".")
	found := g.trace(path)
	// An older client is shown a result that is no object under a key of its own.
	if bare, isWrapped := strings.CutPrefix(path, schemadoc.ResultKey+"."); isWrapped && !found.possible {
		if inner := g.trace(bare); inner.possible {
			return bare, inner
		}
	}
	return path, found
}
