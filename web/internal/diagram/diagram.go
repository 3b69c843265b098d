// Package diagram draws a plan, bare or with a saga's progress on it. A
// fan-out or a round is drawn once, however often it runs.
package diagram

import (
	"slices"

	"github.com/oxbow/oxbow/saga"
)

// Diagram is a plan and what to write on its steps.
type Diagram struct {
	Plan *saga.Plan
	// Marks are by step name.
	Marks map[string]Mark
	// Link gives the address of a step's details.
	Link func(step string) string
	// afterPivot is set inside a part whose pivot counts only there.
	afterPivot bool
}

func (d Diagram) inside(group saga.PlanNode) Diagram {
	d.afterPivot = d.afterPivot || group.AfterPivot
	return d
}

func (d Diagram) nodes() []saga.PlanNode {
	if d.Plan.Finally == nil {
		return d.Plan.Nodes
	}
	return append(slices.Clip(d.Plan.Nodes), *d.Plan.Finally)
}

// Widths are in eighths of a step. Seven steps fit side by side on a laptop.
const stepWidth, frameWidth, maxAcross = 8, 1, 7 * 8

// width is that of the longest path through nodes.
func width(nodes []saga.PlanNode) (total int) {
	for _, node := range nodes {
		switch node.Kind {
		case saga.KindSequence:
			total += width(node.Nodes)
		case saga.KindParallel:
			widest := 0
			for i := range node.Nodes {
				widest = max(widest, width(node.Nodes[i:i+1]))
			}
			total += widest
		case saga.KindForEach, saga.KindTry, saga.KindIf, saga.KindRepeat:
			total += frameWidth + max(width(node.Nodes), width(node.Else))
		default:
			total += stepWidth
		}
	}
	return total
}
