package input

import (
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// maskStore carries field masks past protojson, which refuses paths that services take:
// "*" for every field, and a name such as "line_1" that camel case cannot spell. In the
// JSON each mask is replaced by a token, which restore exchanges for its paths.
type maskStore struct{ masks []string }

const maskToken = "m"

var (
	maskPath = regexp.MustCompile(`^(\*|[A-Za-z_]\w*)(\.(\*|\w+))*$`)
	capital  = regexp.MustCompile(`[A-Z]`)
)

// keep returns the token for a mask. It is a form's repair.
func (s *maskStore) keep(literal []byte) (string, bool) {
	mask, ok := looseMask(literal)
	if !ok || mask == "" {
		return mask, ok
	}
	for path := range strings.SplitSeq(mask, ",") {
		if !maskPath.MatchString(path) {
			return "", false
		}
	}
	s.masks = append(s.masks, mask)
	return maskToken + strconv.Itoa(len(s.masks)-1), true
}

// restore gives their paths to the masks in m. Those inside an Any were not replaced.
func (s *maskStore) restore(m protoreflect.Message) {
	if len(s.masks) == 0 {
		return
	}
	if m.Descriptor().FullName() == maskName {
		s.exchange(m.Get(m.Descriptor().Fields().ByName("paths")).List())
		return
	}
	for field, value := range m.Range {
		switch {
		case field.Message() == nil, field.IsMap() && field.MapValue().Message() == nil:
			// It holds no message.
		case field.IsMap():
			for _, item := range value.Map().Range {
				s.restore(item.Message())
			}
		case field.IsList():
			for i := range value.List().Len() {
				s.restore(value.List().Get(i).Message())
			}
		default:
			s.restore(value.Message())
		}
	}
}

func (s *maskStore) exchange(paths protoreflect.List) {
	if paths.Len() == 0 {
		return
	}
	index, err := strconv.ParseUint(strings.TrimPrefix(paths.Get(0).String(), maskToken), 10, 0)
	if err != nil || index >= uint64(len(s.masks)) {
		return
	}
	paths.Truncate(0)
	toSnake := func(letter string) string { return "_" + strings.ToLower(letter) }
	for path := range strings.SplitSeq(s.masks[index], ",") {
		paths.Append(protoreflect.ValueOfString(capital.ReplaceAllStringFunc(path, toSnake)))
	}
}
