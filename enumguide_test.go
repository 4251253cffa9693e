package mcproc_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcproc/mcproc"
)

type (
	doorState string
	doorLevel int
)

var doorEnums = mcproc.Options{mcproc.Enum[doorState]("open", "shut"), mcproc.Enum[doorLevel](1, 2)}

// changed is a PATCH wrapper.
type changed[T any] struct {
	Set   bool
	Value T
}

func (c *changed[T]) UnmarshalJSON(data []byte) error {
	c.Set = true
	return json.Unmarshal(data, &c.Value)
}

// tidyDoor has a method that only tidies up.
type tidyDoor struct {
	Name  string    `json:"name"`
	State doorState `json:"state"`
	Next  *tidyDoor `json:"next"`
}

func (d *tidyDoor) UnmarshalJSON(data []byte) error {
	type plain tidyDoor
	err := json.Unmarshal(data, (*plain)(d))
	d.Name = strings.TrimSpace(d.Name)
	return err
}

func TestAnEnumHoldsInsideATypeThatDecodesItself(t *testing.T) {
	type patch struct {
		State  changed[doorState]               `json:"state,omitzero"`
		Level  changed[*doorLevel]              `json:"level,omitzero"`
		States changed[[]doorState]             `json:"states,omitzero"`
		ByKey  changed[map[doorLevel]doorState] `json:"byKey,omitzero"`
		Doors  map[string][]changed[tidyDoor]   `json:"doors,omitzero"`
		Door   tidyDoor                         `json:"door,omitzero"`
	}
	const states = `must be one of "open", "shut", got `
	reflected := only(t, modern, taking[patch](doorEnums))
	handWritten := only(t, modern, taking[patch](doorEnums, mcproc.Schema{Input: json.RawMessage(`{"type":"object"}`)}))
	for arguments, want := range map[string]string{
		`{"state":"open","level":2,"states":["shut"],"byKey":{"1":"open"}}`: "ran",
		`{"state":null,"level":null,"door":{"state":"","other":"ajar"}}`:    "ran",
		`{"state":"ajar"}`:                   `state: ` + states + `"ajar"`,
		`{"state":""}`:                       `state: ` + states + `""`,
		`{"level":0}`:                        `level: must be one of 1, 2, got 0`,
		`{"states":["open","ajar"]}`:         `states[1]: ` + states + `"ajar"`,
		`{"byKey":{"3":"open"}}`:             `byKey.3: as a key, must be one of 1, 2, got "3"`,
		`{"door":{"next":{"STATE":"ajar"}}}`: `door.next.STATE: ` + states + `"ajar"`,
		`{"doors":{"a":[{"state":"ajar"}]}}`: `doors.a[0].state: ` + states + `"ajar"`,
	} {
		wantEqual(t, outcome(call(t, reflected, "p", arguments)), want)
		wantEqual(t, outcome(call(t, handWritten, "p", arguments)), want)
	}
	wantEqual(t, outcome(call(t, reflected, "p", `{"level":"2"}`)), "ran")
	wantContains(t, outcome(call(t, reflected, "p", `{"level":"3"}`)), "level: must be one of 1, 2")
}

func TestADialectsDefaultOutsideAnEnumIsIgnored(t *testing.T) {
	type query struct {
		State  doorState   `form:"state,default=ajar"`
		States []doorState `form:"states,default=open;ajar"`
		Level  *doorLevel  `form:"level,default=2"`
	}
	var log logs
	node := echo[query](doorEnums, mcproc.DialectGin)
	session := serve(t, modern, mcproc.Router{"p": node}, &mcproc.RegistrarOptions{Logger: log.logger()})
	wantJSON(t, text(call(t, session, "p", `{}`)), `{"State":"","States":[],"Level":2}`)
	wantContains(t, &log, "is ignored: the field's own type or rules refuse it")
}
