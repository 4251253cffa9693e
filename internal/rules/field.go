package rules

// This file works out what a tag means on the field that it stands on.

import (
	"reflect"
	"slices"

	"github.com/mcproc/mcproc/internal/shape"
)

// Of returns the rules that can refuse what a caller sends for a field. They are shared,
// and must not be changed.
func (c *Checker) Of(f *shape.Field) *Set {
	if known, ok := c.byField.Load(f); ok {
		return known.(*Set)
	}
	set := c.effective(f)
	c.byField.Store(f, set)
	return set
}

func (c *Checker) effective(f *shape.Field) *Set {
	set := c.declared(f.Owner, f.Go)
	if len(set.Rules) == 0 && set.Items == nil {
		return set
	}
	markWithheld(set, f, f.Shape)
	c.prune(set, f.Go.Type)
	c.markSparedZero(set, f)
	return set
}

// Unreached reports whether an embedded struct above f turns its rules off.
func (c *Checker) Unreached(f *shape.Field) bool {
	owner := f.Parent.Type
	for _, via := range f.Via {
		if c.declared(owner, via).Shallow() {
			return true
		}
		owner = shape.Indirect(via.Type)
	}
	return false
}

// tagOf returns the tag that the validator reads for a field of owner.
func (c *Checker) tagOf(owner reflect.Type, field reflect.StructField) (tag string, isMapRule bool) {
	if tag, ok := c.mapRules[owner][field.Name]; ok {
		return tag, true
	}
	return field.Tag.Get(c.tagName), false
}

// declared returns all the rules of a field of owner.
func (c *Checker) declared(owner reflect.Type, field reflect.StructField) *Set {
	tag, isMapRule := c.tagOf(owner, field)
	if !c.readable {
		return unknownRules(tag)
	}
	set := c.parse(tag)
	if isMapRule {
		for rule := range set.all {
			rule.indirect = true
		}
	}
	c.markTypes(set, field.Type)
	set.hasStandIn = c.standsInWithin(field.Type)
	set.undived = c.isGins && set.holdsUndived(field.Type)
	return set
}

// unknownRules stands for a tag whose meaning cannot be known. It restricts
// nothing, and may say that its key is optional.
func unknownRules(tag string) *Set {
	if tag == "" {
		return &Set{Skip: true}
	}
	return &Set{Skip: true, Rules: []Rule{parseRule("omitempty")}}
}

// markTypes notes in each rule what kind of value it is on.
func (c *Checker) markTypes(set *Set, declared reflect.Type) {
	if set == nil {
		return
	}
	if c.standsIn(declared) {
		for rule := range set.all {
			rule.mark(func(r *Rule) { r.onStandIn = true })
		}
		for i := range set.Rules {
			set.Rules[i].mark(func(r *Rule) { r.onNull = c.isNull(declared) })
		}
		return
	}
	t := shape.Indirect(declared)
	isScalar := !isContainer(t) && t.Kind() != reflect.Interface
	for i := range set.Rules {
		set.Rules[i].mark(func(r *Rule) { r.onScalar = isScalar })
	}
	if isContainer(t) {
		c.markTypes(set.Items, t.Elem())
	}
	if t.Kind() == reflect.Map {
		c.markTypes(set.Keys, t.Key())
	}
}

// mark changes r and each of its alternatives.
func (r *Rule) mark(change func(*Rule)) {
	change(r)
	for i := range r.Either {
		change(&r.Either[i])
	}
}

// prune removes the rules that refuse no call.
func (c *Checker) prune(set *Set, declared reflect.Type) {
	if set == nil {
		return
	}
	if stop := slices.IndexFunc(set.Rules, Rule.stopsAtStruct); stop >= 0 {
		set.Rules = set.Rules[:stop+1]
		set.Keys = nil
		set.Items = nil
	}
	requiresStruct := len(set.Rules) > 0 && set.Rules[0].Name == "required" && isRecord(declared)
	if requiresStruct && !c.standsIn(declared) && c.ignoresRequiredStruct() {
		set.Rules = set.Rules[1:]
	}
	set.Rules = slices.DeleteFunc(set.Rules, Rule.isExcused)

	t := shape.Indirect(declared)
	if isContainer(t) {
		c.prune(set.Items, t.Elem())
	}
	if t.Kind() == reflect.Map {
		c.prune(set.Keys, t.Key())
	}
}

// markSparedZero finds the rules that omitempty or omitzero lets a zero value
// past, and that would refuse it. Their keywords would refuse it all the same,
// unless it can be taken for an absent key.
func (c *Checker) markSparedZero(set *Set, f *shape.Field) {
	t := shape.Indirect(f.Go.Type)
	omit := set.omitOfZero(f.Go.Type)
	if omit < 0 || set.zeroMeansAbsent(omit, f) {
		return
	}
	for i := omit + 1; i < len(set.Rules); i++ {
		rule := &set.Rules[i]
		rule.sparesZero = rule.HasKeywords() && c.refuses(*rule, empty(t), f.Owner)
	}
	if t.Kind() == reflect.Array { // the one container that has items while it is zero
		for rule := range set.Items.all {
			rule.sparesZero = true
		}
	}
}

// omitOfZero returns the index of the rule that lets a caller's "", 0 or [] past
// the rules after it, or -1.
func (s *Set) omitOfZero(declared reflect.Type) int {
	return slices.IndexFunc(s.Rules, func(r Rule) bool { return r.OmitsZero(isNilable(declared) || r.onNull) })
}

// zeroMeansAbsent reports whether the zero value that the rule at index omit lets
// past may be read as f being left out.
func (s *Set) zeroMeansAbsent(omit int, f *shape.Field) bool {
	if isContainer(shape.Indirect(f.Go.Type)) || (f.Tag.Has("required") && !f.Tag.Has("default")) {
		return false
	}
	isPointer := f.Go.Type.Kind() == reflect.Pointer
	if first := s.Rules[0]; isPointer && !first.Omits() && !first.runsOnNil {
		return false // the first rule refuses nil
	}
	// Where the field's own tag does not show the rule, a zero reaches the handler
	// as it was sent, so it may become neither a default nor nil.
	absenceDiffers := f.Tag.Has("default") || isPointer || f.BehindPointer()
	return !s.Rules[omit].indirect || !absenceDiffers
}

// empty returns the emptiest t that a caller can send.
func empty(t reflect.Type) reflect.Value {
	switch t.Kind() {
	case reflect.Slice:
		return reflect.MakeSlice(t, 0, 0)
	case reflect.Map:
		return reflect.MakeMap(t)
	}
	return reflect.Zero(t)
}
