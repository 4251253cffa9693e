package tree

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"
)

// explainYAML words an error of the library as those of JSON are worded.
func explainYAML(document []byte, err error) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return err
	}
	err = errors.New("bad YAML: " + fault.Message)
	switch {
	case strings.Contains(fault.Message, "exceeded max depth"):
		err = errTooDeep // the library names its own limit, which is far above ours
	case strings.Contains(fault.Message, "cannot start any token"):
		err = fmt.Errorf("%w, such as a tab, @ or `", err)
	case fault.Stage == yaml.ReaderStage:
		return atOffset(document, fault.Mark.Index, err) // no lines have been counted yet
	case fault.ContextMark.Line > 0 && fault.ContextMark.Line != fault.Mark.Line:
		err = fmt.Errorf("%w, in what starts at line %d", err, fault.ContextMark.Line)
	}
	return atLine(max(fault.Mark.Line, 1), err)
}
