package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
)

// Read asks for one saga.
type Read struct {
	ID string
	// Have is the revision already known, FromStart, Whole or Outline.
	Have int64
}

const (
	// FromStart asks for a saga's origin, its snapshot if it has one, and the rest of its history.
	FromStart int64 = -1
	// Whole asks for its origin and all of its history, with every output.
	Whole int64 = -2
	// Outline is Whole without the large values.
	Outline int64 = -3
)

// All reads but Whole leave large values for [Store.Values]. Past the first few rows
// they take only tiny outputs, so a saga brings little into memory before it has room.
const (
	inlineInput  = `(a.have = -2 OR octet_length(s.input) <= 16384)`
	inlineOutput = `(a.have = -2 OR octet_length(h.output) <= CASE WHEN a.have = -3 OR h.revision <= f.known + 8 THEN 4096 ELSE 256 END)`
)

// Stored is a saga as of one moment.
type Stored struct {
	// Origin lacks the input if the read had a revision.
	machine.Origin
	Name     string
	Version  int
	Checked  bool
	Revision int64
	// DefinitionRevision is that of its definition, in the same snapshot.
	DefinitionRevision int64
	// Snapshot, if set, stands for the revisions before Rows.
	Snapshot *machine.Snapshot
	Rows     []machine.Row
	// Damage says why some row could not be read.
	Damage  string
	Restore machine.Restore
	// ReadOnly means that the server takes no writes, and so may be behind. Replicated
	// means that its commits wait for a standby.
	ReadOnly, Replicated bool
	// Long means that the history goes on past readTo, where the read stopped.
	Long   bool
	readTo int64
}

// Load reads sagas, giving nil for each that does not exist, and the time.
func (s *Store) Load(ctx context.Context, conn Conn, reads []Read) ([]*Stored, machine.Instant, error) {
	return s.load(ctx, conn, reads, unbounded)
}

func (s *Store) load(ctx context.Context, conn Conn, reads []Read, most extent) ([]*Stored, machine.Instant, error) {
	sagaIDs, have := make([]string, len(reads)), make([]int64, len(reads))
	for i, read := range reads {
		sagaIDs[i], have[i] = read.ID, read.Have
	}
	loaded := make([]*Stored, len(reads))
	histories := make([]history, len(reads))
	var (
		n, leftOut                    int
		isOrigin                      bool
		found                         Stored
		text, value, secrets          []byte
		created, start, intact, clock time.Time
		tick                          pgtype.Timestamptz
	)
	// One statement, so that the revision and the rows agree. OFFSET 0 keeps
	// each lookup on its index.
	err := conn(ctx, s.sql(`
		WITH asked AS (SELECT * FROM unnest($1::uuid[], $2::bigint[]) WITH ORDINALITY AS a (id, have, n))
		SELECT a.n, true, coalesce(
				(SELECT revision FROM {{schema}}.live WHERE id = a.id), (SELECT revision FROM {{schema}}.ended WHERE id = a.id), -1),
			coalesce(t.tracestate, ''), coalesce(t.baggage, ''), s.name, s.version, s.ref, s.checked, s.first_job, s.created_at, s.start_at, s.tick,
			coalesce(s.trace, ''), CASE WHEN a.have < 0 AND `+inlineInput+` THEN s.input END, statement_timestamp(),
			r.id, r.intact, current_setting('transaction_read_only') = 'on', current_setting('synchronous_standby_names') <> '',
			coalesce((SELECT revision FROM {{schema}}.definitions WHERE name = s.name COLLATE "default" AND version = s.version), -1),
			coalesce(c.depth, 0), coalesce(c.under_locks, false), coalesce(c.parent_queue, ''), c.secrets, coalesce(s.tenant, ''), coalesce(s.priority, 0),
			CASE WHEN a.have < 0 AND NOT `+inlineInput+` THEN octet_length(s.input) ELSE 0 END
		FROM asked a, LATERAL (SELECT * FROM {{schema}}.sagas WHERE id = a.id OFFSET 0) s, LATERAL (
			SELECT coalesce(max(id), 0), coalesce(min(intact_until), 'epoch') FROM (
				SELECT * FROM {{schema}}.restores WHERE confirmed_at IS NULL AND last_saga >= a.id OFFSET 0) lived) r (id, intact)
		LEFT JOIN LATERAL (SELECT * FROM {{schema}}.trace_contexts WHERE saga_id = s.id AND a.have < 0 OFFSET 0) t ON true
		LEFT JOIN LATERAL (SELECT * FROM {{schema}}.children WHERE id = s.id AND a.have < 0 AND s.ref LIKE '%-7%:%' OFFSET 0) c ON true
		UNION ALL
		SELECT a.n, false, h.revision, '', '', '', 0, '', false, 0, now(), now(), NULL, h.change,
			CASE WHEN `+inlineOutput+` THEN h.output END, statement_timestamp(), 0, now(), false, false, 0, 0, false, '', NULL, '', 0,
			CASE WHEN NOT `+inlineOutput+` THEN octet_length(h.output) ELSE 0 END
		FROM asked a, LATERAL (
			SELECT CASE WHEN a.have = -1 THEN (
				SELECT min(revision) FROM {{schema}}.history WHERE saga_id = a.id AND revision < 0 AND octet_length(change) <= $4::bigint) END OFFSET 0) s (snapshot),
		LATERAL (SELECT greatest(a.have, 0, -s.snapshot)) f (known),
		LATERAL (
			SELECT * FROM {{schema}}.history WHERE saga_id = a.id AND revision = s.snapshot
			UNION ALL
			SELECT * FROM {{schema}}.history WHERE saga_id = a.id AND revision > f.known AND revision <= f.known + $3::bigint OFFSET 0) h`),
		[]any{ids(sagaIDs), have, most.rows, most.snapshotBytes},
		[]any{&n, &isOrigin, &found.Revision, &found.TraceState, &found.Baggage, &found.Name, &found.Version, &found.Ref, &found.Checked, &found.FirstJob, &created, &start, &tick, &text, &value, &clock,
			&found.Restore.ID, &intact, &found.ReadOnly, &found.Replicated, &found.DefinitionRevision, &found.Depth, &found.UnderLocks, &found.ParentQueue, &secrets, &found.Tenant, &found.Priority, &leftOut},
		func() error {
			i := n - 1
			at := payload.Place{Saga: sagaIDs[i], Revision: found.Revision}
			if isOrigin {
				at = payload.Place{Saga: found.Name, Slot: found.Ref}
			}
			value, err := s.Vault.Open(value, at)
			if err != nil { // it must not fail the other sagas of the batch
				histories[i].damage = err.Error()
			}
			if isOrigin {
				found.ID, found.Trace, found.Input, found.InputLeftOut = sagaIDs[i], string(text), value, leftOut
				found.CreatedAt, found.StartAt, found.Restore.Intact = machine.At(created), machine.At(start), machine.At(intact)
				found.Tick = machine.At(tick.Time)
				if found.Restore.Earliest = found.Tick; found.Depth > 0 && found.Restore.ID != 0 {
					found.Restore.Earliest = machine.At(IDTime(found.ID))
				}
				if loaded[i] = new(found); found.Depth > 0 {
					loaded[i].Parent = found.Ref
					if loaded[i].Secrets, err = s.openSecrets(found.ID, secrets); err != nil {
						histories[i].damage = err.Error()
					}
				}
				return nil
			}
			histories[i].add(found.Revision, text, value, leftOut)
			return nil
		})
	if err != nil {
		return nil, 0, err
	}
	for i, h := range histories {
		if loaded[i] == nil {
			continue
		}
		slices.SortFunc(h.rows, func(a, b machine.Row) int { return cmp.Compare(a.Revision, b.Revision) })
		loaded[i].Snapshot, loaded[i].Rows, loaded[i].Damage = h.snapshot, h.rows, h.damage
		if loaded[i].readTo = max(have[i], 0) + most.rows; h.snapshot != nil {
			loaded[i].readTo += h.snapshot.Revision
		}
		loaded[i].Long = loaded[i].Revision > loaded[i].readTo
		if h.badSnapshot {
			whole, _, err := s.load(ctx, conn, []Read{{ID: sagaIDs[i], Have: Outline}}, most)
			if err != nil {
				return nil, 0, err
			}
			loaded[i] = whole[0]
		}
	}
	return loaded, machine.At(clock), nil
}

// FoldInto brings state up to what was read.
func (stored *Stored) FoldInto(state *machine.State) {
	state.Restore = stored.Restore
	if stored.Snapshot != nil {
		state.Resume(stored.Snapshot)
	}
	for _, row := range stored.Rows {
		state.Fold(row)
	}
	if stored.Damage != "" {
		state.Damage(stored.Damage)
	}
	if stored.Revision > state.Revision {
		state.Damage(fmt.Sprintf("it ends at revision %d, but the saga is at %d", state.Revision, stored.Revision))
		state.Fold(machine.Row{Revision: stored.Revision})
	}
}

// FinishedOrStuck returns those of the sagas that are not running or compensating.
func (s *Store) FinishedOrStuck(ctx context.Context, sagaIDs []string) ([]string, error) {
	return column[string](ctx, s, s.Brief(), `
		SELECT a.id::text FROM unnest($1::uuid[]) AS a (id)
		WHERE NOT EXISTS (SELECT FROM {{schema}}.live l WHERE l.id = a.id AND l.status <> 'stuck')`, ids(sagaIDs))
}

// SagasBetween returns the sagas whose IDs lie in a narrow range.
func (s *Store) SagasBetween(ctx context.Context, first, last string) ([]string, error) {
	return column[string](ctx, s, s.Brief(), `SELECT id::text FROM {{schema}}.sagas WHERE id BETWEEN $1 AND $2`, ID(first), ID(last))
}
