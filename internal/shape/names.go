package shape

import (
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// Fields returns the fields of struct t that win their JSON name, in order.
func Fields(t reflect.Type) []Field { return winners(candidates(t)) }

// winners settles which candidate gets each name, as encoding/json does.
func winners(candidates []Field) []Field {
	rivals := map[string][]Field{}
	for _, f := range candidates {
		rivals[f.Name] = append(rivals[f.Name], f)
	}
	var winners []Field
	for _, group := range rivals {
		// Candidates come level by level, so the first is among the shallowest.
		depth := len(group[0].Via)
		group = slices.DeleteFunc(group, func(f Field) bool { return len(f.Via) > depth })
		if len(group) > 1 {
			group = slices.DeleteFunc(group, func(f Field) bool { return !f.named })
		}
		if len(group) == 1 {
			winners = append(winners, group[0])
		}
	}
	slices.SortFunc(winners, func(a, b Field) int { return slices.Compare(a.Go.Index, b.Go.Index) })
	return winners
}

// embedding is a struct whose fields are promoted into the outermost one.
type embedding struct {
	owner  reflect.Type
	via    []reflect.StructField
	index  []int
	repeat bool // a second visit yields rivals, but goes no deeper
}

// candidates returns the fields that claim a JSON name, shallowest first.
func candidates(root reflect.Type) []Field {
	var found []Field
	seen := map[reflect.Type]bool{root: true}
	for queue := []embedding{{owner: root}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for field := range at.owner.Fields() {
			embedded := embeddedStruct(field)
			visible := field.IsExported() || embedded != nil
			if !visible || isSkipped(field) {
				continue
			}
			field.Index = slices.Concat(at.index, field.Index)
			name, options := parseTag(field.Tag.Get("json"))
			if embedded == nil || name != "" {
				found = append(found, newField(field, at, name, options))
				continue
			}
			if !at.repeat {
				via := append(slices.Clip(at.via), field)
				queue = append(queue, embedding{owner: embedded, via: via, index: field.Index, repeat: seen[embedded]})
			}
			seen[embedded] = true
		}
	}
	return found
}

func isSkipped(field reflect.StructField) bool { return field.Tag.Get("json") == "-" }

// embeddedStruct returns the struct that field embeds, by value or pointer, or nil.
func embeddedStruct(field reflect.StructField) reflect.Type {
	if t := Indirect(field.Type); field.Anonymous && t.Kind() == reflect.Struct {
		return t
	}
	return nil
}

func parseTag(tag string) (name string, options []string) {
	parts := strings.Split(tag, ",")
	name = parts[0]
	if strings.ContainsAny(name, "\\'\"`") {
		// As in encoding/json/v2, only a leading identifier of such a name counts.
		name = name[:strings.IndexFunc(name, endsIdentifier)]
		if strings.IndexFunc(name, unicode.IsNumber) == 0 {
			name = ""
		}
	}
	return name, parts[1:]
}

func endsIdentifier(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) }
