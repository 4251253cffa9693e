package shape

// Signature is the shapes of what an endpoint takes and sends.
type Signature struct {
	Input  *Shape
	Output *Shape // of each event, if it streams

	// TakesObject is false if the input is one value under a key. Its schema does not
	// tell, since the guide to a type that decodes itself may say "object" too.
	TakesObject bool
}

// SignatureKey is the key for which an endpoint's Value is its [Signature]. It
// gives this module's transports the shapes without an exported name.
type SignatureKey struct{}

// Part returns the shape of an item, or of the member with the given key, behind
// any pointers and conversions. It is nil if s is, or if s has no such part.
func (s *Shape) Part(key string) *Shape {
	if s == nil {
		return nil
	}
	s = s.Wire()
	if s.Kind == List || s.Kind == Map {
		return s.Elem.Wire()
	}
	if f := s.Field(key); f != nil {
		return f.Shape.Wire()
	}
	return nil
}
