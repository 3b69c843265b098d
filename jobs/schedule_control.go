package jobs

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/jobs/internal/calendar"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Unschedule removes a schedule. Once it returns no tick starts, not even one that is
// already due, and sagas that have started end as usual. It needs a reason, and is
// audited under the actor from [WithActor]. With no such schedule, as on a repeat, it is [ErrNotFound].
func (c *Client) Unschedule(ctx context.Context, id, reason string) error {
	return c.unschedule(ctx, nil, id, reason)
}

// UnscheduleTx is [Client.Unschedule] in tx. A refusal leaves tx usable. The schedule's
// ticks wait for tx to end, and start after all if it rolls back.
func (c *Client) UnscheduleTx(ctx context.Context, tx pgx.Tx, id, reason string) error {
	return c.unschedule(ctx, store.PGX(tx), id, reason)
}

// UnscheduleSQL is [Client.UnscheduleTx] for database/sql.
func (c *Client) UnscheduleSQL(ctx context.Context, tx SQLTx, id, reason string) error {
	return c.unschedule(ctx, store.SQL(tx), id, reason)
}

func (c *Client) unschedule(ctx context.Context, conn store.Conn, id, reason string) error {
	return c.actOnSchedule(ctx, conn, id, reason, func(db *store.Store, conn store.Conn, _ *store.Schedule, act store.Act) error {
		return db.RemoveSchedule(ctx, conn, id, act)
	})
}

// PauseSchedule starts no more ticks of a schedule until [Client.ResumeSchedule].
// Sagas that have started end as usual. It is audited, and a repeat changes nothing.
func (c *Client) PauseSchedule(ctx context.Context, id, reason string) error {
	return c.actOnSchedule(ctx, nil, id, reason, func(db *store.Store, conn store.Conn, s *store.Schedule, act store.Act) error {
		if s.Paused {
			return nil
		}
		return db.PauseSchedule(ctx, conn, id, act)
	})
}

// Missed says what becomes of the ticks that a paused schedule has not started.
type Missed = jobtype.Missed

// The choices for [Client.ResumeSchedule].
const (
	// SkipMissed goes on from the first tick that is still to come.
	SkipMissed = jobtype.SkipMissed
	// StartMissed starts them as after an outage.
	StartMissed = jobtype.StartMissed
)

// ResumeSchedule ends a pause. missed is about every tick that has passed and not started,
// from before the pause too. It is audited, and changes nothing if the schedule is not paused.
func (c *Client) ResumeSchedule(ctx context.Context, id string, missed Missed, reason string) error {
	if missed != SkipMissed && missed != StartMissed {
		return fmt.Errorf("%w: say what becomes of the ticks that were missed: %s or %s, not %.40q", ErrInvalid, SkipMissed, StartMissed, missed)
	}
	return c.actOnSchedule(ctx, nil, id, reason, func(db *store.Store, conn store.Conn, s *store.Schedule, act store.Act) error {
		switch {
		case !s.Paused:
			return nil
		case s.Next.At.After(s.Now):
			return db.ResumeSchedule(ctx, conn, s, "", act)
		}
		remark := fmt.Sprintf(" (%s the ticks from %s)", missed, s.Next.At.Format(time.RFC3339))
		if missed == SkipMissed {
			ticks, err := calendar.New(s.Timing())
			if err == nil {
				s.Next, err = ticks.After(s.Now)
			}
			if err != nil {
				return fmt.Errorf("%w: %w", ErrInvalid, err)
			}
			s.Timings = ticks.From(s.Next)
		}
		return db.ResumeSchedule(ctx, conn, s, remark, act)
	})
}

// actOnSchedule calls do with a schedule locked, and a reason that has lost the schedule's secrets.
func (c *Client) actOnSchedule(ctx context.Context, conn store.Conn, id, reason string, do func(*store.Store, store.Conn, *store.Schedule, store.Act) error) error {
	if _, err := actOf(ctx, reason); err != nil {
		return err
	}
	if !payload.Printable(id, maxScheduleID) {
		return noSchedule(id)
	}
	var s *store.Schedule
	err := c.transact(ctx, conn, func(db *store.Store, conn store.Conn) (err error) {
		// The act may turn out to be a repeat, and write nothing.
		if err := db.Flush(ctx, conn); err != nil {
			return err
		}
		if s, err = db.Schedule(ctx, conn, id, true); s == nil {
			return err
		}
		act, err := scheduleAct(ctx, db, conn, s, reason)
		if err != nil {
			return err
		}
		return do(db, conn, s, act)
	})
	if err == nil && s == nil {
		return noSchedule(id)
	}
	return err
}

// scheduleAct returns who acts in ctx and, without s's secrets, why. With no reason it may name nobody.
func scheduleAct(ctx context.Context, db *store.Store, conn store.Conn, s *store.Schedule, reason string) (store.Act, error) {
	if reason = strings.TrimSpace(reason); reason == "" {
		return store.Act{Author: engine.AuthorOf(ctx)}, nil
	}
	shape, err := inputShape(ctx, db, conn, s.Name, s.Checked)
	return store.Act{Author: engine.Named(ctx), Reason: payload.Redact(reason, shape.Secrets(s.Input)...)}, err
}

func noSchedule(id string) error {
	return fmt.Errorf("%w: no schedule has the ID %.100q; check the ID, or it may have been removed", ErrNotFound, id)
}
