package plumbing

import "context"

type abridgeKey struct{}

// Abridge lets reads under ctx leave out most results of a very large saga, as suits a person.
func Abridge(ctx context.Context) context.Context { return context.WithValue(ctx, abridgeKey{}, true) }

// Abridged reports whether ctx came from [Abridge].
func Abridged(ctx context.Context) bool { return ctx.Value(abridgeKey{}) != nil }
