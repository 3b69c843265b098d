// Package tracing carries a whole W3C trace context through storage.
package tracing

import (
	"context"

	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// The names of the headers.
const (
	ParentHeader  = "traceparent"
	StateHeader   = "tracestate"
	BaggageHeader = "baggage"
)

// Propagator reads and writes all three headers.
var Propagator = propagation.NewCompositeTextMapPropagator(propagation.TraceContext{}, propagation.Baggage{})

// Context holds the headers' values.
type Context struct{ Parent, State, Baggage string }

// Of returns the trace context in ctx.
func Of(ctx context.Context) Context {
	if !trace.SpanContextFromContext(ctx).IsValid() && baggage.FromContext(ctx).Len() == 0 {
		return Context{}
	}
	carrier := propagation.MapCarrier{}
	Propagator.Inject(ctx, carrier)
	return Context{carrier[ParentHeader], carrier[StateHeader], carrier[BaggageHeader]}
}

// Into returns ctx with c in it. Any baggage that ctx had was someone else's.
func (c Context) Into(ctx context.Context) context.Context {
	if baggage.FromContext(ctx).Len() > 0 {
		ctx = baggage.ContextWithoutBaggage(ctx)
	}
	if c == (Context{}) {
		return ctx
	}
	return Propagator.Extract(ctx, propagation.MapCarrier{ParentHeader: c.Parent, StateHeader: c.State, BaggageHeader: c.Baggage})
}
