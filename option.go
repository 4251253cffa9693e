package mcproc

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/codec"
	"github.com/mcproc/mcproc/internal/doccomment"
)

// An Option configures one procedure. Given to [Group], it configures every procedure
// below a node. Many structs are options, such as [Meta], [Tool], [Fields] and [Task].
//
// Options apply from the outermost group inward, then left to right. A field
// that is not zero overrides an earlier one. Tags, declared errors,
// interceptors, scopes and [Visible] tests accumulate.
type Option interface {
	apply(c *config) error
}

// Options is a bundle of options: a shared base, or a plugin.
type Options []Option

func (o Options) apply(c *config) error { return errors.Join(c.add(o)...) }

type optionFunc func(c *config) error

func (f optionFunc) apply(c *config) error { return f(c) }

// Value attaches the application's own metadata, for filters and interceptors to
// read with [Endpoint.Value]. Like a context's, key must be comparable.
func Value(key, value any) Option {
	return optionFunc(func(c *config) error {
		if key == nil || !reflect.ValueOf(key).Comparable() {
			return fmt.Errorf("the key of Value is a %T; use a comparable key, such as an empty struct", key)
		}
		c.values = appended(c.values, keyValue{key, value})
		return nil
	})
}

type keyValue struct{ key, value any }

// config is the options in force at a place in the tree. It is copied on the way
// down, so its slices are only ever extended through appended.
type config struct {
	meta       Meta
	tool       Tool
	resource   Resource
	prompt     Prompt
	schema     Schema
	validation Validation
	confirm    confirmRule
	task       taskRule
	collect    int // the limit of Collect, or 0
	opaque     []func(reflect.Type) bool
	logger     *slog.Logger

	app          App
	hasApp       bool
	selects      bool
	defaultPaths []string // of Select

	wireSettings []codec.Setting // Convert, and all else that changes how a type travels
	docs         []*doccomment.Index
	interceptors []Interceptor
	values       []keyValue
	visible      []visibilityTest
	scopes       []string
	declared     []ErrorSpec
	completers   []completer

	own                 roles // which of Tool, Resource and Prompt the procedure itself has
	inheritedCompleters int   // how many of completers come from groups

	pathPrefix  string
	prefixDepth int // router keys above the innermost group with a prefix
}

func (c *config) add(options []Option) (mistakes []error) {
	for _, option := range options {
		if isNil(option) {
			mistakes = append(mistakes, errors.New("an option is nil; remove it"))
			continue
		}
		if err := option.apply(c); err != nil {
			mistakes = append(mistakes, err)
		}
	}
	return mistakes
}

// closeGroup turns what a group's options set into defaults for its procedures.
func (c *config) closeGroup(depth int) (mistakes []error) {
	for _, unique := range []struct {
		name  string
		value *string
	}{
		{"Meta.OperationID", &c.meta.OperationID},
		{"Tool.Name", &c.tool.Name},
		{"Prompt.Name", &c.prompt.Name},
		{"Resource.Name", &c.resource.Name},
		{"Resource.URI", &c.resource.URI},
		{"Resource.URITemplate", &c.resource.URITemplate},
	} {
		if *unique.value != "" {
			mistakes = append(mistakes, fmt.Errorf("%s %q is set on a group; set it on one procedure", unique.name, *unique.value))
			*unique.value = ""
		}
	}
	if c.meta.Path != "" {
		c.pathPrefix = joinPaths(c.pathPrefix, c.meta.Path)
		c.prefixDepth = depth
		c.meta.Path = ""
	}
	c.own = roles{} // on a group, Tool and its kin only give defaults
	c.inheritedCompleters = len(c.completers)
	return mistakes
}

// closeProcedure puts the groups' prefix before the procedure's own path.
func (c *config) closeProcedure(path []string) {
	if c.pathPrefix == "" {
		return
	}
	own := cmp.Or(c.meta.Path, strings.Join(path[c.prefixDepth:], "/"))
	c.meta.Path = joinPaths(c.pathPrefix, own)
}

func joinPaths(prefix, path string) string {
	path = strings.TrimPrefix(path, "/")
	if path == "" && prefix != "" {
		return prefix
	}
	return strings.TrimSuffix(prefix, "/") + "/" + path
}

// override sets a field unless value is zero.
func override[T comparable](field *T, value T) {
	var zero T
	if value != zero {
		*field = value
	}
}

// overrideFlag copies the flag, which stays the caller's to change.
func overrideFlag(field **bool, value *bool) {
	if value != nil {
		*field = new(*value)
	}
}

func overrideList[S ~[]E, E any](field *S, value S) {
	if len(value) > 0 {
		*field = slices.Clone(value)
	}
}

func isSet(flag *bool) bool { return flag != nil && *flag }

func isOff(flag *bool) bool { return flag != nil && !*flag }

// appended never writes into list, which a sibling in the tree may share.
func appended[T any](list []T, items ...T) []T { return append(slices.Clip(list), items...) }

// appendedOnce adds the items that are not in list yet.
func appendedOnce(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = appended(list, item)
		}
	}
	return list
}
