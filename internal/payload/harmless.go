package payload

import "slices"

// Harmless reports whether no value of this shape can hold a secret, other than
// a card number, which is known by its digits wherever it turns up.
func (s *Shape) Harmless() bool {
	return s != nil && s.harmless("") && !slices.ContainsFunc(s.Shared, func(shared *Shape) bool {
		// A shared type may stand under any name, so take the worst.
		return !shared.harmless("card")
	})
}

func (s *Shape) harmless(name string) bool {
	if s == nil || s.Secret || s.Type == ShapeAny || s.Type == ShapeCustom || s.Type == ShapeMap {
		return false
	}
	for _, f := range s.Fields {
		if f.Secret || secretName(f.Name) || secretNumber(name, f.Name) || !f.Shape.harmless(f.Name) {
			return false
		}
	}
	return s.Elem == nil || s.Elem.harmless(name)
}
