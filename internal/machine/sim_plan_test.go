package machine_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/oxbow/oxbow/saga"
)

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

// side is where steps stand, given as the kinds that suit it.
type side struct {
	kinds []saga.Kind
	past  bool
}

var (
	beforePivot = side{kinds: []saga.Kind{saga.KindCompensatable, saga.KindCompensatable, saga.KindCompensatable, saga.KindNoUndo, saga.KindAwait}}
	noPivot     = side{kinds: []saga.Kind{saga.KindNoUndo, saga.KindAwait}}
	afterPivot  = side{kinds: []saga.Kind{saga.KindRetriable, saga.KindRetriable, saga.KindRetriable, saga.KindAwait}, past: true}
	lastResort  = side{kinds: []saga.Kind{saga.KindRetriable, saga.KindPivot, saga.KindNoUndo, saga.KindAwait}, past: true}
)

// planner draws plans. Now and then it strays from its grammar, and package saga
// judges what is legal, so that whatever users can define may be drawn.
type planner struct {
	dice
	names int
	// plain leaves out parts, branches, rounds and the newer options.
	plain bool
}

func (p *planner) plan() *saga.Plan {
	plan := &saga.Plan{Name: "random", Version: 1}
	for plan.Nodes = p.saga(0); !legal(plan); {
		plan.Nodes = p.saga(0)
	}
	if p.oneIn(2) {
		plan.Finally = new(step(saga.KindRetriable, saga.FinallyStep))
		plan.Finally.Retry.MaxAttempts = 3
	}
	if p.oneIn(4) {
		plan.Deadline = pick(p.dice, 10*time.Second, 5*time.Minute, 3*time.Hour)
	}
	if p.oneIn(5) {
		plan.LockTTL = pick(p.dice, time.Minute, 3*time.Hour, 1000*time.Hour)
	}
	return plan
}

// saga draws the nodes of a saga, or of a part that counts as one.
func (p *planner) saga(depth int) []saga.PlanNode {
	switch p.IntN(5) {
	case 0:
		return p.some(depth, beforePivot)
	case 1:
		return append(p.nodes(p.IntN(2), depth+1, noPivot), p.some(depth, afterPivot)...)
	}
	return p.throughPivot(depth)
}

func (p *planner) throughPivot(depth int) []saga.PlanNode {
	most := max(3-depth, 2)
	return slices.Concat(p.nodes(p.IntN(most), depth, beforePivot), []saga.PlanNode{p.pivot(depth)}, p.nodes(p.IntN(most), depth, afterPivot))
}

// pivot draws a node that has one on every path.
func (p *planner) pivot(depth int) saga.PlanNode {
	path := func() []saga.PlanNode { return p.throughPivot(depth + 2) }
	switch shape := p.IntN(7 + 2*depth); {
	case p.plain || depth > 2 || shape > 3:
		return p.step(saga.KindPivot)
	case shape == 0:
		return saga.PlanNode{Kind: saga.KindSequence, Nodes: path()}
	case shape == 1:
		return p.choice(path(), path)
	}
	return p.part(path(), path)
}

func (p *planner) some(depth int, at side) []saga.PlanNode { return p.nodes(1+p.IntN(2), depth, at) }

func (p *planner) nodes(n, depth int, at side) []saga.PlanNode {
	nodes := make([]saga.PlanNode, n)
	for i := range nodes {
		nodes[i] = p.node(depth, at)
	}
	return nodes
}

func (p *planner) node(depth int, at side) (n saga.PlanNode) {
	inner := func() []saga.PlanNode { return p.some(depth+1, at) }
	switch shape := p.IntN(14 + 4*depth); {
	case p.oneIn(30):
		return p.node(depth, pick(p.dice, beforePivot, afterPivot, lastResort))
	case depth > 2 || shape > 10 || p.plain && shape > 4:
		return p.step(pick(p.dice, at.kinds...))
	case shape == 0:
		n = saga.PlanNode{Kind: saga.KindSequence, Nodes: inner()}
	case shape <= 2:
		n = saga.PlanNode{Kind: saga.KindParallel, Nodes: p.nodes(1+p.IntN(3), depth+1, at)}
	case shape <= 4:
		n = p.named(saga.KindForEach)
		n.Concurrency, n.Nodes = 1+p.IntN(3), inner()
	case shape == 5:
		n = p.choice(inner(), inner)
	case shape == 6:
		n = p.named(saga.KindRepeat)
		n.Limit, n.Nodes = 1+p.IntN(3), inner()
	case at.past:
		n = p.part(p.saga(depth+1), func() []saga.PlanNode { return p.some(depth+2, lastResort) })
	default:
		n = p.part(inner(), inner)
	}
	return n
}

func (p *planner) choice(nodes []saga.PlanNode, otherwise func() []saga.PlanNode) saga.PlanNode {
	n := p.named(saga.KindIf)
	if n.Nodes = nodes; !p.oneIn(3) {
		n.Else = otherwise()
	}
	return n
}

func (p *planner) part(nodes []saga.PlanNode, otherwise func() []saga.PlanNode) saga.PlanNode {
	n := p.named(saga.KindTry)
	n.Nodes = nodes
	for range pick(p.dice, 0, 0, 0, 1, 1, 2) {
		n.Again = append(n.Again, pick(p.dice, 0, time.Minute, 24*time.Hour))
	}
	switch p.IntN(3) {
	case 0:
		n.Else = otherwise()
	case 1:
		n.OrFail = true
	}
	return n
}

func (p *planner) named(kind saga.Kind) saga.PlanNode {
	p.names++
	n := step(kind, string(kind[:2])+strconv.Itoa(p.names))
	n.Retry.MaxAttempts, n.UndoRetry.MaxAttempts = pick(p.dice, 1, 2, 3, 6), pick(p.dice, 1, 2, 4)
	if n.Retry.MaxAttempts == 6 {
		n.Retry.RideOut = time.Minute
	}
	if n.UndoRetry.MaxAttempts == 4 {
		n.UndoRetry.RideOut = time.Minute
	}
	return n
}

func (p *planner) step(kind saga.Kind) saga.PlanNode {
	n := p.named(kind)
	n.When, n.NotBefore = kind != saga.KindPivot && p.oneIn(5), !p.plain && p.oneIn(10)
	if p.oneIn(6) {
		n.Delay = pick(p.dice, time.Second, 2*time.Hour)
	}
	if kind == saga.KindAwait {
		return p.wait(n)
	}
	n.ReadOnly = !p.plain && (kind == saga.KindNoUndo || kind == saga.KindRetriable) && p.oneIn(5)
	n.Probe, n.UndoByKey = !n.ReadOnly && p.oneIn(3), kind == saga.KindCompensatable && p.oneIn(2)
	n.KeyTTL = pick(p.dice, time.Hour, 23*time.Hour, saga.Forever)
	if p.oneIn(5) {
		n.Deadline = pick(p.dice, 2*time.Second, 10*time.Minute)
	}
	return n
}

func (p *planner) wait(n saga.PlanNode) saga.PlanNode {
	if n.Within = pick(p.dice, time.Minute, 48*time.Hour); p.plain {
		return n
	}
	n.Default = p.oneIn(3)
	for range pick(p.dice, 0, 0, 1, 2) {
		reminder := p.step(saga.KindNoUndo)
		reminder.Delay, reminder.NotBefore = 0, false
		reminder.After = pick(p.dice, time.Millisecond, n.Within/2, n.Within-time.Millisecond)
		n.Nodes = append(n.Nodes, reminder)
	}
	return n
}

// legal reports whether package saga accepts the plan's arrangement, and takes over the marks that it sets.
func legal(plan *saga.Plan) bool {
	compiled, err := saga.Define(plan.Name, 1, define(plan.Nodes)...).Plan()
	if err != nil {
		return false
	}
	for n := range compiled.Steps() {
		plan.Step(n.Name).AfterPivot = n.AfterPivot
	}
	return true
}

func define(nodes []saga.PlanNode) (defined []saga.Node[string]) {
	for i := range nodes {
		defined = append(defined, defineNode(&nodes[i]))
	}
	return defined
}

func defineNode(n *saga.PlanNode) saga.Node[string] {
	holds := func(saga.Call[string]) bool { return true }
	switch n.Kind {
	case saga.KindSequence:
		return saga.Sequence(define(n.Nodes)...)
	case saga.KindParallel:
		return saga.Parallel(define(n.Nodes)...)
	case saga.KindForEach:
		return saga.ForEach(n.Name, func(saga.Call[string]) []string { return nil }, define(n.Nodes)...)
	case saga.KindRepeat:
		return saga.Repeat(n.Name, n.Limit, holds, define(n.Nodes)...)
	case saga.KindIf:
		if n.Else != nil {
			return saga.If(n.Name, holds, define(n.Nodes)...).Else(define(n.Else)...)
		}
		return saga.If(n.Name, holds, define(n.Nodes)...)
	case saga.KindTry:
		part := saga.Try(n.Name, define(n.Nodes)...)
		if n.Else != nil {
			return part.Else(define(n.Else)...)
		} else if n.OrFail {
			return part.OrFail()
		}
		return part
	default:
		return defineStep(n)
	}
}

func defineStep(n *saga.PlanNode) *saga.Step[string, string] {
	do := func(context.Context, saga.Call[string]) (string, error) { return "", nil }
	switch n.Kind {
	case saga.KindCompensatable:
		return saga.Compensatable(n.Name, do, func(context.Context, saga.Undo[string, string]) error { return nil })
	case saga.KindPivot:
		return saga.Pivot(n.Name, do)
	case saga.KindRetriable:
		return saga.Retriable(n.Name, do)
	case saga.KindAwait:
		return saga.Await[string, string](n.Name, n.Within, nil)
	default:
		return saga.NoUndo(n.Name, do)
	}
}
