package plan

import (
	"slices"

	"github.com/oxbow/oxbow/saga"
)

// Clone returns a copy of p through which nothing of p can be changed. It costs
// only its nodes, since what a shape describes is sealed and can be shared.
func Clone(p *saga.Plan) *saga.Plan {
	clone := *p
	clone.Input, clone.Nodes = copyOf(p.Input), cloneNodes(p.Nodes)
	if p.Finally != nil {
		clone.Finally = &cloneNodes([]saga.PlanNode{*p.Finally})[0]
	}
	return &clone
}

func cloneNodes(nodes []saga.PlanNode) []saga.PlanNode {
	nodes = slices.Clone(nodes)
	for i, n := range nodes {
		nodes[i].Nodes, nodes[i].Output = cloneNodes(n.Nodes), copyOf(n.Output)
		nodes[i].Else, nodes[i].Again = cloneNodes(n.Else), slices.Clone(n.Again)
	}
	return nodes
}

func copyOf(shape *saga.Shape) *saga.Shape {
	if shape == nil {
		return nil
	}
	return new(*shape)
}
