package probe

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// scalarFindings returns a finding for each type of scalar that was read.
func scalarFindings(s subject, trials []trial) []finding {
	byType := map[string][]trial{}
	for _, t := range trials {
		// The first member of an enum is a zero value, and leaves no trace.
		isOwn := t.err == nil && !slices.Contains(scalarSamples, t.sample)
		if t.read || isOwn {
			byType[kindOf(t.sample)] = append(byType[kindOf(t.sample)], t)
		}
	}

	var findings []finding
	if numbers := byType[Number]; numbers != nil {
		findings = append(findings, finding{numberForm(s, numbers), numbers})
	}
	if texts := byType[String]; texts != nil {
		findings = append(findings, finding{stringForm(s, texts), texts})
	}
	if booleans := byType[Boolean]; booleans != nil {
		findings = append(findings, finding{Form{Type: Boolean}, booleans})
	}
	return findings
}

func numberForm(s subject, trials []trial) Form {
	// A method that reads 1.5 as 1 is not meant for fractions.
	if t, ok := trialOf(trials, fraction); ok && !equal(t.value, s.try("1").value) {
		return Form{Type: Number}
	}
	form := Form{Type: Integer, Range: rangeOf(s)}
	if _, ok := trialOf(trials, whole); !ok {
		form.Examples = samplesOf(trials)
	}
	return form
}

var integerRanges = []Range{
	{math.MinInt32, math.MaxInt32}, {0, math.MaxUint32},
	{math.MinInt16, math.MaxInt16}, {0, math.MaxUint16},
	{math.MinInt8, math.MaxInt8}, {0, math.MaxUint8},
}

// rangeOf returns the range of a Go integer type, if the subject takes just that.
func rangeOf(s subject) *Range {
	takes := func(n int64) bool { return s.try(strconv.FormatInt(n, 10)).err == nil }
	for _, r := range integerRanges {
		if !takes(r.Max+1) && takes(r.Max) && takes(r.Min) && !takes(r.Min-1) {
			return &r
		}
	}
	return nil
}

func stringForm(s subject, trials []trial) Form {
	var common, own []trial
	for _, t := range trials {
		if slices.Contains(scalarSamples, t.sample) {
			common = append(common, t)
		} else {
			own = append(own, t)
		}
	}

	if _, readsWord := trialOf(common, word); readsWord {
		// An enum may read every other word as its member "unknown".
		if zero := reflect.Zero(s.t); zero.CanInt() || zero.CanUint() {
			return Form{Type: String, Examples: samplesOf(own)}
		}
		return Form{Type: String}
	}
	if format := formatOf(s, common); format != "" {
		return Form{Type: String, Format: format}
	}
	if len(common) == 0 {
		return ownStringForm(own)
	}

	// A careless parser makes something of any digits. What comes back as it was sent was understood.
	understood := slices.DeleteFunc(slices.Clone(common), func(t trial) bool { return write(t.value) != t.sample })
	if len(understood) > 0 {
		common = understood
	}
	return Form{Type: String, Examples: samplesOf(common)}
}

// ownStringForm is the form of a type that read only the strings which it wrote.
func ownStringForm(own []trial) Form {
	form := Form{Type: String, Examples: samplesOf(own)}
	if new(time.Time).UnmarshalJSON([]byte(own[0].sample)) == nil {
		form.Format = "date-time" // with some demand of its own, such as six decimals
	}
	return form
}

// formatOf returns the format that a schema has for the strings that were read.
func formatOf(s subject, trials []trial) string {
	// A parser of something else may take a date, but the day then makes no difference.
	readsDay := func(sample string) bool {
		t, ok := trialOf(trials, sample)
		nextDay := s.try(strings.Replace(sample, "-01", "-02", 1))
		return ok && nextDay.read && !equal(t.value, nextDay.value)
	}
	_, readsUUID := trialOf(trials, uuid)
	switch {
	case readsDay(dateTime) && readsDay(date) && write(s.try(dateTime).value) == date:
		return "date" // it would drop the time of day
	case readsDay(dateTime):
		return "date-time"
	case readsDay(date):
		return "date"
	case readsUUID && len(trials) == 1:
		return "uuid"
	}
	return ""
}

func trialOf(trials []trial, sample string) (trial, bool) {
	i := slices.IndexFunc(trials, func(t trial) bool { return t.sample == sample })
	if i < 0 {
		return trial{}, false
	}
	return trials[i], true
}

// samplesOf returns the distinct samples that are short enough to show.
func samplesOf(trials []trial) []string {
	const longest = 80
	var samples []string
	for _, t := range trials {
		if len(t.sample) <= longest && !slices.Contains(samples, t.sample) {
			samples = append(samples, t.sample)
		}
	}
	return samples
}

var nouns = map[string]string{
	Boolean: "true or false",
	Integer: "an integer",
	Number:  "a number",
	String:  "a string",
	Array:   "an array",
	Object:  "an object",
}

var formatPhrases = map[string]string{
	"date-time": "a date and time such as " + dateTime + " (RFC 3339)",
	"date":      "a date such as " + date,
	"uuid":      "a UUID such as " + uuid,
}

// Phrase completes "must be". It is "" for a wrapper.
func (f Form) Phrase() string {
	switch {
	case len(f.Examples) > 0:
		return "a value such as " + strings.Join(f.Examples, ", ")
	case f.Format != "":
		return formatPhrases[f.Format]
	case f.Range != nil:
		return "an integer from " + strconv.FormatInt(f.Range.Min, 10) + " to " + strconv.FormatInt(f.Range.Max, 10)
	}
	return nouns[f.Type]
}

// SharesTypeWith reports whether a JSON value is of the form's type, if an integer
// counts as any number.
func (f Form) SharesTypeWith(value []byte) bool { return widen(f.Type) == kindOf(string(value[:1])) }

// Advice completes "must be" for a value that the type refused. It is "" if the
// value looks just as the guide says, so that the guide would not help.
func (g *Guide) Advice(refused []byte) string {
	var phrases []string
	for _, form := range g.Forms {
		isFraction := form.Type == Integer && strings.ContainsAny(string(refused), ".eE")
		saysOnlyType := form.Phrase() == nouns[form.Type]
		if form.Inner != nil || (saysOnlyType && form.SharesTypeWith(refused) && !isFraction) {
			return ""
		}
		phrases = append(phrases, form.Phrase())
	}
	return strings.Join(phrases, " or ")
}
