package schemacheck

import (
	"encoding/json"
	"hash/maphash"
	"slices"
)

// equals compares a value with one from a schema. The order of keys and the
// spelling of numbers make no difference.
func (d *document) equals(id valueID, other any) bool {
	v := &d.values[id]
	switch other := other.(type) {
	case bool:
		return (other && v.kind == kindTrue) || (!other && v.kind == kindFalse)
	case string:
		return v.kind == kindString && v.text == other
	case json.Number:
		return v.kind == kindNumber && decimalOf(v.text) == decimalOf(string(other))
	case []any:
		return v.kind == kindArray && v.count == len(other) && d.itemsEqual(id, other)
	case map[string]any:
		return v.kind == kindObject && v.count == len(other) && d.membersEqual(id, other)
	}
	return v.kind == kindNull
}

func (d *document) itemsEqual(array valueID, others []any) bool {
	for position, item := range d.parts(array) {
		if !d.equals(item, others[position]) {
			return false
		}
	}
	return true
}

func (d *document) membersEqual(object valueID, others map[string]any) bool {
	for _, member := range d.parts(object) {
		other, ok := others[d.nameOf(member)]
		if !ok || !d.equals(member, other) {
			return false
		}
	}
	return true
}

func (d *document) isAmong(id valueID, members []any) bool {
	return slices.ContainsFunc(members, func(member any) bool { return d.equals(id, member) })
}

// plain returns a value in the form that equals takes.
func (d *document) plain(id valueID) any {
	v := &d.values[id]
	switch v.kind {
	case kindTrue, kindFalse:
		return v.kind == kindTrue
	case kindString:
		return v.text
	case kindNumber:
		return json.Number(v.text)
	case kindArray:
		items := make([]any, v.count)
		for position, item := range d.parts(id) {
			items[position] = d.plain(item)
		}
		return items
	case kindObject:
		members := make(map[string]any, v.count)
		for _, member := range d.parts(id) {
			members[d.nameOf(member)] = d.plain(member)
		}
		return members
	}
	return nil
}

// firstRepeat returns the positions of the first two items that are equal.
func (d *document) firstRepeat(array valueID) (positions [2]int, found bool) {
	type seenItem struct {
		position int
		id       valueID
	}
	seen := make(map[uint64]seenItem, d.values[array].count)
	for position, item := range d.parts(array) {
		// Unequal items share a hash only by chance. The later one takes the next free slot.
		for slot := d.hash(item); ; slot++ {
			earlier, taken := seen[slot]
			if !taken {
				seen[slot] = seenItem{position, item}
				break
			}
			if d.equals(item, d.plain(earlier.id)) {
				return [2]int{earlier.position, position}, true
			}
		}
	}
	return positions, false
}

// seed is random, so that no caller can choose values that share a hash.
var seed = maphash.MakeSeed()

// hash is the same for equal values. It is kept for arrays and objects, which
// would otherwise be read again for each unique list around them.
func (d *document) hash(id valueID) uint64 {
	v := &d.values[id]
	switch {
	case v.kind == kindNumber:
		return maphash.Comparable(seed, decimalOf(v.text))
	case v.isScalar():
		return combine(uint64(v.kind), maphash.String(seed, v.text))
	}
	if d.hashes == nil {
		d.hashes = make([]uint64, len(d.values))
	}
	if d.hashes[id] == 0 {
		d.hashes[id] = d.hashParts(id)
	}
	return d.hashes[id]
}

func (d *document) hashParts(whole valueID) uint64 {
	kind := d.values[whole].kind
	var sum uint64 // a sum, since the order of keys makes no difference
	for position, part := range d.parts(whole) {
		label := uint64(position)
		if kind == kindObject {
			label = d.hash(keyOf(part))
		}
		sum += combine(label, d.hash(part))
	}
	return combine(uint64(kind), sum)
}

func combine(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }
