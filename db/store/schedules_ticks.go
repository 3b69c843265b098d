package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// Line is the schedules that ask for one version of a saga, or with 0 for none in particular.
type Line struct {
	Name    string
	Version int
}

// DueLines returns those of lines in which a schedule is due. It costs an index probe for each.
func (s *Store) DueLines(ctx context.Context, lines []Line) (due []Line, err error) {
	names, versions := make([]string, len(lines)), make([]int32, len(lines))
	for i, line := range lines {
		names[i], versions[i] = line.Name, int32(line.Version)
	}
	positions, err := column[int](ctx, s, s.Brief(), `
		SELECT n FROM unnest($1::text[], $2::integer[]) WITH ORDINALITY AS l (name, version, n), LATERAL (
			SELECT FROM {{schema}}.schedules WHERE name = l.name AND version = l.version AND due_at <= now() ORDER BY due_at LIMIT 1) due`, names, versions)
	for _, n := range positions {
		due = append(due, lines[n-1])
	}
	return due, err
}

// DueSchedules returns the front of a line, up to limit schedules and about bytes of input. It
// passes over those that a caller or another worker is changing, and keeps no lock itself.
func (s *Store) DueSchedules(ctx context.Context, line Line, limit, bytes int) ([]*Schedule, error) {
	return s.schedules(ctx, s.Brief(), `
		SELECT * FROM (
			SELECT *, sum(octet_length(input)) OVER (ROWS UNBOUNDED PRECEDING) - octet_length(input) AS before FROM (
				SELECT * FROM {{schema}}.schedules WHERE name = @name AND version = @version AND due_at <= now()
				ORDER BY due_at LIMIT @limit FOR UPDATE SKIP LOCKED) due
		) counted WHERE before < @bytes`, named{"name": line.Name, "version": line.Version, "limit": limit, "bytes": bytes})
}

// Turn is a schedule starting the saga of one tick, and moving on to the next.
type Turn struct {
	// Schedule is as it was read.
	Schedule *Schedule
	// Request is checked, and its StartAt is the tick.
	Request saga.Request
	SagaID  string
	// Next and Timings are what the schedule has afterwards.
	Next    Tick
	Timings []Timing
	// Found means that SagaID is of a saga that already had the ref, and Conflict that its input or tenant is another.
	Found, Conflict bool
}

const takeTurns = `
	WITH locked AS MATERIALIZED (
		SELECT t.* FROM unnest(@ids::text[], @revisions::uuid[], @sagas::uuid[], @ticks::timestamptz[], @names::text[], @versions::integer[], @refs::text[],
			@inputs::bytea[], @next_ats::timestamptz[], @next_locals::timestamptz[], @earlier::text[], @found::boolean[], @conflicts::boolean[],
			@tenants::text[], @priorities::integer[], @lines::text[])
			WITH ORDINALITY AS t (id, revision, saga, tick, name, version, ref, input, next_at, next_local, earlier, found, conflict, tenant, priority, line, n),
			LATERAL (SELECT FROM {{schema}}.schedules WHERE id = t.id AND revision = t.revision FOR UPDATE SKIP LOCKED) unchanged
	), created AS MATERIALIZED (
		SELECT saga_id FROM (
			SELECT array_agg(saga), array_agg(tick), array_agg(name), array_agg(version), array_agg(ref), array_agg(input),
				array_agg(tenant), array_agg(priority), array_agg(line) FROM locked WHERE NOT found
		) a (sagas, ticks, names, versions, refs, inputs, tenants, priorities, lines),
		{{schema}}.insert_sagas_as(a.sagas, a.ticks, a.tenants, a.priorities, a.lines, a.names, a.versions, a.refs, a.inputs, NULL, NULL, NULL, NULL, true, @queues::text[])
	), judged AS MATERIALIZED (
		SELECT id, saga, tick, name, next_at, next_local, earlier, found, conflict, n, found OR saga IN (SELECT saga_id FROM created) AS started FROM locked
	), moved AS (
		-- One that is still behind goes to the back of the line.
		UPDATE {{schema}}.schedules s SET next_at = j.next_at, next_local = j.next_local AT TIME ZONE 'UTC', due_at = greatest(j.next_at, now()),
			earlier = nullif(j.earlier, ''), last_at = j.tick, last_saga = j.saga, held_since = NULL, held_for = NULL, revision = DEFAULT
		FROM judged j WHERE s.id = j.id AND j.started
	), suspected AS (
		-- A tick from before a restore may have run in the history that was lost, so its saga counts as unfinished then.
		UPDATE {{schema}}.restores r SET last_saga = (SELECT saga FROM judged WHERE started AND NOT found AND tick <= r.noticed_at ORDER BY saga DESC LIMIT 1)
		WHERE confirmed_at IS NULL AND EXISTS (SELECT FROM judged WHERE started AND NOT found AND tick <= r.noticed_at AND (saga <= r.last_saga) IS NOT TRUE)
	), alerted AS (
		INSERT INTO {{schema}}.alerts (kind, saga_id, name, version, message)
		SELECT 'ref_taken', j.saga, j.name, s.version,
			'this saga already had the ref of a scheduled tick, with other input or another tenant, so the tick started nothing; check that it did what the schedule should have, then acknowledge'
		FROM judged j JOIN {{schema}}.sagas s ON s.id = j.saga WHERE j.conflict
	)
	SELECT n FROM judged WHERE NOT started`

// TakeTurns commits each turn whose schedule is still as it was read, and not
// locked. It returns those that it left because their ref is taken.
func (s *Store) TakeTurns(ctx context.Context, turns []Turn) (taken []Turn, err error) {
	var (
		scheduleIDs, revisions, sagaIDs, names, refs, timings, queues []string
		tenants, lines                                                []string
		ticks, nextAts, nextLocals                                    []time.Time
		versions, priorities                                          []int32
		inputs                                                        [][]byte
		found, conflicts                                              []bool
	)
	for i, t := range turns {
		req := t.Request
		input, err := s.Vault.Seal(req.Input, payload.Place{Saga: req.Name, Slot: req.Ref})
		if err != nil {
			return nil, err
		}
		scheduleIDs, revisions, sagaIDs = append(scheduleIDs, t.Schedule.ID), append(revisions, t.Schedule.Revision), append(sagaIDs, t.SagaID)
		ticks, names, versions = append(ticks, req.StartAt), append(names, req.Name), append(versions, int32(req.Version))
		refs, inputs, timings = append(refs, req.Ref), append(inputs, input), append(timings, earlier(t.Timings))
		nextAts, nextLocals = append(nextAts, t.Next.At), append(nextLocals, t.Next.Local)
		found, conflicts = append(found, t.Found), append(conflicts, t.Conflict)
		owner := t.Schedule.Owner
		tenants, priorities, lines = append(tenants, owner.Tenant), append(priorities, int32(owner.Priority)), append(lines, owner.Suffix(admission.New))
		if i == 0 || names[i] != names[i-1] || versions[i] != versions[i-1] {
			queues = append(queues, QueueName(req.Name, req.Version))
		}
	}
	var n int
	err = s.query(ctx, s.Brief(), takeTurns, named{
		"ids": scheduleIDs, "revisions": ids(revisions), "sagas": ids(sagaIDs), "ticks": ticks, "names": names, "versions": versions, "refs": refs, "inputs": inputs,
		"next_ats": nextAts, "next_locals": nextLocals, "earlier": timings, "found": found, "conflicts": conflicts, "queues": queues,
		"tenants": tenants, "priorities": priorities, "lines": lines,
	}, []any{&n}, func() error {
		taken = append(taken, turns[n-1])
		return nil
	})
	return taken, err
}

// PlaceSchedules puts each schedule, if it is still as it was read, in line for its Next, which is to come.
func (s *Store) PlaceSchedules(ctx context.Context, placed []*Schedule) error {
	var (
		scheduleIDs, revisions, timings []string
		nextAts, nextLocals             []time.Time
	)
	for _, r := range placed {
		scheduleIDs, revisions, timings = append(scheduleIDs, r.ID), append(revisions, r.Revision), append(timings, earlier(r.Timings))
		nextAts, nextLocals = append(nextAts, r.Next.At), append(nextLocals, r.Next.Local)
	}
	return s.query(ctx, s.Brief(), `
		WITH locked AS MATERIALIZED (
			SELECT p.* FROM unnest(@ids::text[], @revisions::uuid[], @next_ats::timestamptz[], @next_locals::timestamptz[], @earlier::text[])
				AS p (id, revision, next_at, next_local, earlier),
				LATERAL (SELECT FROM {{schema}}.schedules WHERE id = p.id AND revision = p.revision FOR UPDATE SKIP LOCKED) unchanged
		)
		UPDATE {{schema}}.schedules s SET next_at = l.next_at, next_local = l.next_local AT TIME ZONE 'UTC', due_at = l.next_at,
			earlier = nullif(l.earlier, ''), held_since = NULL, held_for = NULL, revision = DEFAULT
		FROM locked l WHERE s.id = l.id`,
		named{"ids": scheduleIDs, "revisions": ids(revisions), "next_ats": nextAts, "next_locals": nextLocals, "earlier": timings}, nil, nil)
}

// Hold is a schedule whose next tick cannot start, and why.
type Hold struct {
	Schedule *Schedule
	Why      string
}

// HoldSchedules takes schedules out of line, if they are still as they were read: for a
// quarter of the time that each has been held, and from least to most.
func (s *Store) HoldSchedules(ctx context.Context, holds []Hold, least, most time.Duration) error {
	scheduleIDs, revisions, whys := make([]string, len(holds)), make([]pgtype.UUID, len(holds)), make([]string, len(holds))
	for i, h := range holds {
		scheduleIDs[i], revisions[i], whys[i] = h.Schedule.ID, ID(h.Schedule.Revision), h.Why
	}
	return s.query(ctx, s.Brief(), `
		WITH locked AS MATERIALIZED (
			SELECT h.id, h.why FROM unnest(@ids::text[], @revisions::uuid[], @whys::text[]) AS h (id, revision, why),
				LATERAL (SELECT FROM {{schema}}.schedules WHERE id = h.id AND revision = h.revision FOR UPDATE SKIP LOCKED) unchanged
		)
		UPDATE {{schema}}.schedules s SET held_for = l.why, held_since = coalesce(held_since, now()), revision = DEFAULT,
			due_at = now() + least(greatest((now() - held_since) / 4, @least::interval), @most::interval)
		FROM locked l WHERE s.id = l.id`, named{"ids": scheduleIDs, "revisions": revisions, "whys": whys, "least": least, "most": most}, nil, nil)
}
