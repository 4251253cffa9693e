package input

import (
	"fmt"
	"strconv"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcproc/mcproc"
	"github.com/mcproc/mcproc/fromgrpc/internal/registry"
)

// A checker finds out why protojson refused an input. Its methods each read one value.
type checker struct {
	registry *registry.Registry
	in       *reader
	path     []any
	secret   bool // whether the value at path, or one above it, must not be shown
	issues   []mcproc.Issue
}

func (c *checker) refuse(advice string) {
	if len(c.issues) < maxIssues {
		c.issues = append(c.issues, newIssue(c.path, advice))
	}
	if len(c.issues) == maxIssues {
		c.in.failed = true // which ends the walk
	}
}

// skip refuses the next value, whatever it is.
func (c *checker) skip(advice string) {
	c.in.read()
	c.refuse(advice)
}

func (c *checker) mismatch(wanted string, literal []byte) {
	if c.secret {
		c.refuse("must be " + wanted)
		return
	}
	c.refuse("must be " + wanted + ", got " + excerpt(literal))
}

// at runs check one step further down the path.
func (c *checker) at(step any, check func()) {
	c.path = append(c.path, step)
	check()
	c.path = c.path[:len(c.path)-1]
}

func (c *checker) message(md protoreflect.MessageDescriptor) {
	switch form := messageForms[md.FullName()]; {
	case form != nil:
		c.leaf(form)
	case c.in.peek() != '{':
		c.mismatch("an object", c.in.read())
	case md.FullName() == anyName:
		c.anyMessage()
	default:
		c.fields(md, false)
	}
}

// sent is what one object has had so far.
type sent struct {
	keys   map[protoreflect.FieldNumber]bool // true if the field is set, and false for null
	oneofs map[protoreflect.OneofDescriptor]string
}

// fields checks an object of fields, which is that of an Any if typed is set.
func (c *checker) fields(md protoreflect.MessageDescriptor, typed bool) {
	seen := sent{keys: map[protoreflect.FieldNumber]bool{}, oneofs: map[protoreflect.OneofDescriptor]string{}}
	for range c.in.entries() {
		key := textOf(c.in.read())
		if typed && key == typeKey {
			c.in.read()
			continue
		}
		c.at(key, func() { c.member(md, key, seen) })
	}
	if typed {
		return // protojson takes a partial message in an Any
	}
	for i := range md.RequiredNumbers().Len() {
		if number := md.RequiredNumbers().Get(i); !seen.keys[number] {
			c.at(c.registry.Key(md.Fields().ByNumber(number)), func() { c.refuse("is required") })
		}
	}
}

func (c *checker) member(md protoreflect.MessageDescriptor, key string, seen sent) {
	field := c.registry.FieldByKey(md, key)
	if field == nil {
		c.skip("unknown key; " + c.validKeys(md))
		return
	}
	if _, repeated := seen.keys[field.Number()]; repeated {
		c.skip("is sent twice; send it once")
		return
	}
	isSet := c.in.peek() != 'n' || takesNull(field)
	seen.keys[field.Number()] = isSet
	if !isSet {
		c.in.read()
		return
	}
	if oneof := field.ContainingOneof(); oneof != nil {
		if other, taken := seen.oneofs[oneof]; taken {
			c.skip(fmt.Sprintf("cannot be sent with %q; send only one of %s", other, choices(c.keysOf(oneof.Fields()))))
			return
		}
		seen.oneofs[oneof] = key
	}
	wasSecret := c.secret
	c.secret = c.secret || c.registry.IsSecret(field)
	c.field(field)
	c.secret = wasSecret
}

// takesNull reports whether null is a value of the field, and not its absence.
func takesNull(field protoreflect.FieldDescriptor) bool {
	if field.Message() != nil {
		return field.Message().FullName() == valueName
	}
	return field.Enum() != nil && field.Enum().FullName() == nullName
}

func (c *checker) validKeys(md protoreflect.MessageDescriptor) string {
	keys := c.keysOf(md.Fields())
	if len(keys) == 0 {
		return string(md.FullName()) + " takes none"
	}
	return "valid keys are " + choices(keys)
}

// keysOf returns the quoted keys of those fields that a caller may set.
func (c *checker) keysOf(fields protoreflect.FieldDescriptors) []string {
	var keys []string
	for i := range fields.Len() {
		if field := fields.Get(i); !c.registry.IsOutputOnly(field) {
			keys = append(keys, strconv.Quote(c.registry.Key(field)))
		}
	}
	return keys
}

func (c *checker) field(field protoreflect.FieldDescriptor) {
	switch {
	case field.IsMap() && c.in.peek() != '{':
		c.mismatch("an object", c.in.read())
	case field.IsMap():
		c.mapOf(field)
	case field.IsList() && c.in.peek() != '[':
		c.mismatch("an array", c.in.read())
	case field.IsList():
		for i := range c.in.entries() {
			c.at(i, func() { c.single(field) })
		}
	default:
		c.single(field)
	}
}

func (c *checker) mapOf(field protoreflect.FieldDescriptor) {
	seen := map[string]bool{}
	for range c.in.entries() {
		key := textOf(c.in.read())
		if c.secret {
			c.entry(field, key, seen) // its keys are part of the secret, so the path ends at the map
			continue
		}
		c.at(key, func() { c.entry(field, key, seen) })
	}
}

func (c *checker) entry(field protoreflect.FieldDescriptor, key string, seen map[string]bool) {
	keyForm := kindForms[field.MapKey().Kind()]
	canonical, ok := mapKey(keyForm, key)
	switch {
	case !ok:
		c.skip("the key must be " + keyForm.advice)
	case seen[canonical]:
		c.skip("the key is sent twice; send it once")
	default:
		seen[canonical] = true
		c.single(field.MapValue())
	}
}

// mapKey returns the one spelling of a key that protojson takes, such as "1" for "01".
func mapKey(keyForm *form, key string) (string, bool) {
	bits := 64
	if keyForm == int32Form || keyForm == uint32Form {
		bits = 32
	}
	switch keyForm {
	case boolForm:
		return key, key == "true" || key == "false"
	case int32Form, int64Form:
		number, err := strconv.ParseInt(key, 10, bits)
		return strconv.FormatInt(number, 10), err == nil
	case uint32Form, uint64Form:
		number, err := strconv.ParseUint(key, 10, bits)
		return strconv.FormatUint(number, 10), err == nil
	}
	return key, true
}

// single checks a field that is not repeated, or one item of a list or map.
func (c *checker) single(field protoreflect.FieldDescriptor) {
	switch {
	case field.Message() != nil:
		c.message(field.Message())
	case field.Enum() != nil:
		c.enum(field.Enum())
	default:
		c.leaf(kindForms[field.Kind()])
	}
}

func (c *checker) leaf(form *form) {
	if literal := c.in.read(); !fits(form, literal) {
		c.mismatch(form.advice, literal)
	}
}

func fits(form *form, literal []byte) bool {
	if form == bytesForm && isStrayText(literal) {
		return false
	}
	return protojson.Unmarshal(literal, form.sample.ProtoReflect().New().Interface()) == nil
}

func (c *checker) enum(enum protoreflect.EnumDescriptor) {
	literal := c.in.read()
	members := enum.Values()
	isName := isString(literal) && members.ByName(protoreflect.Name(textOf(literal))) != nil
	isNull := enum.FullName() == nullName && string(literal) == "null"
	if isName || isNull || (!isString(literal) && fits(int32Form, literal)) {
		return
	}
	var names []string
	for i := range members.Len() {
		names = append(names, strconv.Quote(string(members.Get(i).Name())))
	}
	c.mismatch("one of "+choices(names), literal)
}

func (c *checker) anyMessage() {
	const wanted = `the URL of a type that the service knows, such as "type.googleapis.com/google.protobuf.StringValue"`
	url := c.in.typeURL()
	held, err := c.registry.FindMessageByURL(url)
	switch {
	case url == "":
		// An Any with no keys at all is an empty one.
		if inner := c.in.read(); !fits(emptyForm, inner) {
			c.at(typeKey, func() { c.refuse("is required; send " + wanted) })
		}
	case err != nil:
		c.in.read()
		c.at(typeKey, func() { c.mismatch(wanted, appendQuoted(nil, url)) })
	case isBoxed(held.Descriptor()):
		c.boxed(held.Descriptor())
	default:
		c.fields(held.Descriptor(), true)
	}
}

// boxed checks an Any that holds its message under valueKey.
func (c *checker) boxed(md protoreflect.MessageDescriptor) {
	hasValue := false
	for range c.in.entries() {
		switch key := textOf(c.in.read()); key {
		case typeKey:
			c.in.read()
		case valueKey:
			hasValue = true
			c.at(key, func() { c.message(md) })
		default:
			c.at(key, func() { c.skip(fmt.Sprintf("unknown key; send a %s under %q", md.FullName(), valueKey)) })
		}
	}
	if !hasValue {
		c.at(valueKey, func() { c.refuse("is required") })
	}
}
