package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
)

// Child is a saga that a write starts.
type Child struct {
	machine.Launch
	machine.Lineage
	// Job, if set, is the ID of a first job to insert already claimed.
	Job int64
}

// Queue is where the child's jobs go.
func (c Child) Queue() string { return QueueName(c.Name, c.Version) }

// Ending is the nudge by which a child's last write wakes its parent.
type Ending struct {
	Job int64
	NudgeArgs
	Queue   string
	Claimed bool
}

// launchSection inserts the children. One whose ref is taken fails the statement.
func (s *Store) launchSection(writes []*Write, owner string) ([]section, error) {
	var parents, children []pgtype.UUID
	var names, refs, queues, tenants, lines []string
	var versions, depths, priorities []int32
	var inputs, secrets [][]byte
	var jobs []pgtype.Int8
	var locked []bool
	for _, w := range writes {
		for _, c := range w.Children {
			input, err := s.Vault.Seal(c.Input, payload.Place{Saga: c.Name, Slot: c.Key})
			if err != nil {
				return nil, err
			}
			inherited, err := s.sealSecrets(c.Launch)
			if err != nil {
				return nil, err
			}
			secrets = append(secrets, inherited)
			parents, children, queues = append(parents, w.id), append(children, ID(c.ID)), append(queues, w.Queue)
			names, versions, refs, inputs = append(names, c.Name), append(versions, int32(c.Version)), append(refs, c.Key), append(inputs, input)
			jobs, depths, locked = append(jobs, pgtype.Int8{Int64: c.Job, Valid: c.Job != 0}), append(depths, int32(c.Depth)), append(locked, c.UnderLocks)
			tenants, priorities = append(tenants, w.Owner.Tenant), append(priorities, int32(w.Owner.Priority))
			lines = append(lines, w.Owner.Suffix(admission.Begun))
		}
	}
	if len(children) == 0 {
		return nil, nil
	}
	return []section{{`
	launches AS MATERIALIZED (
		SELECT x.*, (SELECT trace FROM {{schema}}.sagas WHERE id = x.saga) AS trace
		FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::integer[], $5::text[], $6::bytea[], $7::bigint[], $8::integer[], $9::boolean[], $10::text[],
			$12::text[], $13::integer[], $14::text[], $15::bytea[])
			AS x (saga, id, name, version, ref, input, job, depth, under_locks, queue, tenant, priority, line, secrets)
		WHERE ` + ifWon + `
	), launched AS MATERIALIZED (
		SELECT array_agg(c.saga_id) AS ids FROM (
			SELECT array_agg(id) AS ids, array_agg(name) AS names, array_agg(version) AS versions, array_agg(ref) AS refs,
				array_agg(input) AS inputs, array_agg(trace) AS traces, array_agg(job) AS jobs,
				array_agg(tenant) AS tenants, array_agg(priority) AS priorities, array_agg(line) AS lines FROM launches) a,
		{{schema}}.insert_sagas_as(a.ids, NULL, a.tenants, a.priorities, a.lines, a.names, a.versions, a.refs, a.inputs, NULL, a.traces, a.jobs, $11::text, true, NULL) c
	), adopted AS (
		INSERT INTO {{schema}}.children (id, parent, depth, under_locks, parent_queue, secrets)
		SELECT CASE WHEN (l.id IN (SELECT unnest(ids) FROM launched)) IS TRUE THEN l.id END, l.saga, l.depth, l.under_locks, l.queue, l.secrets FROM launches l
	), inherited AS (
		INSERT INTO {{schema}}.trace_contexts (saga_id, tracestate, baggage)
		SELECT l.id, t.tracestate, t.baggage FROM launches l, LATERAL (SELECT * FROM {{schema}}.trace_contexts WHERE saga_id = l.saga OFFSET 0) t
	)`, []any{parents, children, names, versions, refs, inputs, jobs, depths, locked, queues, owner, tenants, priorities, lines, secrets}}}, nil
}

func secretsPlace(childID string) payload.Place {
	return payload.Place{Saga: childID, Slot: "$secrets"}
}

func (s *Store) sealSecrets(child machine.Launch) ([]byte, error) {
	if len(child.Secrets) == 0 {
		return nil, nil
	}
	encoded, _ := json.Marshal(child.Secrets) // plain data
	return s.Vault.Seal(encoded, secretsPlace(child.ID))
}

func (s *Store) openSecrets(childID string, stored []byte) (secrets []string, err error) {
	if stored, err = s.Vault.Open(stored, secretsPlace(childID)); err == nil && stored != nil {
		err = json.Unmarshal(stored, &secrets)
	}
	return secrets, err
}

// withTakenRef names the cause of the one way in which launchSection fails.
func withTakenRef(err error) error {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == "23502" && pgErr.TableName == "children" {
		return fmt.Errorf("a step's child cannot start, since another saga has the step's key for its ref: %w", err)
	}
	return err
}

// heardSection notes the endings that parents have taken in. A child that is still
// going stays awaited, since a retry may come to wait for it again.
func heardSection(writes []*Write) []section {
	var parents, children []pgtype.UUID
	for _, w := range writes {
		for _, child := range w.Heard {
			parents, children = append(parents, w.id), append(children, ID(child))
		}
	}
	if len(children) == 0 {
		return nil
	}
	return []section{{`
	heard AS (
		UPDATE {{schema}}.children c SET awaited = false FROM unnest($1::uuid[], $2::uuid[]) AS x (saga, child)
		WHERE c.id = x.child AND NOT EXISTS (SELECT FROM {{schema}}.live WHERE id = x.child OFFSET 0) AND ` + ifWon + `
	)`, []any{parents, children}}}
}

// childrenOf returns the IDs of the sagas that a step's action and its undo would start.
func childrenOf(sagaID, step string) []pgtype.UUID {
	child := func(undo bool) string { return address.ChildID(address.Key(sagaID, address.Step(step), undo)) }
	return ids([]string{child(false), child(true)})
}

// RepairChildren gives a new job to each ending that a parent has yet to hear of and
// whose own has gone, or that a worker of release 0.1.0 wrote without one.
func (s *Store) RepairChildren(ctx context.Context) error {
	for after := (pgtype.UUID{Valid: true}); after.Valid; {
		var last pgtype.UUID
		err := s.Brief()(ctx, s.sql(`SELECT id FROM {{schema}}.children WHERE awaited AND id > $1 ORDER BY id OFFSET $2 LIMIT 1`),
			[]any{after, sweepPage}, []any{&last}, nil)
		if err == nil {
			err = s.run(ctx, s.Brief(), `
				WITH unheard AS MATERIALIZED (
					SELECT c.id, EXISTS (SELECT FROM {{schema}}.live WHERE id = c.parent OFFSET 0) AS wanted FROM {{schema}}.children c
					WHERE c.awaited AND c.id > $1 AND c.id <= coalesce($2::uuid, 'ffffffff-ffff-ffff-ffff-ffffffffffff')
						AND NOT EXISTS (SELECT FROM {{schema}}.live WHERE id = c.id OFFSET 0)
						AND NOT EXISTS (SELECT FROM (SELECT c.job AS id) job WHERE `+jobExists+`)
					FOR NO KEY UPDATE SKIP LOCKED
				), renewed AS (
					UPDATE {{schema}}.children c SET awaited = u.wanted, job = CASE WHEN u.wanted THEN `+newJobID+` END
					FROM unheard u WHERE c.id = u.id RETURNING c.id, c.parent, c.job
				), nudges AS (
					SELECT job, parent AS saga_id, (SELECT split_part(ref, ':', 2) FROM {{schema}}.sagas WHERE id = r.id) AS step
					FROM renewed r WHERE job IS NOT NULL
				),`+nudgeAll, after, last)
		}
		if err != nil {
			return err
		}
		after = last
	}
	return nil
}

// parentUnfinished is true of a finished saga e that its parent may yet look at.
const parentUnfinished = `EXISTS (
	SELECT FROM {{schema}}.children c WHERE c.id = e.id AND EXISTS (SELECT FROM {{schema}}.live WHERE id = c.parent OFFSET 0) OFFSET 0)`
