package schema

import "iter"

// A budget bounds the schema of one tool. All sizes are in bytes, and rough.
type budget struct {
	inline int // above this, a shape that stands more than once moves to $defs
	prose  int // past this, deeper levels lose their descriptions
	total  int // past this, deeper levels are left open
}

var (
	inputBudget  = budget{inline: 16 << 10, prose: 64 << 10, total: 128 << 10}
	outputBudget = budget{inline: 8 << 10, prose: 12 << 10, total: 24 << 10}
)

const (
	// maxLevels is the depth below which a schema is left open. Without it, each tool
	// in a long chain of components would hold all the rest of the chain.
	maxLevels = 24
	// bytesPerSchema stands for the braces and the type.
	bytesPerSchema = 24
	// smallShape is the size up to which a reference saves too little.
	smallShape = 120
)

// A placement is what one tool's schema does with a shape.
type placement struct {
	level   int
	uses    int
	isCut   bool // only its type is written
	isTerse bool // what stands in it has no descriptions

	isDefined bool // it stands in $defs
	defName   string

	size      int  // as written in place; 0 until it is measured
	isEntered bool // it is being measured
}

// A plan places each shape that a root reaches.
type plan map[*shape]*placement

// below yields the schemas that stand directly in s, and the key of each that has one.
func (s *shape) below() iter.Seq2[string, *Schema] {
	return func(yield func(string, *Schema) bool) {
		for _, p := range s.properties {
			if !yield(p.Name, p.Schema) {
				return
			}
		}
		for _, branch := range s.branches {
			if !yield("", branch) {
				return
			}
		}
		if s.items != nil {
			yield("", s.items)
		} else if s.values != nil {
			yield("", s.values)
		}
	}
}

// ownSize returns the size of s without the shapes below it.
func (s *shape) ownSize(terse bool) int {
	size := bytesPerSchema + len(s.keywords)
	for key, child := range s.below() {
		size += bytesPerSchema + len(key)
		if !terse {
			size += min(len(child.description), longestDescription) + len(child.remarks)
		}
	}
	for _, note := range s.notes {
		size += min(len(note), longestDescription)
	}
	return size
}

// plan goes level by level, so that it is the deepest detail that the budget costs.
func (c *Converter) plan(root *shape, limits budget) (plan, error) {
	placed := plan{root: {uses: 1}}
	spent := 0
	for queue := []*shape{root}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		at := placed[s]
		if err := c.build(s); err != nil {
			return nil, err
		}
		at.isTerse = spent > limits.prose
		isTooDeep := at.level > maxLevels && !s.isScalar()
		isCheap := s.isScalar() && s.ownSize(at.isTerse) <= smallShape // little more than its bare type
		at.isCut = isTooDeep || (spent > limits.total && !isCheap)
		if at.isCut {
			continue
		}
		spent += s.ownSize(at.isTerse)
		for _, child := range s.below() {
			if placed[child.shape] == nil {
				placed[child.shape] = &placement{level: at.level + 1}
				queue = append(queue, child.shape)
			}
			placed[child.shape].uses++
		}
	}

	if placed.measure(root, limits.inline, false) > limits.inline {
		for _, at := range placed {
			at.size = 0
			at.isDefined = false
		}
		placed.measure(root, limits.inline, true)
	}
	return placed, nil
}

// measure returns the size of s where it stands, or a little over limit. It moves a
// shape to $defs if it contains itself, and with share if it stands more than once.
func (p plan) measure(s *shape, limit int, share bool) int {
	at := p[s]
	switch {
	case at.isCut:
		return bytesPerSchema
	case at.isEntered:
		at.isDefined = true
		return bytesPerSchema
	case at.size > 0 && at.isDefined:
		return bytesPerSchema
	case at.size > 0:
		return at.size
	}
	at.isEntered = true
	at.size = s.ownSize(at.isTerse)
	for _, child := range s.below() {
		at.size = min(at.size+p.measure(child.shape, limit, share), limit+1)
	}
	at.isEntered = false
	if share && at.uses > 1 && at.size > smallShape {
		at.isDefined = true
	}
	return at.size
}
