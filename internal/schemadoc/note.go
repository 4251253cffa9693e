package schemadoc

import "strings"

// WithNote returns o with a phrase added to its description.
func (o Object) WithNote(phrase string) Object {
	return o.With("description", String(AddSentence(o.Text("description"), phrase)))
}

// AddSentence adds a phrase to a description as a sentence of its own.
func AddSentence(description, phrase string) string {
	if phrase == "" {
		return description
	}
	sentence := strings.ToUpper(phrase[:1]) + phrase[1:] + "."
	switch {
	case description == "":
		return sentence
	case strings.ContainsAny(description[len(description)-1:], ".!?"):
		return description + " " + sentence
	}
	return description + ". " + sentence
}
