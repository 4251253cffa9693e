package shape

// This file applies what dialects say of fields and types.

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/dialect"
	"github.com/mcproc/mcproc/internal/fieldtag"
	"github.com/mcproc/mcproc/internal/warning"
)

// Dialects returns the dialects under which s was worked out.
func (s *Shape) Dialects() dialect.List {
	if s.set == nil {
		return nil
	}
	return s.set.Dialects
}

// fieldsOf is [Fields], with the keys that dialects give to an input.
func (o Options) fieldsOf(t reflect.Type) []Field {
	found := candidates(t)
	if o.Input && len(o.Dialects) > 0 {
		o.rename(found)
	}
	return winners(found)
}

// rename gives fields the keys that dialects have for them. A key that is taken
// stays with its field, and the other keeps its Go name. A field that is shadowed
// stays so, since shadowing is a way to keep a field from callers.
func (o Options) rename(found []Field) {
	taken := map[string]bool{}
	depths := map[string]int{}
	for i := range found {
		f := &found[i]
		if _, met := depths[f.Name]; !met {
			depths[f.Name] = len(f.Via) // the shallowest come first
		}
		if len(f.Via) == depths[f.Name] {
			f.wantedKey = o.Dialects.Read(f.Go).Key
		}
		if f.wantedKey == "" || f.wantedKey == f.Name {
			taken[f.Name] = true
		}
	}
	for i := range found {
		f := &found[i]
		if f.wantedKey != "" && !taken[f.wantedKey] {
			taken[f.wantedKey] = true
			f.Name = f.wantedKey
			f.named = true
		}
	}
}

// dialectAccess returns what dialects say of f, and of the embedded fields above it.
func (o Options) dialectAccess(f *Field) fieldtag.Access {
	var joined fieldtag.Access
	if len(o.Dialects) == 0 {
		return joined
	}
	// A struct that a form skips may still have fields that are bound from JSON.
	jsonName, _ := parseTag(f.Go.Tag.Get("json"))
	for _, field := range append(slices.Clip(f.Via), f.Go) {
		reading := o.Dialects.Read(field)
		joined = joined.Join(reading.Access)
		if o.Input && reading.Unbound && jsonName == "" {
			joined.Hidden = true
		}
	}
	return joined
}

// describeByDialects adds the keywords that dialects have for f, but for those
// that its own tag overrides.
func (o Options) describeByDialects(f *Field, own fieldtag.Tag) {
	if len(o.Dialects) == 0 {
		return
	}
	reading := o.Dialects.Read(f.Go)
	f.Optional = f.Optional || reading.IsOptional()
	for _, k := range dialect.Without(reading.Keywords, own.Keywords) {
		f.Tag.Keywords = append(f.Tag.Keywords, k)
		f.Tag.Foreign = append(f.Tag.Foreign, k.Name)
		if k.Name == "format" && reading.ChecksFormat {
			f.CheckedFormat = k.Value
		}
	}
}

// nullConversion returns how a type like sql.NullString travels under DialectSQL.
// It is nil for any other type, and for one with JSON or text methods.
func (set *Set) nullConversion(v variant) *dialect.Conversion {
	if v.unconverted || !set.Dialects.Has(dialect.SQL) || set.hasOwnForm(v.Type) {
		return nil
	}
	// Flattened, a value would escape the option that withholds it.
	if len(set.Policies[v.Type]) > 0 {
		return nil
	}
	return dialect.NullConversion(v.Type)
}

// fieldShape returns the shape of f, which in an input may have a time format.
func (set *Set) fieldShape(f *Field) *Shape {
	usual := set.build(variant{Type: f.Go.Type})
	if !set.Input || len(set.Dialects) == 0 {
		return usual
	}
	conversion, err := set.Dialects.Read(f.Go).Time.Conversion()
	if err != nil {
		f.doubt = fmt.Errorf("its time format is ignored: %w", err)
	}
	if conversion == nil {
		return usual
	}
	return set.withTimeFormat(usual, conversion)
}

// withTimeFormat returns a copy of s in which a time.Time is converted, also behind
// a pointer or in a list. It returns s if there is none, or the user converts it.
func (set *Set) withTimeFormat(s *Shape, conversion *dialect.Conversion) *Shape {
	if s.Kind == Time {
		wire := set.build(variant{Type: conversion.Wire})
		return &Shape{Kind: Converted, Type: s.Type, From: s.Type, Elem: wire, ByDialect: conversion, set: set}
	}
	// Only a named type can hold itself, and only one that does is unfinished here.
	holdsOne := (s.Kind == Pointer || s.Kind == List) && s.Type.Name() == "" && s.Elem != nil
	if !holdsOne {
		return s
	}
	outer := *s
	outer.Elem = set.withTimeFormat(s.Elem, conversion)
	return &outer
}

// DialectWarnings returns the tags in s that have no effect: those that a dialect
// in use could not follow, and the first that each other dialect would read.
// ruleTags are the tags that validators read.
func (s *Shape) DialectWarnings(ruleTags []string) []warning.Warning {
	var warnings []warning.Warning
	add := func(kind, path string, err error) {
		warnings = append(warnings, warning.Warning{Kind: kind, Text: FieldError(path, err).Error()})
	}
	s.walk(func(part *Shape, path string) {
		for i := range part.Fields {
			f := &part.Fields[i]
			if f.wantedKey != "" && f.wantedKey != f.Name {
				err := fmt.Errorf("another field has the key %q, so this one keeps its Go name", f.wantedKey)
				add("two fields have one key", Join(path, f.Name), err)
			}
			if f.doubt != nil {
				add("a time format is ignored", Join(path, f.Name), f.doubt)
			}

			known := dialect.Known{Input: part.set.Input, Key: f.Name, Keywords: f.Tag.Keywords, RuleTags: ruleTags}
			unread, found := part.set.Dialects.Unread(f.Go, known)
			if !found {
				continue
			}
			advice := "add the option " + strings.Join(unread.Options, " or ")
			if !slices.ContainsFunc(warnings, func(w warning.Warning) bool { return w.Kind == advice }) {
				add(advice, Join(path, f.Name), fmt.Errorf("its %s tag is not read; %s", unread.Tag, advice))
			}
		}
	})
	return warnings
}
