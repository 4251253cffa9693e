package shape

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/mcproc/mcproc/internal/fieldtag"
	"github.com/mcproc/mcproc/internal/warning"
)

// Warnings returns what is legal in s, but likely to surprise.
func (s *Shape) Warnings() []warning.Warning {
	var found findings
	hasMessage := false
	s.walk(func(part *Shape, path string) {
		switch part.Kind {
		case Opaque, Text:
			found.addLapses(part, path)
		case Struct:
			if !hasMessage && isProtobuf(part.Type) {
				hasMessage = true // those inside it have the same cause
				found.add(path, "%v is a protobuf message, whose JSON differs from protojson's in names, enums, "+
					"oneofs and well-known types; serve it with the fromgrpc module", part.Type)
			}
			found.addFields(part, path)
		}
	})
	return found
}

type findings []warning.Warning

func (found *findings) add(path, format string, args ...any) {
	w := warning.New(format, args...)
	w.Text = FieldError(path, errors.New(w.Text)).Error()
	*found = append(*found, w)
}

// isProtobuf knows a message by its method, so that protobuf need not be imported.
func isProtobuf(t reflect.Type) bool {
	// With a constant name, the linker can still drop every other method.
	method, ok := reflect.PointerTo(t).MethodByName("ProtoReflect")
	return ok && method.Type.NumIn() == 1 && method.Type.NumOut() == 1
}

func (found *findings) addFields(s *Shape, path string) {
	for _, f := range s.undecodable {
		found.add(Join(path, f.Name), "JSON cannot be decoded into an interface with methods, so this %v is left out; "+
			"add a Convert for the interface, or hide the field with Fields[%v]", f.Go.Type, s.Type)
	}
	for i := range s.Fields {
		f := &s.Fields[i]
		if twin, original := s.set.twinAbove(f); twin != nil {
			found.add(Join(path, f.Name), "Fields[%v] withholds this field, but %v is another type; add a Fields for it too",
				original, twin)
		}
		if !s.set.Input && !f.Chosen && looksLikeCredential(f) {
			found.add(Join(path, f.Name), "the key looks like a credential, and is sent; "+
				"name %s in Hide or WriteOnly of Fields[%v], or in Only to send it", f.Go.Name, s.Type)
		}
	}
}

// twinAbove returns a struct that holds f and has no policy, though it has the
// fields of an original whose policy would withhold f. type Admin User makes one.
func (o Options) twinAbove(f *Field) (twin, original reflect.Type) {
	if len(o.Policies) == 0 {
		return nil, nil
	}
	holder := f.Parent.Type
	for depth, step := range f.Go.Index {
		for _, t := range o.PolicyTypes() {
			isTwin := o.Policies[holder] == nil && holder.ConvertibleTo(t)
			if isTwin && o.withholds(o.policyAccess(t, f.Go.Index[depth:])) {
				return holder, t
			}
		}
		holder = Indirect(holder.Field(step).Type)
	}
	return nil, nil
}

// credentialKey matches the end of a key, so not secretName or apiKeyId. A bare
// "token" is more often a cursor.
var credentialKey = regexp.MustCompile(`(?i)(passw(or)?d|passphrase|secret|(private|api|secret|secret.?access|signing).?key|` +
	`(access|refresh|auth|api|bearer|session).?token)s?([^a-z]?(hash|hashed|digest|salt|pem))?$`)

func looksLikeCredential(f *Field) bool {
	value := f.Shape.Wire()
	if value.Kind == List {
		value = value.Elem.Wire()
	}
	// Such as sql.NullString. Any other struct is judged by its own keys.
	isWrapper := value.Kind == Struct && value.Field("Valid") != nil
	canHoldText := isWrapper || slices.Contains([]Kind{String, Bytes, Text, Opaque, Any}, value.Kind)
	return canHoldText && credentialKey.MatchString(f.Name)
}

// addLapses warns of the tags and conversions that cannot hold, since they lie in a
// type that encodes or decodes itself.
func (found *findings) addLapses(s *Shape, path string) {
	for _, lapse := range s.set.lapsesIn(s.Type, map[reflect.Type]bool{}) {
		found.add(path, "%v %s itself, so %s may not hold; see to it in that method, or add a Convert for %v",
			s.Type, s.set.verb(), lapse, s.Type)
	}
}

// lapsesIn names the tags and conversions that would apply inside t.
func (set *Set) lapsesIn(t reflect.Type, seen map[reflect.Type]bool) []string {
	if seen[t] {
		return nil
	}
	isInside := len(seen) > 0
	seen[t] = true
	if isInside && set.Converts(t) {
		return []string{fmt.Sprintf("the Convert of %v", t)}
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return set.lapsesIn(t.Elem(), seen)
	case reflect.Struct:
		return set.lapsesInFields(t, seen)
	}
	return nil
}

func (set *Set) lapsesInFields(t reflect.Type, seen map[reflect.Type]bool) []string {
	// A generic wrapper, such as Optional[T], sends a value that it keeps private.
	isGeneric := strings.Contains(t.Name(), "[")
	var lapses []string
	for field := range t.Fields() {
		mayTravel := field.IsExported() || field.Anonymous || isGeneric
		if !mayTravel || isSkipped(field) {
			continue
		}
		if set.withholds(set.Dialects.Read(field).Access) {
			lapses = append(lapses, fmt.Sprintf("the tag that withholds %v.%s", t, field.Name))
			continue
		}
		if access := fieldtag.AccessOf(field.Tag); set.withholds(access) {
			lapses = append(lapses, fmt.Sprintf("the jsonschema tag of %v.%s", t, field.Name))
			continue
		}
		lapses = append(lapses, set.lapsesIn(field.Type, seen)...)
	}
	return lapses
}
