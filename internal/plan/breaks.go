package plan

import (
	"fmt"
	"strings"

	"github.com/oxbow/oxbow/saga"
)

// Breaks lists the changes from stored, an earlier plan of the same name and
// version, that sagas under way could not follow. New fields, a shape that the
// version has had, and changes of timing, policy, probe, service or concurrency
// are not among them.
func (p *Plan) Breaks(stored *Plan, had Shapes) []string {
	d := differences(had.breaks("", "the input", stored.Input, p.Input))
	d.presence("Locks", stored.LockTTL > 0, p.LockTTL > 0)
	d.presence("Finally", stored.Finally != nil, p.Finally != nil)

	sameSteps := true
	for was := range stored.Steps() {
		if now := p.Named(was.Name); now != nil {
			d.step(was, now, had)
		} else if was.Name != saga.FinallyStep {
			d.add("step %q was removed", was.Name)
			sameSteps = false
		}
	}
	for now := range p.Steps() {
		if stored.Named(now.Name) == nil && now.Name != saga.FinallyStep {
			d.add("step %q was added", now.Name)
			sameSteps = false
		}
	}
	if was, now := outline(stored.Nodes), outline(p.Nodes); sameSteps && was != now {
		d.add("the steps were arranged as [%s] and are now [%s]", was, now)
	}
	return d
}

type differences []string

func (d *differences) add(format string, args ...any) { *d = append(*d, fmt.Sprintf(format, args...)) }

func (d *differences) presence(what string, was, now bool) {
	if was && !now {
		d.add("%s was removed", what)
	} else if now && !was {
		d.add("%s was added", what)
	}
}

func (d *differences) child(what, was, now string) {
	spell := func(child string) string {
		if child == "" {
			return "a call of its own"
		}
		return "the child " + child
	}
	if was != now {
		d.add("%s was %s and is now %s", what, spell(was), spell(now))
	}
}

func (d *differences) step(was, now *Node, had Shapes) {
	step := fmt.Sprintf("step %q", now.Name)
	if was.Kind != now.Kind {
		d.add("%s was %s and is now %s", step, was.Kind, now.Kind)
	}
	d.presence("When on "+step, was.When, now.When)
	d.presence("Delay on "+step, was.Delay > 0, now.Delay > 0)
	d.presence("NotBefore on "+step, was.NotBefore, now.NotBefore)
	d.presence("Default on "+step, was.Default, now.Default)
	d.presence("Again on "+step, len(was.Again) > 0, len(now.Again) > 0)
	d.presence("Else on "+step, len(was.Else) > 0, len(now.Else) > 0)
	d.presence("OrFail on "+step, was.OrFail, now.OrFail)
	d.child(step, was.Child, now.Child)
	d.child("the undo of "+step, was.UndoChild, now.UndoChild)
	value := "the output of "
	switch now.Kind {
	case saga.KindAwait:
		value = "the signal of "
	case saga.KindForEach:
		value = "the items of "
	default:
	}
	*d = append(*d, had.breaks(now.Name, value+step, was.Output, now.Output)...)
}

func outline(nodes []saga.PlanNode) string {
	parts := make([]string, len(nodes))
	for i, node := range nodes {
		if parts[i] = node.Name; node.Name == "" {
			parts[i] = string(node.Kind)
		}
		if len(node.Nodes) > 0 {
			parts[i] += "(" + outline(node.Nodes) + ")"
		}
		if len(node.Else) > 0 {
			parts[i] += " else (" + outline(node.Else) + ")"
		}
	}
	return strings.Join(parts, ", ")
}
