package rules

import (
	"slices"
	"strings"
)

// parse reads a tag as the validator does. It finds no fault; [Checker.Vet] does.
func (c *Checker) parse(tag string) *Set {
	if tag == "" || tag == "-" {
		return &Set{Skip: tag == "-"}
	}
	if c.isCircular(tag, nil) {
		return &Set{}
	}
	return nest(c.parseEntries(tag))
}

// parseEntries returns the entries of a tag, with each alias expanded.
func (c *Checker) parseEntries(tag string) []Rule {
	entries := make([]Rule, 0, strings.Count(tag, ",")+1)
	for text := range strings.SplitSeq(tag, ",") {
		if !c.hasOwnAlias(text) {
			entries = append(entries, c.resolve(parseRule(text)))
			continue
		}
		for _, entry := range c.parseEntries(c.aliases[text]) {
			entry.indirect = true
			entries = append(entries, entry)
		}
	}
	return entries
}

// resolve adds what the registry says of a rule.
func (c *Checker) resolve(rule Rule) Rule {
	rule.dialects = c.dialects
	if len(rule.Either) > 0 {
		return c.resolveAlternatives(rule)
	}
	function, registered := c.function(rule.Name)
	if !registered && c.hasOwnAlias(rule.Name) {
		return c.resolveAlias(rule)
	}
	rule.custom = c.isCustom(rule.Name)
	rule.runsOnNil = function.runValidationOnNil
	return rule
}

func (c *Checker) resolveAlternatives(rule Rule) Rule {
	var alternatives []Rule
	for _, alternative := range rule.Either {
		alternative = c.resolve(alternative)
		rule.custom = rule.custom || alternative.custom
		rule.indirect = rule.indirect || alternative.indirect
		if len(alternative.Either) > 0 {
			alternatives = append(alternatives, alternative.Either...)
		} else {
			alternatives = append(alternatives, alternative)
		}
	}
	rule.Either = alternatives
	rule.runsOnNil = alternatives[0].runsOnNil
	return rule
}

// resolveAlias reads an alias that is one of several alternatives, or is given a
// parameter. The validator splices it in, which has a plain meaning only for an
// alias of one entry.
func (c *Checker) resolveAlias(use Rule) Rule {
	entries := c.parseEntries(c.aliases[use.Name])
	rule := entries[0]
	hasParam := use.Text != use.Name
	if len(entries) > 1 || rule.Steers() || (hasParam && len(rule.Either) > 0) {
		use.custom = true
		use.runsOnNil = true // it may be: nothing is known
		return use
	}
	if hasParam {
		rule.Param = use.Param
		rule.Text = use.Text
	}
	rule.indirect = true
	return rule
}

// isCircular reports whether an alias in tag leads back to itself, or to one of
// the aliases above. The validator would overflow the stack.
func (c *Checker) isCircular(tag string, above []string) bool {
	for entry := range strings.SplitSeq(tag, ",") {
		for alternative := range strings.SplitSeq(entry, "|") {
			name, _, _ := strings.Cut(alternative, "=")
			if !c.hasOwnAlias(name) {
				continue
			}
			// A rule of the same name wins over an alias, unless that stands alone.
			if _, registered := c.function(name); registered && name != entry {
				continue
			}
			if slices.Contains(above, name) || c.isCircular(c.aliases[name], append(above, name)) {
				return true
			}
		}
	}
	return false
}

// nest reads "own...,dive,keys,...,endkeys,items...", in which all but the first
// part may be missing.
func nest(entries []Rule) *Set {
	own, inner, dives := cutAt(entries, "dive")
	set := &Set{Rules: own}
	if !dives {
		return set
	}
	if len(inner) > 0 && inner[0].Text == "keys" {
		keys, items, _ := cutAt(inner[1:], "endkeys")
		set.Keys = nest(keys)
		inner = items
	}
	set.Items = nest(inner)
	return set
}

// cutAt is [strings.Cut] for the entries of a tag.
func cutAt(entries []Rule, separator string) (before, after []Rule, found bool) {
	i := slices.IndexFunc(entries, func(r Rule) bool { return r.Text == separator })
	if i < 0 {
		return entries, nil, false
	}
	return entries[:i], entries[i+1:], true
}
