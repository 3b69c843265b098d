package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
)

// Signal is what is stored for one wait.
type Signal struct {
	// Payload is nil if the wait expired first.
	Payload []byte
	Sender  string
	// LeftOut is the size of a payload that was not read.
	LeftOut int
}

// InsertSignal stores a signal with a job to deliver it, unless something is
// stored for that wait already. It only inserts, so an open transaction holds
// up no other saga.
func (s *Store) InsertSignal(ctx context.Context, conn Conn, sagaID, step string, value []byte, by machine.Author) (stored bool, err error) {
	if value, err = s.Vault.Seal(value, payload.Place{Saga: sagaID, Slot: step}); err != nil {
		return false, err
	}
	woken, err := column[string](ctx, s, conn, `
		WITH nudges AS (
			INSERT INTO {{schema}}.signals (saga_id, step, payload, sender, job) VALUES ($1::uuid, $2::text, $3::bytea, $4::text, `+newJobID+`)
			ON CONFLICT DO NOTHING RETURNING job, saga_id, step
		), audited AS (
			INSERT INTO {{schema}}.audit (saga_id, actor, via, action, subject) SELECT saga_id, $4, $5::text, 'signal', step FROM nudges WHERE $4 <> ''
		),`+nudgeAll, ID(sagaID), step, value, by.Actor, by.Via)
	return len(woken) > 0, err
}

const readSignal = `SELECT payload, sender FROM {{schema}}.signals WHERE saga_id = $1::uuid AND step = $2::text`

// Signal returns what is stored for a wait, or nil.
func (s *Store) Signal(ctx context.Context, conn Conn, sagaID, step string) (*Signal, error) {
	var found *Signal
	var signal Signal
	err := conn(ctx, s.sql(readSignal), []any{ID(sagaID), step}, []any{&signal.Payload, &signal.Sender}, func() error {
		found = &signal
		return s.openSignal(found, sagaID, step)
	})
	return found, err
}

// SmallSignal is Signal, but leaves out a payload of more than most bytes.
func (s *Store) SmallSignal(ctx context.Context, sagaID, step string, most int) (*Signal, error) {
	var found *Signal
	var signal Signal
	err := s.Brief()(ctx, s.sql(`
		SELECT payload, sender, CASE WHEN payload IS NULL THEN size ELSE 0 END FROM (
			SELECT CASE WHEN octet_length(payload) <= $3::integer THEN payload END, sender, coalesce(octet_length(payload), 0)
			FROM {{schema}}.signals WHERE saga_id = $1::uuid AND step = $2::text) g (payload, sender, size)`),
		[]any{ID(sagaID), step, most}, []any{&signal.Payload, &signal.Sender, &signal.LeftOut}, func() error {
			found = &signal
			return s.openSignal(found, sagaID, step)
		})
	return found, err
}

// CloseWait ends a wait unless a signal got there first, and returns what is
// stored either way. A fallback that is not nil is stored as the signal.
func (s *Store) CloseWait(ctx context.Context, sagaID, step string, fallback []byte) (_ *Signal, err error) {
	var signal Signal
	if fallback != nil {
		if fallback, err = s.Vault.Seal(fallback, payload.Place{Saga: sagaID, Slot: step}); err != nil {
			return nil, err
		}
		signal.Sender = machine.DefaultSender
	}
	err = s.brief(ctx, func(batch *pgx.Batch) {
		// A signal in an open transaction blocks this, and the connection is one that all sagas need.
		batch.Queue(giveWayAtOnce)
		batch.Queue(s.sql(`
			INSERT INTO {{schema}}.signals AS g (saga_id, step, payload, sender) VALUES ($1, $2, $3::bytea, $4::text)
			ON CONFLICT (saga_id, step) DO UPDATE SET payload = excluded.payload, sender = excluded.sender
			WHERE g.payload IS NULL AND excluded.payload IS NOT NULL`), ID(sagaID), step, fallback, signal.Sender)
		batch.Queue(s.sql(readSignal), ID(sagaID), step).QueryRow(func(row pgx.Row) error { return row.Scan(&signal.Payload, &signal.Sender) })
	})
	if err != nil {
		return nil, err
	}
	return &signal, s.openSignal(&signal, sagaID, step)
}

func (s *Store) openSignal(signal *Signal, sagaID, step string) (err error) {
	signal.Payload, err = s.Vault.Open(signal.Payload, payload.Place{Saga: sagaID, Slot: step})
	return err
}

func reopenSection(writes []*Write) []section {
	var sagas []pgtype.UUID
	var steps []string
	for _, w := range writes {
		for _, step := range w.Reopened {
			sagas, steps = append(sagas, w.id), append(steps, string(step))
		}
	}
	if len(sagas) == 0 {
		return nil
	}
	return []section{{`
	reopened AS (
		DELETE FROM {{schema}}.signals g USING unnest($1::uuid[], $2::text[]) AS x (saga, step)
		WHERE g.saga_id = x.saga AND g.step = x.step AND g.payload IS NULL AND ` + ifWon + `
	)`, []any{sagas, steps}}}
}

// RepairSignals gives a new job to each signal whose own has gone.
func (s *Store) RepairSignals(ctx context.Context) error {
	return s.run(ctx, s.Brief(), `
		WITH nudges AS (
			UPDATE {{schema}}.signals g SET job = `+newJobID+`
			WHERE g.job IS NOT NULL AND NOT EXISTS (SELECT FROM (SELECT g.job AS id) job WHERE `+jobExists+`)
			RETURNING job, saga_id, step
		),`+nudgeAll)
}
