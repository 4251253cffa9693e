package main

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A comment starts with its subject's Go name, which means nothing to a caller. But
// the name may also be an ordinary word of the sentence, as in "Name of the owner"
// or "List planets". These words tell the two apart.
var (
	// copulas go with the name: "Name is the title" becomes "The title".
	copulas = strings.Fields("is are")
	// verbs can follow a subject, and are seldom nouns.
	verbs = strings.Fields(`accepts adds allows applies can cannot contains corresponds creates defaults defines deletes
		denotes describes determines disables does enables fetches filters finds gets gives goes handles has holds
		identifies indicates inserts lists looks may means must provides refers removes represents retrieves returns
		saves searches sends sets should specifies tells will`)
	// objectStarts show that the word before them, if it ends in s, is a verb.
	objectStarts = strings.Fields("a an the all any each every one its this whether how what which")
	// joiners tie the name to the rest of a phrase.
	joiners = strings.Fields(`and as at by for from if in of on or per that to used when where which with without`)
	// separators stand between a name and its description.
	separators = []string{"-", "--", "–", "—", ":"}
)

// dropName removes a leading name from text, if what is left still reads well.
func dropName(text string, names []string) string {
	first, rest, _ := strings.Cut(text, " ")
	name := strings.TrimRight(first, ":.")
	isName := slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
	if !isName {
		return text
	}
	second, afterSecond, _ := strings.Cut(rest, " ")
	third, _, _ := strings.Cut(afterSecond, " ")

	switch {
	case slices.Contains(copulas, second), slices.Contains(separators, second):
		return capitalize(afterSecond)
	case name != first, rest == "", slices.Contains(verbs, second):
		return capitalize(rest)
	case strings.HasSuffix(second, "ly") && slices.Contains(verbs, third): // "Name uniquely identifies"
		return capitalize(rest)
	case strings.EqualFold(second, name+"s"): // "Update updates"
		return capitalize(rest)
	case slices.Contains(joiners, second):
		return text
	case strings.HasSuffix(second, "s") && !strings.HasSuffix(second, "ss") && slices.Contains(objectStarts, third):
		return capitalize(rest)
	case isCompound(name) && !slices.Contains(objectStarts, second) && startsWithLetter(second):
		return capitalize(rest)
	}
	return text
}

// isCompound reports whether name has several words, as GetUser has, and so cannot
// be a word of the sentence.
func isCompound(name string) bool {
	firstLower := strings.IndexFunc(name, unicode.IsLower)
	return firstLower >= 0 && strings.ContainsFunc(name[firstLower:], unicode.IsUpper)
}

func startsWithLetter(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsLetter(first)
}

// capitalize starts text with a capital, unless its first word is a name such as iOS.
func capitalize(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if text == "" || isCompound(word) || strings.ContainsAny(word, "_/") {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
