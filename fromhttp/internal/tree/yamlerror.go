package tree

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// refusedInYAML matches a control character, or a byte that is not UTF-8.
var refusedInYAML = regexp.MustCompile(`[^\t\n\r -~\x{85}\x{A0}-\x{FFFC}\x{10000}-\x{10FFFF}]`)

// brokenStructure matches the errors for which the library counts lines from 0, and mostly gives the enclosing block's.
var brokenStructure = regexp.MustCompile(`^did not find expected (key|node content|'-' indicator|',' or)`)

// explainYAML adds the place or the cause to an error of the library, where it lacks one.
func explainYAML(document []byte, err error) error {
	syntax, ok := errors.AsType[*yaml.ParserError](err)
	if !ok {
		return err
	}
	line := max(syntax.Line, 1) // the library gives none for the first
	err = errors.New("bad YAML: " + syntax.Message)
	switch {
	case strings.Contains(syntax.Message, "exceeded max depth"):
		err = errTooDeep // the library names its own limit, which is far above ours
	case strings.Contains(syntax.Message, "cannot start any token"):
		err = fmt.Errorf("%w, such as a tab, @ or `", err)
	case brokenStructure.MatchString(syntax.Message):
		line = syntax.Line + 1
		err = fmt.Errorf("%w, here or in the block that starts here", err)
	case strings.Contains(syntax.Message, "UTF-8") || strings.Contains(syntax.Message, "control characters"):
		return atRefusedCharacter(document, err)
	}
	return atLine(line, err)
}

func atRefusedCharacter(document []byte, err error) error {
	found := refusedInYAML.FindIndex(document)
	if found == nil {
		return err
	}
	return atOffset(document, found[0], err)
}
