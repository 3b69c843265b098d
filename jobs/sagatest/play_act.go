package sagatest

import (
	"cmp"
	"fmt"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/saga"
)

var author = machine.Author{Actor: "sagatest", Via: "go"}

// Signal is [jobs.Client.Signal], with the same refusals.
func (p *Player) Signal(name string, value any) error {
	p.t.Helper()
	encoded, err := engine.Encode("signal", value)
	if err == nil {
		err = p.cast.Signal(p.t.Context(), name, encoded)
	}
	if err != nil {
		return err
	}
	wait := address.Step(name)
	late, first := p.state.Signallable(wait), p.signals[wait]
	if late != nil || first != nil {
		return p.cast.RepeatedSignal(name, first, encoded, late)
	}
	p.signals[wait] = &signal{Payload: encoded}
	p.nudge(wait)
	p.runTo(p.now)
	return nil
}

// Acknowledge is [jobs.Client.AcknowledgeAlert] for every contradiction so far. A round
// or an Else that they held up then starts.
func (p *Player) Acknowledge() {
	p.t.Helper()
	p.tell(machine.Acknowledged{Count: p.state.Unacknowledged()})
	p.runTo(p.now)
}

// Cancel is [jobs.Client.Cancel].
func (p *Player) Cancel(reason string) jobs.CancelResult {
	p.t.Helper()
	reply, err := p.act(machine.Cancelled{Reason: p.state.Scrubber().Redact(reason), By: author})
	if err != nil {
		p.t.Fatalf("sagatest: cancelling the saga: %v", err)
	}
	return reply.Cancel
}

// Settle is [jobs.Client.Settle], with the same refusals. The key, or its UUID, may be a child's.
func (p *Player) Settle(key string, output any, outcome error) error {
	p.t.Helper()
	answer, err := engine.AnswerOf(output, outcome)
	if err != nil {
		return err
	}
	owner, key := p.ownerOf(key)
	if owner == nil {
		return fmt.Errorf("%w: no call has been sent under %q; take the key from Player.Calls or from your fake", jobs.ErrNotFound, key)
	}
	settled, err := owner.cast.Settlement(p.t.Context(), key, answer, owner.state.Scrubber())
	if err != nil {
		return err
	}
	reply, err := owner.act(settled)
	return engine.SettleError(key, reply, err)
}

// ownerOf finds the saga that a key or UUID belongs to, and spells the key.
func (s *stage) ownerOf(key string) (*Player, string) {
	id, _, _ := address.SplitKey(key)
	if owner := s.byID[id]; owner != nil {
		return owner, key
	}
	for _, p := range s.players {
		if spelled := p.state.KeyOf(key); spelled != "" {
			return p, spelled
		}
	}
	return nil, key
}

// Resolve is [jobs.Client.Resolve], with the same refusals. Revision defaults to the
// saga's own, and Actor and Reason to "sagatest".
func (p *Player) Resolve(r jobs.Resolution) (*saga.Run, error) {
	p.t.Helper()
	decision := machine.Resolved{
		Action: r.Action, Step: r.Step, Revision: cmp.Or(r.Revision, p.state.Revision), Output: r.Output, Force: r.Force,
		Reason: cmp.Or(r.Reason, author.Actor), By: machine.Author{Actor: cmp.Or(r.Actor, author.Actor), Via: author.Via},
	}
	decision, err := p.cast.Decision(p.t.Context(), engine.SituationOf(p.state, decision, p.now), decision, r.AllowEmpty)
	if err == nil {
		_, err = p.act(decision)
	}
	if err != nil {
		return nil, err
	}
	return p.Run(), nil
}

// act applies an event from outside, and makes the calls that follow from it.
func (p *Player) act(event machine.Event) (machine.Reply, error) {
	p.t.Helper()
	reply, err := p.apply(event)
	p.runTo(p.now)
	return reply, err
}
