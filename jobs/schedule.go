package jobs

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/calendar"
	"github.com/oxbow/oxbow/jobs/internal/ticker"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Schedule asks, under an ID, for the saga of a Request at each tick of a Cron
// expression in a Zone, perhaps from an Anchor.
// Its fields are those of [jobtype.Schedule].
type Schedule = jobtype.Schedule

// Schedule starts one saga at each tick from now on, however many workers run. Ticks that
// are missed in an outage start afterwards. [TickOf] tells a handler which tick it is for.
//
// The same schedule again changes nothing, so it is safe to call at each start and after any
// error. A changed one takes the old one's place and stays paused if that was: ticks that are
// already due still start, with the new request. Another saga's name or another tenant is [ErrConflict].
func (c *Client) Schedule(ctx context.Context, s Schedule) error { return c.schedule(ctx, nil, s) }

// ScheduleTx is [Client.Schedule] in tx. A refusal leaves tx usable. If it changes a
// schedule, that one's ticks wait for tx to end, and no other's do.
func (c *Client) ScheduleTx(ctx context.Context, tx pgx.Tx, s Schedule) error {
	return c.schedule(ctx, store.PGX(tx), s)
}

// ScheduleSQL is [Client.ScheduleTx] for database/sql.
func (c *Client) ScheduleSQL(ctx context.Context, tx SQLTx, s Schedule) error {
	return c.schedule(ctx, store.SQL(tx), s)
}

// TickOf returns the schedule and the tick that a scheduled saga's ref names.
// It reports false for a ref of any other form.
func TickOf(ref string) (scheduleID string, tick time.Time, ok bool) { return ticker.SplitRef(ref) }

const (
	maxScheduleID = 1979 // the longest ref, less a tick
	// maxTimings bounds the changes of timing that a schedule remembers while it owes ticks.
	maxTimings = 100
)

// transact runs fn in the transaction that conn is in or, if conn is nil, in one of its own.
func (c *Client) transact(ctx context.Context, conn store.Conn, fn func(*store.Store, store.Conn) error) error {
	db, err := c.engine.Store(ctx)
	switch {
	case err != nil:
		return err
	case conn != nil:
		return fn(db, conn)
	}
	return db.Transact(ctx, func(conn store.Conn) error { return fn(db, conn) })
}

func (c *Client) schedule(ctx context.Context, conn store.Conn, s Schedule) error {
	if !payload.Printable(s.ID, maxScheduleID) {
		return fmt.Errorf("%w: the schedule's ID %.60q is empty, too long or not printable UTF-8; use something like renewal/customer-42", ErrInvalid, s.ID)
	}
	timing, err := timingOf(s)
	if err == nil {
		err = c.transact(ctx, conn, func(db *store.Store, conn store.Conn) error {
			want, err := c.admitSchedule(ctx, db, conn, s)
			if err != nil {
				return err
			}
			act, err := scheduleAct(ctx, db, conn, &want, s.Reason)
			if err != nil {
				return err
			}
			return saveSchedule(ctx, db, conn, want, timing, act)
		})
	}
	if err != nil {
		return fmt.Errorf("schedule %.100q: %w", s.ID, err)
	}
	return nil
}

// timingOf returns s's timing in the one spelling that is stored.
func timingOf(s Schedule) (store.Timing, error) {
	timing := store.Timing{Cron: strings.Join(strings.Fields(s.Cron), " "), Zone: cmp.Or(s.Zone, "UTC"), Anchor: s.Anchor.Truncate(time.Second).UTC()}
	switch {
	case !s.Request.StartAt.IsZero():
		return timing, fmt.Errorf("%w: the request has a start time, but each saga starts at its tick; to begin later, set the anchor", ErrInvalid)
	case !s.Anchor.IsZero() && (s.Anchor.Before(time.Unix(1, 0)) || s.Anchor.After(time.Now().AddDate(100, 0, 0))):
		return timing, fmt.Errorf("%w: the anchor is before 1970 or more than 100 years away; pass a nearer one", ErrInvalid)
	}
	if _, err := calendar.New(timing); err != nil {
		return timing, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return timing, nil
}

// admitSchedule checks s's request as a tick will, and returns all of the row but its timing.
func (c *Client) admitSchedule(ctx context.Context, db *store.Store, conn store.Conn, s Schedule) (store.Schedule, error) {
	req := s.Request
	if typed := plumbing.Get(req); typed != nil && typed.Err != nil {
		return store.Schedule{}, fmt.Errorf("%w: %w", ErrShape, typed.Err)
	}
	checked, err := c.engine.Admit(ctx, db, conn, saga.Request{
		Name: req.Name, Version: req.Version, Ref: ticker.Ref(s.ID, time.Now()), Input: req.Input, Tenant: req.Tenant, Priority: req.Priority,
	})
	return store.Schedule{
		ID: s.ID, Name: req.Name, Owner: admission.Owner{Tenant: req.Tenant, Priority: req.Priority},
		Version: req.Version, Checked: checked.Version, Input: req.Input, LatestOnly: s.LatestOnly,
	}, err
}

// saveSchedule locks a schedule only to change it, so that a repeat in an open transaction delays no tick.
func saveSchedule(ctx context.Context, db *store.Store, conn store.Conn, want store.Schedule, timing store.Timing, act store.Act) error {
	for lock := false; ; lock = true {
		was, err := db.Schedule(ctx, conn, want.ID, lock)
		if err != nil {
			return err
		}
		if was == nil {
			was = &store.Schedule{}
			if was.Now, err = db.Now(ctx, conn); err != nil {
				return err
			}
		} else if same, err := repeats(ctx, db, conn, was, want, timing); err != nil {
			return err
		} else if same {
			return db.Flush(ctx, conn) // what was found may be a commit that no standby has yet
		} else if !lock {
			continue
		}
		want.Revision = was.Revision
		if want.Timings, want.Next, err = retime(was, timing); err != nil {
			return err
		}
		if saved, err := db.SaveSchedule(ctx, conn, &want, act); saved || err != nil {
			return err
		}
	}
}

// repeats reports whether want and timing ask for what was already has.
func repeats(ctx context.Context, db *store.Store, conn store.Conn, was *store.Schedule, want store.Schedule, timing store.Timing) (bool, error) {
	switch {
	case was.Tenant != want.Tenant:
		// This comes first, so that nothing is told of another tenant's schedule.
		return false, fmt.Errorf("%w: the ID is scheduled for another tenant, or for none; IDs are shared among tenants, so put the tenant in the ID", ErrConflict)
	case was.Name != want.Name:
		// It may be another application's.
		return false, fmt.Errorf("%w: the ID already schedules saga %q; use another ID, or unschedule that first", ErrConflict, was.Name)
	case was.Unreadable != nil:
		return false, fmt.Errorf("%w: the stored schedule cannot be read: %w", ErrInvalid, was.Unreadable)
	case was.Version != want.Version || was.Priority != want.Priority || was.LatestOnly != want.LatestOnly || !sameTiming(was.Timing(), timing):
		return false, nil
	case bytes.Equal(was.Input, want.Input):
		return true, nil
	}
	shape, err := inputShape(ctx, db, conn, want.Name, want.Checked)
	return err == nil && payload.EqualAs(shape, was.Input, shape, want.Input), err
}

func sameTiming(a, b store.Timing) bool {
	return a.Cron == b.Cron && a.Zone == b.Zone && a.Anchor.Equal(b.Anchor)
}

// inputShape reads through conn, since its caller may be holding the pool's last connection.
// For a definition that cannot be read, it is a shape that holds everything secret.
func inputShape(ctx context.Context, db *store.Store, conn store.Conn, name string, version int) (*payload.Shape, error) {
	def, err := db.Definition(ctx, conn, name, version)
	if err != nil || def == nil || def.Plan == nil {
		return payload.Everything, err
	}
	return plumbing.Unseal(def.Plan.Input), nil
}

// retime returns the timings and next tick of a schedule that has timing from now on.
// The earlier ones stay for as long as they have ticks that are due and not started.
func retime(was *store.Schedule, timing store.Timing) ([]store.Timing, store.Tick, error) {
	exists := len(was.Timings) > 0
	if exists && sameTiming(was.Timing(), timing) {
		return was.Timings, was.Next, nil
	}
	// A caller that anchors at its own present means no tick then, even if its clock is ahead.
	if timing.Since = was.Now; timing.Anchor.After(was.Now) && !timing.Anchor.After(time.Now()) {
		timing.Since = timing.Anchor
	}
	ticks, err := calendar.New(timing)
	var first store.Tick
	if err == nil {
		first, err = ticks.After(timing.Since)
	}
	switch {
	case err != nil:
		return nil, first, fmt.Errorf("%w: %w", ErrInvalid, err)
	case !exists || was.Next.At.After(was.Now):
		return []store.Timing{timing}, first, nil
	case len(was.Timings) >= maxTimings:
		return nil, first, fmt.Errorf("%w: its timing has changed %d times since a tick that is yet to start; let its ticks start, or skip them by pausing and resuming it", ErrLimit, maxTimings)
	}
	return append(was.Timings, timing), was.Next, nil
}
