package sagatest

import (
	"errors"
	"fmt"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs/internal/perform"
)

// Here a played saga's changes are kept, as package store keeps them in Postgres.

type signal = perform.Signal

// enter adds a saga, with its first job due now.
func (s *stage) enter(c *cast, origin machine.Origin) *Player {
	origin.CreatedAt, origin.StartAt, origin.FirstJob = s.now, s.now, s.newID()
	p := &Player{stage: s, cast: c, state: machine.New(c.Plan(), origin), signals: map[address.Step]*signal{}, unclaimed: map[int64]bool{}}
	s.players, s.byID[origin.ID] = append(s.players, p), p
	p.queue(origin.FirstJob, s.now)
	return p
}

func (p *Player) queue(job int64, due machine.Instant) {
	p.unclaimed[job] = true
	p.at(due, func() bool { return p.unclaimed[job] && p.state.Wants(job) }, func() {
		delete(p.unclaimed, job)
		if task := p.state.Task(job, p.now, p.now); task != nil {
			p.perform(task)
		} else {
			p.tell(machine.Declined{Job: job})
		}
	})
}

// nudge makes a step that waits for a signal, for locks or for a child look again.
func (p *Player) nudge(step address.Step) {
	p.at(p.now, func() bool { return true }, func() {
		if task := p.state.Woken(step, p.now); task != nil {
			p.perform(task)
		}
	})
}

// tell applies an event that the machine has no right to refuse.
func (p *Player) tell(event machine.Event) {
	if _, err := p.apply(event); err != nil {
		p.t.Fatalf("sagatest: Oxbow refused its own %T, which is a bug to report: %v", event, err)
	}
}

func (p *Player) apply(event machine.Event) (machine.Reply, error) {
	reply, err := p.state.Apply(event, machine.World{Now: p.now, Unclaimed: p.unclaimed})
	if _, broken := errors.AsType[*machine.BrokenError](err); broken {
		p.t.Fatalf("sagatest: Oxbow would park the saga, which is a bug to report: %v", err)
	}
	if p.state.Pending() {
		change := p.state.Seal(func() int64 { return p.newID() })
		p.record(change.Rows)
		p.state.Commit()
		p.keep(change)
	}
	return reply, err
}

func (p *Player) record(rows []machine.Row) {
	who := p.state.Plan.Name
	if p.parent != nil {
		_, step, undo := address.SplitKey(p.state.Parent)
		who += " (" + callName(step, undo) + ")"
	}
	for _, row := range rows {
		for _, entry := range row.Entries {
			p.story = append(p.story, fmt.Sprintf("%s %s: %s", elapsed(row.At.Sub(p.start)), who, tell(entry)))
		}
	}
}

func callName(step address.Step, undo bool) string {
	if undo {
		return step.Undo()
	}
	return string(step)
}

// keep does what a committed change asks for.
func (p *Player) keep(change *machine.Change) {
	for _, job := range change.Dropped {
		delete(p.unclaimed, job)
	}
	for _, job := range change.Jobs {
		p.queue(job.ID, job.Due)
	}
	for _, wait := range change.Reopened {
		if stored := p.signals[wait]; stored != nil && stored.Payload == nil {
			delete(p.signals, wait)
		}
	}
	for _, launch := range change.Launches {
		p.launch(launch)
	}
	if change.Unlock {
		p.locks.free(p)
	}
	if wakeAt := change.Summary.WakeAt; wakeAt != p.wakeAt {
		if p.wakeAt = wakeAt; wakeAt != 0 {
			p.at(wakeAt, func() bool { return p.wakeAt == wakeAt }, func() { p.tell(machine.Ticked{}) })
		}
	}
	if p.parent != nil && change.Summary.Status.Finished() && !change.WasEnded {
		_, step, _ := address.SplitKey(p.state.Parent)
		p.parent.nudge(step)
	}
}

func (p *Player) launch(launch machine.Launch) {
	lineage := p.state.Heirs()
	lineage.Secrets = launch.Secrets
	lineage.Parent = launch.Key
	child := p.enter(p.asked, machine.Origin{ID: launch.ID, Ref: launch.Key, Input: launch.Input, Lineage: lineage, Owner: p.state.Owner})
	child.parent, p.children = p, append(p.children, child)
}
