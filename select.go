package mcproc

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/issue"
	"github.com/mcproc/mcproc/internal/schemadoc"
	"github.com/mcproc/mcproc/internal/selection"
)

// Select lets a model ask for only some parts of a tool's result. It adds the optional
// argument "fields": a list of dotted paths, which pass through lists, as in
// items.owner.login. The path "*" is the whole result.
//
// It works on the JSON, so also for an imported tool. The output schema then requires
// nothing. It is no way to keep a secret: that is [Fields]. Other transports, and a tool
// whose result has no keys, stay as they are.
type Select struct {
	_ [0]func()

	// Default holds the paths for a call that names none. If it is empty, such a call
	// gets the whole result.
	Default []string
}

func (s Select) apply(c *config) error {
	c.selects = true
	overrideList(&c.defaultPaths, s.Default)
	return nil
}

// selectableBytes is the most that an output may take before a selection is cut from
// it, unless the limit on results is more.
const selectableBytes = 64 << 20

// selector is what a tool with Select knows of its result.
type selector struct {
	guide     *selection.Guide
	byDefault *selection.Selection
}

// addSelect gives t the argument, if its result has parts to select.
func (t *tool) addSelect() error {
	guide := selection.NewGuide(t.selectableSchema(), t.schema.Output == nil)
	isJSON := t.OutputKind() != OutputNone && t.OutputKind() != OutputFile
	sendsNoJSON := !isJSON && !t.collectsEvents()
	if sendsNoJSON || !guide.HasParts() {
		return nil
	}
	input := schemadoc.Parse(t.input)
	if input.Properties().Get(selection.Argument) != nil {
		return errors.New(`Select adds the argument "fields", but the input has that key; remove Select from this procedure`)
	}
	t.selector = &selector{guide: guide}
	description := "Send only these parts of the result. Each is a path of keys, such as a.b, and passes through lists."
	if len(t.defaultPaths) > 0 {
		var err error
		t.selector.byDefault, err = guide.Select(t.defaultPaths)
		if issues, ok := errors.AsType[issue.List](err); ok {
			return fmt.Errorf("Select.Default: %s", issues[0].Advice)
		}
		description += fmt.Sprintf(" The default is %s; %q sends everything.", strings.Join(t.defaultPaths, ", "), selection.Everything)
	}
	argument := schemadoc.Parse(json.RawMessage(`{"type":"array","items":{"type":"string"}}`)).
		With("description", schemadoc.String(description))
	t.input = input.With("properties", input.Properties().With(selection.Argument, argument.JSON()).JSON()).JSON()
	if t.output != nil {
		t.output = selection.Loosen(t.output)
	}
	return nil
}

// selectableSchema says which paths a result can have. It is nil if nothing is known.
func (t *tool) selectableSchema() json.RawMessage {
	schema := t.resultSchema()
	if !t.collectsEvents() {
		return schema
	}
	// Whatever is known of the events, the keys around them are certain.
	if schema == nil {
		schema = collectedSchema(json.RawMessage(`{}`))
	}
	return schemadoc.Parse(schema).With("additionalProperties", json.RawMessage("false")).JSON()
}

// take splits a call's arguments into the procedure's own, and the selection.
func (s *selector) take(arguments json.RawMessage) (json.RawMessage, *selection.Selection, error) {
	members := membersOf(arguments)
	at := slices.IndexFunc(members, func(m schemadoc.Member) bool { return m.Name == selection.Argument })
	if at < 0 {
		return arguments, s.byDefault, nil
	}
	paths, err := selection.Read(members[at].Value)
	if err != nil {
		return nil, nil, err
	}
	chosen := s.byDefault
	if len(paths) > 0 {
		chosen, err = s.guide.Select(paths)
		if err != nil {
			return nil, nil, err
		}
	}
	return slices.Delete(members, at, at+1).JSON(), chosen, nil
}

// membersOf reads an object, also from inside a string. For anything else it returns
// none, so that the input check gets to say what is wrong.
func membersOf(arguments json.RawMessage) schemadoc.Object {
	if members := schemadoc.Parse(arguments); members != nil {
		return members
	}
	var text string
	// Parse alone would take the good start of a broken object, and lose the rest.
	if json.Unmarshal(arguments, &text) != nil || !json.Valid([]byte(text)) {
		return nil
	}
	return schemadoc.Parse(json.RawMessage(text))
}
