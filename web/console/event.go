package console

import (
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// Tell words an event that only the plan makes sense of, to follow its step's ID.
// For any other it returns nothing.
func (o *Outline) Tell(e jobs.Event) string {
	n := o.node(e.Step)
	switch kind := machine.EntryKind(e.Kind); {
	case kind == machine.EntryPartRollback:
		return "failed, and began to undo its own steps"
	case kind == machine.EntryRound:
		return "began " + Round(n.PlanNode, e.Attempt) + ", under new keys"
	case kind == machine.EntryElse && n.Otherwise() != nil:
		return "was given up, and the saga turned to " + firstIn(n.Otherwise())
	case kind == machine.EntryDropped:
		return "was given up, and the saga went on without it"
	case kind == machine.EntryChild && plumbing.IsUndo(e.Op):
		return "started the child " + e.Code + " as its undo"
	case kind == machine.EntryChild:
		return "started the child " + e.Code
	case o.turnOf(e) == tookDefault && e.Outcome == saga.OutcomeDone:
		return defaulted
	case o.turnOf(e) == tookDefault:
		return "got no signal in time, and its default was turned down"
	case kind == machine.EntryCall:
		return tellAnswer(n, e)
	}
	return ""
}

func tellAnswer(n *plan.Node, e jobs.Event) string {
	done := e.Outcome == saga.OutcomeDone
	decided := e.Op == saga.OpWhen && (done || e.Outcome == saga.OutcomeNothing)
	switch {
	case decided && n.Form == plan.Choice:
		return verdict(n, done)
	case decided && n.Form == plan.Loop && done:
		return "asked for another round"
	case decided && n.Form == plan.Loop:
		return "asked for no more rounds"
	case e.Op == plumbing.OpNotBefore && done:
		return "was given its time"
	case e.Op == plumbing.OpChild && done:
		return "saw its child complete"
	case e.Op == plumbing.OpChild && e.Outcome == saga.OutcomeFailed:
		return "saw its child roll back"
	case e.Op == plumbing.OpChild && e.Code == saga.CodeInDoubt:
		return "saw its child abandoned"
	}
	return ""
}

func (o *Outline) turnOf(e jobs.Event) turn {
	switch kind := machine.EntryKind(e.Kind); {
	case kind == machine.EntryElse:
		return tookElse
	case kind == machine.EntryDropped:
		return wentWithout
	case kind == machine.EntryResolved && e.Code == string(jobs.MarkDone) && o.node(e.Step).Form == plan.Part:
		return madeGood
	case e.Op == plumbing.OpAccept && e.Actor == machine.DefaultSender && (e.Outcome == saga.OutcomeDone || e.Outcome == saga.OutcomeFailed):
		return tookDefault
	}
	return 0
}

// ChildStartedBy returns the ID of the saga whose start an event records, if it does. It
// does not read the message, since scrubbing may take some of an ID's digits for a secret.
func ChildStartedBy(run *saga.Run, e jobs.Event) string {
	if machine.EntryKind(e.Kind) != machine.EntryChild {
		return ""
	}
	return address.ChildID(address.Key(run.ID, address.Step(e.Step), plumbing.IsUndo(e.Op)))
}
