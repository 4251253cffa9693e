package main

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// markerLine is a line for some tool, or a field that is commented out.
	markerLine = regexp.MustCompile(`^(\+[a-zA-Z]|@[a-zA-Z]|nolint\b|#nosec\b|` +
		`(go|swagger|lint|revive|nosemgrep|gosec|ts):[a-zA-Z]|\w+\s+\S+\s+` + "`\\w+:\")")
	// trailingMarker is the same at the end of a line of prose.
	trailingMarker = regexp.MustCompile(`\s(//\s*nolint\b|nolint:|(//\s*)?#nosec\b|\+(optional|required)\b|` +
		`\+(kubebuilder|k8s):|@(gotags|inject_tag):).*`)
	// note starts words for maintainers, which run to the end of the paragraph.
	note = regexp.MustCompile(`^(TODO|FIXME|XXX|HACK)\b|^(?i:todo|fixme|bug)[:(]|` +
		`[\s(](TODO|FIXME)[:(]|(?P<stop>[.;])\s+(TODO|FIXME)\b`)

	swagText    = regexp.MustCompile(`(?im)^\s*@(summary|description)[ \t]+(.+)$`)
	listItem    = regexp.MustCompile(`^([-*•]|\d+[.)])\s`)
	capitalized = regexp.MustCompile(`^[A-Z][a-z]+:?$`)
	docLink     = regexp.MustCompile(`(^|\s)\[\*?((?:[a-z]\w*\.)?[A-Z]\w*[a-z]\w*(?:\.\w+)?)\]($|[\s.,;])`)
)

// describe returns the description in the first of the comments that has one. The
// names are those of the thing described: its Go name, and perhaps its JSON key.
func describe(comments []string, names ...string) string {
	for _, comment := range comments {
		comment = strings.Map(printable, comment)
		if text := firstParagraph(comment, names); text != "" {
			return text
		}
		if text := swagDescription(comment); text != "" {
			return text
		}
	}
	return ""
}

// printable drops what a reviewer of the source could not see, but a model would read.
func printable(r rune) rune {
	switch {
	case r == '\n' || r == '\t':
		return r
	case unicode.In(r, unicode.Cc, unicode.Bidi_Control), isUnicodeTag(r):
		return -1
	}
	return r
}

func isUnicodeTag(r rune) bool { return r >= 0xE0000 && r <= 0xE007F }

// firstParagraph returns the first paragraph that has prose. If that ends in a
// colon, the list or the code that it announces comes with it.
func firstParagraph(comment string, names []string) string {
	comment, _, _ = strings.Cut("\n"+comment, "\n---\n") // Kubernetes puts notes for maintainers below this line
	paragraphs := strings.Split(strings.TrimPrefix(comment, "\n"), "\n\n")
	for i, paragraph := range paragraphs {
		isCode := i > 0 && strings.TrimLeft(paragraph, " \t") != paragraph
		text := dropName(prose(paragraph, names), names)
		if isCode || text == "" {
			continue
		}
		if strings.HasSuffix(text, ":") && i+1 < len(paragraphs) {
			text += "\n" + prose(paragraphs[i+1], nil)
		}
		return strings.TrimSpace(text)
	}
	return ""
}

// prose joins the lines of a paragraph, without its markers and notes. The items
// of a list keep their own lines.
func prose(paragraph string, names []string) string {
	var text strings.Builder
	var previous string
	for line := range strings.Lines(paragraph) {
		line = strings.Join(strings.Fields(line), " ")
		isHeading := text.Len() == 0 && isTitle(line, names)
		if isHeading || markerLine.MatchString(line) {
			continue
		}
		line, hasNote := cutNote(trailingMarker.ReplaceAllString(line, ""))
		if listItem.MatchString(line) || endsUnmarkedSentence(previous, line) {
			text.WriteString("\n" + line)
		} else {
			text.WriteString(" " + line)
		}
		if hasNote {
			break
		}
		previous = line
	}
	return docLink.ReplaceAllString(strings.TrimSpace(text.String()), "$1$2$3")
}

// endsUnmarkedSentence reports whether the break between two lines stands for a
// full stop: it comes before a capital, and too early to be a mere wrap.
func endsUnmarkedSentence(line, next string) bool {
	const narrowestWrap = 70
	word, _, _ := strings.Cut(next, " ")
	last, _ := utf8.DecodeLastRuneInString(line)
	return unicode.IsLetter(last) && capitalized.MatchString(word) && len(line)+len(word) < narrowestWrap
}

// isTitle reports whether a line only names the thing, as swag's "ListUsers godoc" does.
func isTitle(line string, names []string) bool {
	first, rest, _ := strings.Cut(line, " ")
	if rest == "godoc" || line == "godoc" {
		return true
	}
	return slices.Contains(names, first) && (rest == "" || rest == "...")
}

func cutNote(line string) (before string, found bool) {
	match := note.FindStringSubmatchIndex(line)
	if match == nil {
		return line, false
	}
	afterStop := match[2*note.SubexpIndex("stop")+1] // -1 if there is none
	return strings.TrimRight(line[:max(match[0], afterStop)], " /;"), true
}

// swagDescription returns a comment's @Summary, and then its @Description.
func swagDescription(comment string) string {
	var summary, lines []string
	for _, match := range swagText.FindAllStringSubmatch(comment, -1) {
		if strings.EqualFold(match[1], "summary") {
			summary = append(summary, match[2])
		} else {
			lines = append(lines, match[2])
		}
	}
	title := capitalize(prose(strings.Join(summary, "\n"), nil))
	description := capitalize(prose(strings.Join(lines, "\n"), nil))

	title = strings.TrimSuffix(title, ".")
	switch {
	case description == "":
		return title
	case strings.HasPrefix(strings.ToLower(description), strings.ToLower(title)):
		return description
	}
	return title + ". " + description
}
