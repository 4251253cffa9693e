// Package doccomment finds what cmd/mcprocdoc recorded of a function or a type,
// by the name that it has at run time.
//
// The keys are stored in users' generated files, so their form can never change.
// cmd/mcprocdoc/keys.go makes the same ones from source.
package doccomment

import (
	"net/url"
	"reflect"
	"runtime"
	"strconv"
	"strings"

	"github.com/mcproc/mcproc/internal/shape"
)

// An Index is the content of one generated file. See mcproc.Docs.
type Index struct {
	Main      string
	Comments  map[string]map[string]string
	Constants map[string][]string
}

// AddTo puts the index before those that opts has already.
func (x *Index) AddTo(opts *shape.Options) {
	earlier := *opts
	opts.Comment = func(owner reflect.Type, field string) string {
		comment := x.OfField(owner, field)
		if comment == "" && earlier.Comment != nil {
			return earlier.Comment(owner, field)
		}
		return comment
	}
	opts.Constants = func(t reflect.Type) []any {
		values := x.ConstantsOf(t)
		if values == nil && earlier.Constants != nil {
			return earlier.Constants(t)
		}
		return values
	}
}

// OfFunc returns the comment of a function or a method value, or "".
func (x *Index) OfFunc(fn any) string {
	v := reflect.ValueOf(fn)
	if v.Kind() != reflect.Func || v.IsNil() {
		return ""
	}
	path, receiver, name := splitSymbol(runtime.FuncForPC(v.Pointer()).Name())
	owner := x.packageKey(path)
	if receiver != "" {
		owner += "." + receiver
	}
	return x.Comments[owner][name]
}

// symbolNoise is what a symbol says of pointers, type arguments and method values.
var symbolNoise = strings.NewReplacer("(*", "", ")", "", "[...]", "", "-fm", "")

// splitSymbol reads a name such as "example.com/shop%2ev2.(*Store[...]).Get-fm".
// A func literal comes out as a method "func1" of the function around it, for
// which nothing is recorded.
func splitSymbol(symbol string) (path, receiver, name string) {
	// The linker escapes each dot after the path's last slash.
	lastElement := strings.LastIndexByte(symbol, '/') + 1
	element, rest, _ := strings.Cut(symbol[lastElement:], ".")
	path, err := url.PathUnescape(symbol[:lastElement] + element)
	if err != nil {
		return "", "", ""
	}
	receiver, name, isMethod := strings.Cut(symbolNoise.Replace(rest), ".")
	if !isMethod {
		return path, "", receiver
	}
	return path, receiver, name
}

// OfField returns the comment of a field that the struct owner declares, or "".
func (x *Index) OfField(owner reflect.Type, field string) string {
	if owner.Name() == "" {
		return x.Comments[outline(owner)][field]
	}
	// Types inside functions may share a name, so their keys have an outline too.
	key := x.typeKey(owner)
	if local, ok := x.Comments[key+" "+outline(owner)]; ok {
		return local[field]
	}
	return x.Comments[key][field]
}

// ConstantsOf returns the constants of t, as values of t. It leaves out any that
// t cannot hold, as happens when a type has changed since the file was generated.
func (x *Index) ConstantsOf(t reflect.Type) []any {
	var values []any
	for _, text := range x.Constants[x.typeKey(t)] {
		v := reflect.New(t).Elem()
		if setFromText(v, text) {
			values = append(values, v.Interface())
		}
	}
	return values
}

func setFromText(v reflect.Value, text string) bool {
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
		return true
	case v.CanInt():
		n, err := strconv.ParseInt(text, 10, v.Type().Bits())
		v.SetInt(n)
		return err == nil
	case v.CanUint():
		n, err := strconv.ParseUint(text, 10, v.Type().Bits())
		v.SetUint(n)
		return err == nil
	case v.CanFloat():
		n, err := strconv.ParseFloat(text, v.Type().Bits())
		v.SetFloat(n)
		return err == nil
	}
	return false
}

func (x *Index) packageKey(path string) string {
	if x.Main != "" && path == x.Main {
		return "main"
	}
	return path
}

func (x *Index) typeKey(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[") // all instances of a generic type share its comments
	return x.packageKey(t.PkgPath()) + "." + name
}

// outline names a struct by its fields and their tags: struct{ID json:"id"; Name}.
func outline(t reflect.Type) string {
	var fields []string
	for field := range t.Fields() {
		fields = append(fields, strings.TrimSpace(field.Name+" "+string(field.Tag)))
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}
