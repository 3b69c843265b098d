package saga

import (
	"context"
	"slices"
	"time"
)

// Part is a piece of a saga that may be refused while the rest goes on. It is
// immutable: each option returns a copy.
type Part[In any] struct {
	name             string
	nodes, otherwise []Node[In]
	again            []time.Duration
	hasElse, orFail  bool
}

// Try runs nodes in sequence, and catches a failure among them that would roll the
// saga back. It settles its own calls and undoes its own steps, and only then runs
// [Part.Again] or [Part.Else], or lets the saga go on without it. So a call in
// doubt never leads to an alternative. A cancel, the saga's deadline and a lost
// lock are never caught.
//
// After the saga's pivot a part is a small saga of its own, with compensatable
// steps and a pivot if it likes.
func Try[In any](name string, nodes ...Node[In]) *Part[In] {
	return &Part[In]{name: name, nodes: slices.Clone(nodes)}
}

// Again gives the part one more round after each wait, before it is given up. Each
// round, the first included, adds its index to its steps' IDs, and so has new keys.
func (p Part[In]) Again(waits ...time.Duration) *Part[In] {
	p.again = append([]time.Duration{}, waits...)
	return &p
}

// Else runs nodes once the part has been given up. A failure among them passes outward.
func (p Part[In]) Else(nodes ...Node[In]) *Part[In] {
	p.otherwise, p.hasElse = slices.Clone(nodes), true
	return &p
}

// OrFail passes the part's last failure outward, in place of going on without it.
func (p Part[In]) OrFail() *Part[In] { p.orFail = true; return &p }

// Dropped says why the part, or its last round, was given up. It is nil if neither
// was, or a later round has succeeded. Inside a fan-out it is about the same item,
// and from outside about the first item that was dropped.
func (p *Part[In]) Dropped(src Source) *Cause { return src.dropped(p.name) }

func (p *Part[In]) compile(c *compiler, _ *In) PlanNode {
	node := PlanNode{Kind: KindTry, Name: p.name, Again: slices.Clone(p.again), OrFail: p.orFail}
	c.register(p.name, nil)
	c.require(p.again == nil || len(p.again) > 0, p.name, "has Again with no waits; give one for each further round")
	c.require(!p.hasElse || !p.orFail, p.name, "has both Else and OrFail; keep one")
	for _, wait := range p.again {
		c.duration(p.name, "wait", wait)
	}
	leave := func() {}
	if len(p.again) > 0 {
		leave = c.enter(level{p.name, true})
	}
	node.Nodes = compileAll(c, p.name, p.nodes)
	if leave(); p.hasElse {
		node.Else = compileAll(c, p.name+"'s Else", p.otherwise)
	}
	return withDefaults(node)
}

// Branch is a choice between two sequences. It is immutable: Else returns a copy.
type Branch[In any] struct {
	name             string
	cond             func(Call[In]) bool
	nodes, otherwise []Node[In]
	hasElse          bool
}

// If runs nodes in sequence if cond holds. The first verdict stored is final.
func If[In any](name string, cond func(Call[In]) bool, nodes ...Node[In]) *Branch[In] {
	return &Branch[In]{name: name, cond: cond, nodes: slices.Clone(nodes)}
}

// Else runs nodes if the condition does not hold.
func (b Branch[In]) Else(nodes ...Node[In]) *Branch[In] {
	b.otherwise, b.hasElse = slices.Clone(nodes), true
	return &b
}

func (b *Branch[In]) compile(c *compiler, _ *In) PlanNode {
	registerCondition(c, b.name, b.cond)
	node := PlanNode{Kind: KindIf, Name: b.name, Nodes: compileAll(c, b.name, b.nodes)}
	if b.hasElse {
		node.Else = compileAll(c, b.name+"'s Else", b.otherwise)
	}
	return withDefaults(node)
}

type loop[In any] struct {
	name  string
	limit int
	again func(Call[In]) bool
	nodes []Node[In]
}

// Repeat runs nodes in sequence, then asks again whether to run another round, and
// stores each verdict. Asking for more than limit rounds is a definite failure.
// Each round adds its index to its steps' IDs and to [Call.Index], and so has new keys.
func Repeat[In any](name string, limit int, again func(Call[In]) bool, nodes ...Node[In]) Node[In] {
	return loop[In]{name, limit, again, slices.Clone(nodes)}
}

func (l loop[In]) compile(c *compiler, _ *In) PlanNode {
	c.require(l.limit > 0, l.name, "has a limit below 1; give Repeat the most rounds that it may run")
	defer c.enter(level{l.name, true})() // again is asked in the round that has just ended
	registerCondition(c, l.name, l.again)
	return withDefaults(PlanNode{Kind: KindRepeat, Name: l.name, Limit: l.limit, Nodes: compileAll(c, l.name, l.nodes)})
}

func registerCondition[In any](c *compiler, name string, cond func(Call[In]) bool) {
	c.require(cond != nil, name, "has no condition; pass a function")
	c.register(name, func(_ context.Context, s *scope) Answer { return verdict(cond(callOf[In](s))) })
}

func verdict(holds bool) Answer {
	if holds {
		return Answer{Outcome: OutcomeDone}
	}
	return Answer{Outcome: OutcomeNothing}
}
