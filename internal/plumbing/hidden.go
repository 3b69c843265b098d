// Package plumbing is what public types carry for Oxbow alone: the fields and
// constants that the engine needs and that users should neither see nor set.
package plumbing

// Hidden gives a public struct a field that only Oxbow's packages can reach.
// Embed it through an unexported alias.
type Hidden[T any] struct{ value T }

func (h Hidden[T]) get() T   { return h.value }
func (h *Hidden[T]) ref() *T { return &h.value }

// Get returns a copy of holder's hidden field.
func Get[T any](holder interface{ get() T }) T { return holder.get() }

// Of returns holder's hidden field, to be changed.
func Of[T any](holder interface{ ref() *T }) *T { return holder.ref() }
