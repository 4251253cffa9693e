// Package warning gathers what is legal but likely to surprise, and logs one
// record for each kind, however many procedures have it.
package warning

import (
	"fmt"
	"log/slog"
	"slices"
)

// A Warning is one finding about one procedure.
type Warning struct {
	Kind  string // the same for all findings that share a cause and a fix
	Text  string
	Field string // if set, the path of a field, which is all that Text adds to Kind
}

// New returns a warning whose kind is its format.
func New(format string, args ...any) Warning {
	return Warning{Kind: format, Text: fmt.Sprintf(format, args...)}
}

// OfInput returns a warning about a field of an input, or about all of it if path
// is empty. Its kind is text, which must thus be a constant.
func OfInput(path, text string) Warning {
	w := Warning{Kind: text, Text: text, Field: path}
	if path != "" {
		w.Text = fmt.Sprintf("input field %q: %s", path, text)
	}
	return w
}

// mostListed keeps a record readable, and within what log collectors take.
const mostListed = 100

// A Report is the warnings of one load. The zero value is empty.
type Report struct {
	records []*record
}

// record is the first warning of a kind for a logger, and the places of the rest.
type record struct {
	Warning
	logger    *slog.Logger
	procedure string
	count     int
	others    []string
}

// Add notes a warning about a procedure whose logs go to logger.
func (r *Report) Add(logger *slog.Logger, procedure string, w Warning) {
	i := slices.IndexFunc(r.records, func(known *record) bool { return known.Kind == w.Kind && known.logger == logger })
	if i < 0 {
		r.records = append(r.records, &record{Warning: w, logger: logger, procedure: procedure, count: 1})
		return
	}
	first := r.records[i]
	first.count++
	if len(first.others) == mostListed {
		return
	}
	switch {
	case w.Field != "":
		procedure += "(" + w.Field + ")"
	case w.Text != first.Text:
		procedure += "(" + w.Text + ")"
	}
	first.others = append(first.others, procedure)
}

// Log writes the records, in the order in which their kinds were first met.
func (r *Report) Log() {
	for _, first := range r.records {
		attributes := []any{"procedure", first.procedure}
		if first.count > 1 {
			attributes = append(attributes, "count", first.count, "others", first.others)
		}
		first.logger.Warn("mcproc: "+first.Text, attributes...)
	}
}
