package saga

import (
	"cmp"
	"context"
	"reflect"

	"github.com/oxbow/oxbow/internal/plumbing"
)

// Node is a step, or an arrangement of steps, over input In.
type Node[In any] interface {
	// compile mentions In so that call sites can infer it.
	compile(c *compiler, _ *In) PlanNode
}

type group[In any] struct {
	kind  Kind
	nodes []Node[In]
}

// Sequence runs nodes one after another. Use it for a branch of [Parallel].
func Sequence[In any](nodes ...Node[In]) Node[In] { return group[In]{KindSequence, nodes} }

// Parallel runs nodes at once, and goes on when all are done.
func Parallel[In any](nodes ...Node[In]) Node[In] { return group[In]{KindParallel, nodes} }

func (g group[In]) compile(c *compiler, _ *In) PlanNode {
	return PlanNode{Kind: g.kind, Nodes: compileAll(c, string(g.kind), g.nodes)}
}

type fanOut[In, Item any] struct {
	name  string
	items func(Call[In]) []Item
	nodes []Node[Item]
}

// ForEach runs nodes in sequence for each item, 16 items at a time unless
// [Concurrency] says otherwise. The list is stored once. Each item has its own
// keys, attempts and undos.
func ForEach[In, Item any](name string, items func(Call[In]) []Item, nodes ...Node[Item]) Node[In] {
	return fanOut[In, Item]{name, items, nodes}
}

func (f fanOut[In, Item]) compile(c *compiler, _ *In) PlanNode {
	c.require(f.items != nil, f.name, "has no items function; pass one")
	list := c.shape(f.name, "item", reflect.TypeFor[[]Item]())
	c.register(f.name, func(_ context.Context, s *scope) Answer {
		if s.Op == plumbing.OpDecode {
			decoded[[]Item](s, "list", s.Payload)
			return Answer{Outcome: OutcomeDone}
		}
		return encoded(append([]Item{}, f.items(callOf[In](s))...))
	})
	defer c.enter(level{name: f.name})()
	return withDefaults(PlanNode{
		Kind: KindForEach, Name: f.name, Output: list, Concurrency: defaultConcurrency,
		Nodes: compileAll(c, f.name, f.nodes),
	})
}

type limited[In any] struct {
	n    int
	each Node[In]
}

// Concurrency lets at most n items of a [ForEach] be under way at once.
func Concurrency[In any](n int, each Node[In]) Node[In] { return limited[In]{n, each} }

func (l limited[In]) compile(c *compiler, _ *In) PlanNode {
	nodes := compileAll(c, "Concurrency", []Node[In]{l.each})
	if len(nodes) == 0 {
		return PlanNode{Kind: KindSequence}
	}
	node := nodes[0]
	name := cmp.Or(node.Name, string(node.Kind))
	c.require(node.Kind == KindForEach, name, "is given a Concurrency, which only a ForEach takes; remove it")
	c.require(l.n > 0, name, "has a Concurrency below 1; use 1 or more")
	node.Concurrency = l.n
	return node
}
