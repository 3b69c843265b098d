package plumbing

import "github.com/oxbow/oxbow/internal/payload"

// Sealed is hidden in a saga.Shape. The shape is shared, and never changed.
type Sealed struct {
	Shape *payload.Shape
	// Foreign says what in the shape's JSON this release does not know.
	Foreign error
}

type sealer[S any] interface {
	*S
	ref() *Sealed
}

// Unseal returns what a *saga.Shape, which may be nil, describes.
func Unseal[S any, P sealer[S]](shape P) *payload.Shape {
	if shape == nil {
		return nil
	}
	return shape.ref().Shape
}

// Seal returns a new *saga.Shape, or nil for a nil shape.
func Seal[S any, P sealer[S]](shape *payload.Shape) P {
	if shape == nil {
		return nil
	}
	sealed := P(new(S))
	sealed.ref().Shape = shape
	return sealed
}
