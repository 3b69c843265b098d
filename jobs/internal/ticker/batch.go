package ticker

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/calendar"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/saga"
)

// batch is some due schedules of one line. One whose tick cannot start is held, and the rest go on.
type batch struct {
	*engine.Host
	// version is the line's, or the one that its first request got for 0.
	version int
	holds   []store.Hold
	// early are those that were due only to be checked.
	early []*store.Schedule
}

func (b *batch) hold(s *store.Schedule, why error) {
	b.holds = append(b.holds, store.Hold{Schedule: s, Why: payload.Redact(why.Error())})
}

// prepare returns a schedule's turn, or nil if it is held or early.
func (b *batch) prepare(ctx context.Context, s *store.Schedule) (*store.Turn, error) {
	ticks, err := calendar.New(s.Timings...)
	if err == nil && s.Next.Local.IsZero() {
		s.Next, err = ticks.After(s.Next.At)
	}
	if err = cmp.Or(s.Unreadable, err); err != nil {
		b.hold(s, err)
		return nil, nil
	}
	tick := s.Next
	if s.LatestOnly {
		tick = ticks.Latest(tick, s.Now)
	}
	next, err := ticks.Next(tick)
	if err != nil {
		b.hold(s, err)
		return nil, nil
	}
	req := saga.Request{Name: s.Name, Version: b.version, Ref: Ref(s.ID, tick.At), Input: s.Input, Tenant: s.Tenant, Priority: s.Priority}
	if req, err = b.Engine.Admit(ctx, b.Store, b.Store.Direct(), req); errors.Is(err, machine.ErrInvalid) {
		b.hold(s, fmt.Errorf("%w; schedule it again with a request that fits, or run a build that takes this one", err))
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	b.version, req.StartAt = req.Version, tick.At
	if tick.At.After(s.Now) {
		s.Timings, b.early = ticks.From(tick), append(b.early, s)
		return nil, nil
	}
	if s.Unchecked {
		b.hold(s, errors.New("the database was restored, and this schedule may have been changed or removed in the gap; repeat such changes, then acknowledge the restore's alert"))
		return nil, nil
	}
	return &store.Turn{Schedule: s, Request: req, SagaID: sagaID(b.Store.Schema(), req.Name, req.Ref, tick.At), Next: next, Timings: ticks.From(next)}, nil
}

// commit takes the turns. If Postgres will not have them, it halves them until the culprit stands alone.
func (b *batch) commit(ctx context.Context, turns []store.Turn) error {
	if len(turns) == 0 {
		return nil
	}
	taken, err := b.Store.TakeTurns(ctx, turns)
	switch half := len(turns) / 2; {
	case err == nil:
		return b.adopt(ctx, taken)
	case !store.Blocked(err) && !store.Unwritable(err):
		return err
	case half > 0:
		return errors.Join(b.commit(ctx, turns[:half]), b.commit(ctx, turns[half:]))
	case store.Blocked(err):
		b.hold(turns[0].Schedule, errors.New("another transaction is in its way, such as one that has enqueued the tick's ref; end it"))
	default:
		b.hold(turns[0].Schedule, fmt.Errorf("its saga cannot be stored: %w", err))
	}
	return nil
}

// adopt lets each saga that already has a tick's ref stand for that tick. Waiting for
// the ref instead would start a second saga for the tick once the first was pruned.
func (b *batch) adopt(ctx context.Context, taken []store.Turn) error {
	var turns []store.Turn
	for _, turn := range taken {
		req := turn.Request
		run, err := b.Engine.Find(ctx, req.Name, req.Ref)
		var theirs, ours *saga.Plan
		if err == nil {
			theirs, err = b.Engine.Plan(ctx, run.Name, run.Version)
		}
		if err == nil {
			ours, err = b.Engine.Plan(ctx, req.Name, req.Version)
		}
		switch {
		case errors.Is(err, machine.ErrNotFound): // it has just been pruned
		case errors.Is(err, machine.ErrInvalid):
			b.hold(turn.Schedule, fmt.Errorf("a saga has the tick's ref and cannot be read: %w", err))
		case err != nil:
			return err
		default:
			turn.SagaID, turn.Found = run.ID, true
			otherTenant := req.Tenant != "" && run.Tenant != "" && req.Tenant != run.Tenant // as an enqueue judges it
			turn.Conflict = otherTenant || !payload.EqualAs(plumbing.Unseal(theirs.Input), run.Input, plumbing.Unseal(ours.Input), req.Input)
			turns = append(turns, turn)
		}
	}
	return b.commit(ctx, turns)
}
