package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/internal/payload"
)

// Timing is when a schedule ticks, after Since. Its JSON is a stored format.
type Timing struct {
	Cron   string    `json:"cron"`
	Zone   string    `json:"zone"`
	Anchor time.Time `json:"anchor,omitzero"`
	Since  time.Time `json:"since"`
}

// Tick is an instant, and the local time that it stands for, written as if in UTC.
type Tick struct{ At, Local time.Time }

// Schedule is a row of schedules, as of Now by the database's clock.
type Schedule struct {
	ID, Revision, Name string
	admission.Owner
	// Checked is the version that Input was checked against.
	Version, Checked int
	Input            []byte
	LatestOnly       bool
	// Timings ends with the current one. Those before it still have ticks to start.
	Timings []Timing
	// Next is the oldest tick that has not started. With no local time, as SQL
	// leaves it, that tick is the first after Next.At.
	Next   Tick
	Paused bool
	Now    time.Time
	// Unchecked means that it is older than a restore whose alert is open.
	Unchecked bool
	// Unreadable says why Input, or a timing, is missing.
	Unreadable error
}

// Timing returns the current timing.
func (r *Schedule) Timing() Timing { return r.Timings[len(r.Timings)-1] }

// schedulePlace has a revision that no saga's value has.
func schedulePlace(name, id string) payload.Place {
	return payload.Place{Saga: name, Slot: id, Revision: -1}
}

// earlier is the column of that name, or "" for NULL.
func earlier(timings []Timing) string {
	if len(timings) < 2 {
		return ""
	}
	text, _ := json.Marshal(timings[:len(timings)-1]) // their years were checked
	return string(text)
}

// query runs a statement with named arguments on a connection of either driver.
func (s *Store) query(ctx context.Context, conn Conn, statement string, args named, dest []any, each func() error) error {
	statement, numbered, err := args.RewriteQuery(ctx, nil, s.sql(statement), nil)
	if err != nil {
		return err
	}
	return conn(ctx, statement, numbered, dest, each)
}

// schedules reads the rows that a subquery selects. It reads the clock after any wait for their locks.
func (s *Store) schedules(ctx context.Context, conn Conn, subquery string, args named) (found []*Schedule, err error) {
	var (
		row     Schedule
		current Timing
		anchor  pgtype.Timestamptz
		before  []byte
	)
	err = s.query(ctx, conn, `
		SELECT id, revision::text, name, tenant, priority, version, checked, input, latest_only, cron, zone, anchor, since, earlier,
			next_at, coalesce(next_local AT TIME ZONE 'UTC', `+zeroTime+`), due_at IS NULL, clock_timestamp(),
			coalesce(created_at <= (
				SELECT max(noticed_at) FROM {{schema}}.restores r
				WHERE confirmed_at IS NULL AND EXISTS (SELECT FROM {{schema}}.alerts WHERE id = r.alert_id AND cleared_at IS NULL)), false)
		FROM (`+subquery+`) chosen`, args,
		[]any{&row.ID, &row.Revision, &row.Name, &row.Tenant, &row.Priority, &row.Version, &row.Checked, &row.Input, &row.LatestOnly, &current.Cron, &current.Zone, &anchor, &current.Since, &before,
			&row.Next.At, &row.Next.Local, &row.Paused, &row.Now, &row.Unchecked},
		func() error {
			r := row
			r.Next = Tick{r.Next.At.UTC(), r.Next.Local.UTC()}
			r.Input, r.Unreadable = s.Vault.Open(r.Input, schedulePlace(r.Name, r.ID))
			if before != nil && json.Unmarshal(before, &r.Timings) != nil {
				r.Timings, r.Unreadable = nil, errors.New("its earlier timings are damaged; remove it and schedule it again")
			}
			current.Anchor = anchor.Time
			r.Timings, found = append(r.Timings, current), append(found, &r)
			return nil
		})
	return found, err
}

// Schedule returns a schedule, or nil. With lock, no tick of it starts until conn's transaction ends.
func (s *Store) Schedule(ctx context.Context, conn Conn, id string, lock bool) (*Schedule, error) {
	subquery := `SELECT * FROM {{schema}}.schedules WHERE id = @id`
	if lock {
		subquery += ` FOR UPDATE`
	}
	found, err := s.schedules(ctx, conn, subquery, named{"id": id})
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// Now reads the database's clock.
func (s *Store) Now(ctx context.Context, conn Conn) (now time.Time, err error) {
	err = conn(ctx, `SELECT clock_timestamp()`, nil, []any{&now}, nil)
	return now, err
}

// SaveSchedule stores a schedule that was read with a lock or, if it has no revision,
// a new one. It reports false if another has just taken the ID.
// An act with no actor is not audited.
func (s *Store) SaveSchedule(ctx context.Context, conn Conn, r *Schedule, act Act) (saved bool, err error) {
	input, err := s.Vault.Seal(r.Input, schedulePlace(r.Name, r.ID))
	if err != nil {
		return false, err
	}
	timing, ifTaken := r.Timing(), replaceSchedule
	if r.Revision == "" {
		ifTaken = "NOTHING"
	}
	err = s.query(ctx, conn, `
		WITH saved AS (
			INSERT INTO {{schema}}.schedules AS s (id, name, tenant, priority, version, checked, input, latest_only, cron, zone, anchor, since, earlier, next_at, next_local, due_at)
			VALUES (@id, @name, @tenant, @priority, @version, @checked, @input, @latest_only, @cron, @zone, @anchor, @since, nullif(@earlier, ''),
				@next_at, `+nextLocal+`, @next_at)
			ON CONFLICT (id) DO `+ifTaken+`
			RETURNING id
		), audited AS (`+auditAct+`'schedule', id, NULL FROM saved WHERE @actor <> '')
		SELECT EXISTS (SELECT FROM saved)`, act.with(named{
		"id": r.ID, "name": r.Name, "tenant": r.Tenant, "priority": r.Priority, "version": r.Version, "checked": r.Checked, "input": input, "latest_only": r.LatestOnly,
		"cron": timing.Cron, "zone": timing.Zone, "anchor": pgtype.Timestamptz{Time: timing.Anchor, Valid: !timing.Anchor.IsZero()},
		"since": timing.Since, "earlier": earlier(r.Timings), "next_at": r.Next.At, "next_local": r.Next.Local,
	}), []any{&saved}, nil)
	return saved, err
}

const nextLocal = `nullif(@next_local::timestamptz, ` + zeroTime + `) AT TIME ZONE 'UTC'`

// replaceSchedule leaves a pause in place, and has a held tick tried at once.
const replaceSchedule = `UPDATE SET
	(priority, version, checked, input, latest_only, cron, zone, anchor, since, earlier, next_at, next_local) = (
		excluded.priority, excluded.version, excluded.checked, excluded.input, excluded.latest_only, excluded.cron, excluded.zone,
		excluded.anchor, excluded.since, excluded.earlier, excluded.next_at, excluded.next_local),
	due_at = CASE WHEN s.due_at IS NOT NULL THEN excluded.due_at END, held_since = NULL, held_for = NULL, revision = DEFAULT`

// RemoveSchedule deletes a schedule that was read with a lock.
func (s *Store) RemoveSchedule(ctx context.Context, conn Conn, id string, act Act) error {
	return s.query(ctx, conn, `
		WITH removed AS (DELETE FROM {{schema}}.schedules WHERE id = @id RETURNING id)
		`+auditAct+`'unschedule', id, NULL FROM removed`, act.with(named{"id": id}), nil, nil)
}

// PauseSchedule pauses a schedule that was read with a lock.
func (s *Store) PauseSchedule(ctx context.Context, conn Conn, id string, act Act) error {
	return s.query(ctx, conn, `
		WITH paused AS (
			UPDATE {{schema}}.schedules SET due_at = NULL, paused_by = @actor, pause_reason = @reason, held_since = NULL, held_for = NULL, revision = DEFAULT
			WHERE id = @id RETURNING id
		)
		`+auditAct+`'pause_schedule', id, NULL FROM paused`, act.with(named{"id": id}), nil, nil)
}

// ResumeSchedule lets a schedule that was read with a lock go on from r.Next. The remark follows its ID in the audit log.
func (s *Store) ResumeSchedule(ctx context.Context, conn Conn, r *Schedule, remark string, act Act) error {
	return s.query(ctx, conn, `
		WITH resumed AS (
			UPDATE {{schema}}.schedules SET next_at = @next_at, next_local = `+nextLocal+`, due_at = greatest(@next_at, now()),
				earlier = nullif(@earlier, ''), paused_by = NULL, pause_reason = NULL, revision = DEFAULT
			WHERE id = @id RETURNING id
		)
		`+auditAct+`'resume_schedule', id || @remark::text, NULL FROM resumed`,
		act.with(named{"id": r.ID, "next_at": r.Next.At, "next_local": r.Next.Local, "earlier": earlier(r.Timings), "remark": remark}), nil, nil)
}
