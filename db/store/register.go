package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/oxbow/oxbow/internal/plan"
)

// Registration is a process's definitions, with its settings.
type Registration struct {
	// Plans must be sorted, so that processes that start together cannot deadlock.
	Plans []*plan.Plan
	Settings
	Retention Retention
	// Serving means that the process runs them, so its policies and settings replace those stored.
	Serving bool
}

// Register stores plans that are new, and adds the others' fields and secret
// marks to what is stored. If check refuses one, nothing is stored.
func (s *Store) Register(ctx context.Context, r Registration, check func(*plan.Plan, *Definition) error) error {
	if len(r.Plans) == 0 {
		return nil
	}
	return s.Transact(ctx, func(conn Conn) error {
		var refusals []error
		for _, p := range r.Plans {
			stored, err := s.lockDefinition(ctx, conn, p, r.Settings)
			if err != nil {
				return err
			}
			if refusal := check(p, stored); refusal != nil {
				refusals = append(refusals, refusal)
			} else if err := s.amendDefinition(ctx, conn, p, stored, r); err != nil {
				return err
			}
		}
		if len(refusals) > 0 {
			return errors.Join(refusals...)
		}
		return s.AskRetention(ctx, conn, r, 0)
	})
}

// lockDefinition returns p's row, which it inserts if need be.
func (s *Store) lockDefinition(ctx context.Context, conn Conn, p *plan.Plan, settings Settings) (*Definition, error) {
	text, err := plan.Encode(p.Plan)
	if err != nil {
		return nil, err
	}
	queue := QueueName(p.Name, p.Version)
	if err := s.run(ctx, conn, `
		INSERT INTO {{schema}}.definitions (name, version, plan, queue, first_step, deadline, max_input, max_ref, max_output, max_signal, overdue_after, ever_served)
		VALUES ($1, $2, $3, $4, $5, nullif($6::bigint, 0) * interval '1 microsecond', $7, $8, $9, $10, $11, false) ON CONFLICT DO NOTHING`,
		p.Name, p.Version, string(text), queue, p.FirstStep(), p.Deadline.Microseconds(),
		settings.MaxInput, settings.MaxRef, settings.MaxOutput, settings.MaxSignal, settings.OverdueAfter); err != nil {
		return nil, err
	}
	if err := s.run(ctx, conn, ensureQueue, queue); err != nil {
		return nil, err
	}
	found, err := s.definitions(ctx, conn, `WHERE name = $1 AND version = $2 FOR UPDATE`, p.Name, p.Version)
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("the definition of saga %q v%d was deleted as it was being stored; try again", p.Name, p.Version)
	}
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

func (s *Store) amendDefinition(ctx context.Context, conn Conn, p *plan.Plan, stored *Definition, r Registration) error {
	had, policies := stored.Shapes.With(p.Plan), stored.Plan
	if r.Serving {
		policies = p.Plan
	}
	text, err := plan.Encode(had.Widen(policies, stored.Plan))
	shapes, shapesErr := json.Marshal(had)
	if err := errors.Join(err, shapesErr); err != nil {
		return err
	}
	if !r.Serving {
		return s.run(ctx, conn, `
			UPDATE {{schema}}.definitions SET plan = $3, shapes = $4, revision = revision + 1
			WHERE name = $1 AND version = $2 AND (plan, shapes) IS DISTINCT FROM ($3, $4)`, p.Name, p.Version, string(text), string(shapes))
	}
	return s.run(ctx, conn, `
		UPDATE {{schema}}.definitions SET plan = $3, shapes = $4, revision = revision + 1, served_at = now(), ever_served = true,
			deadline = nullif($5::bigint, 0) * interval '1 microsecond', max_input = $6, max_ref = $7, max_output = $8, max_signal = $9, overdue_after = $10
		WHERE name = $1 AND version = $2`,
		p.Name, p.Version, string(text), string(shapes), p.Deadline.Microseconds(), r.MaxInput, r.MaxRef, r.MaxOutput, r.MaxSignal, r.OverdueAfter)
}
