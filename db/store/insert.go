package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/tracing"
	"github.com/oxbow/oxbow/saga"
)

// NewSaga is a checked request.
type NewSaga struct {
	saga.Request
	Trace tracing.Context
	// By is audited if it names an actor.
	By machine.Author
	// Job, if set, is the ID of a first job to insert already claimed.
	Job int64
}

const (
	insertSagas = `
		SELECT n, saga_id::text, job_id, inserted_at FROM {{schema}}.insert_sagas_as(NULL, NULL,
			$1::text[], $2::integer[], $3::text[], $4::bytea[], $5::timestamptz[], $6::text[], $7::bigint[], $8::text, true, $9::text[])`
	insertWithExtras = `
		WITH created AS (` + insertSagas + `), audited AS (
			INSERT INTO {{schema}}.audit (saga_id, actor, via, action, subject)
			SELECT saga_id::uuid, actor, via, 'enqueue', name || ' ' || ref
			FROM unnest($1::text[], $3::text[], $10::text[], $11::text[]) WITH ORDINALITY AS x (name, ref, actor, via, n)
			JOIN created USING (n) WHERE actor <> ''
		), traced AS (
			INSERT INTO {{schema}}.trace_contexts (saga_id, tracestate, baggage)
			SELECT saga_id::uuid, tracestate, baggage FROM unnest($12::text[], $13::text[]) WITH ORDINALITY AS x (tracestate, baggage, n)
			JOIN created USING (n) WHERE tracestate <> '' OR baggage <> ''
		)
		SELECT * FROM created`
)

// Insert creates sagas and their first jobs, and wakes the given queues. The
// origin of one whose ref is taken has no ID.
func (s *Store) Insert(ctx context.Context, conn Conn, sagas []NewSaga, owner string, wake []string) ([]machine.Origin, error) {
	size := len(sagas)
	names, refs, traces := make([]string, size), make([]string, size), make([]string, size)
	versions, jobs := make([]int32, size), make([]pgtype.Int8, size)
	inputs, starts := make([][]byte, size), make([]pgtype.Timestamptz, size)
	for i, n := range sagas {
		input, err := s.Vault.Seal(n.Input, payload.Place{Saga: n.Name, Slot: n.Ref})
		if err != nil {
			return nil, err
		}
		names[i], versions[i], refs[i], inputs[i], traces[i] = n.Name, int32(n.Version), n.Ref, input, n.Trace.Parent
		starts[i], jobs[i] = timestamp(machine.At(n.StartAt)), pgtype.Int8{Int64: n.Job, Valid: n.Job != 0}
	}
	origins := make([]machine.Origin, size)
	var position int
	var created machine.Origin
	var at time.Time
	statement, args := insertSagas, []any{names, versions, refs, inputs, starts, traces, jobs, owner, wake}
	if slices.ContainsFunc(sagas, func(n NewSaga) bool { return n.By.Actor != "" || n.Trace.State != "" || n.Trace.Baggage != "" }) {
		actors, vias, states, baggage := make([]string, size), make([]string, size), make([]string, size), make([]string, size)
		for i, n := range sagas {
			actors[i], vias[i], states[i], baggage[i] = n.By.Actor, n.By.Via, n.Trace.State, n.Trace.Baggage
		}
		statement, args = insertWithExtras, append(args, actors, vias, states, baggage)
	}
	err := conn(ctx, s.sql(statement), args,
		[]any{&position, &created.ID, &created.FirstJob, &at}, func() error {
			n := sagas[position-1]
			created.Ref, created.Trace, created.Input = n.Ref, n.Trace.Parent, n.Input
			created.TraceState, created.Baggage = n.Trace.State, n.Trace.Baggage
			created.CreatedAt, created.StartAt = machine.At(at), max(machine.At(at), machine.At(n.StartAt))
			origins[position-1] = created
			return nil
		})
	return origins, err
}

// Find returns the ID of the saga with each name and ref, or "" for none.
func (s *Store) Find(ctx context.Context, conn Conn, names, refs []string) ([]string, error) {
	return column[string](ctx, s, conn, `
		SELECT coalesce((SELECT s.id::text FROM {{schema}}.sagas s WHERE s.ref = r.ref AND s.name = r.name), '')
		FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS r (name, ref, n) ORDER BY r.n`, names, refs)
}
