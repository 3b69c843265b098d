package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/internal/machine"
)

// Stray is a job row that nobody may be working on.
type Stray struct {
	ID   int64
	Kind string
	// Saga is empty for a job that is not about one.
	Saga    string
	Claimed machine.Instant
	Reason  StrayReason
	// Revived means that the row has been claimed more than once.
	Revived bool
}

// StrayReason says why a row was picked.
type StrayReason string

// The reasons.
const (
	Orphaned  StrayReason = "orphaned"  // running under a worker that has no lease
	Mine      StrayReason = "mine"      // running under the caller, which knows whether it really is
	Finalized StrayReason = "finalized" // River is done with it
)

// Strays returns orphaned and finalized jobs, and those that owner claimed more
// than age ago.
func (s *Store) Strays(ctx context.Context, owner string, age time.Duration) ([]Stray, error) {
	var strays []Stray
	var stray Stray
	var claimed pgtype.Timestamptz
	err := s.Brief()(ctx, s.sql(`
		WITH jobs AS NOT MATERIALIZED (
			SELECT id, kind, state, args, attempt, attempted_at, `+jobOwner+` AS owner FROM {{schema}}.river_job
		)
		SELECT id, kind, coalesce(args->>'saga', ''), attempted_at, reason, attempt > 1 FROM (
			SELECT *, CASE WHEN owner = $1 THEN 'mine' ELSE 'orphaned' END AS reason FROM jobs
			WHERE state = 'running' AND CASE WHEN owner = $1 THEN attempted_at < now() - $2::interval
				ELSE owner NOT IN (SELECT id FROM {{schema}}.workers) END
			UNION ALL
			(SELECT *, 'finalized' FROM jobs WHERE state IN ('completed', 'cancelled', 'discarded', 'retryable') LIMIT 5000)
		) strays`),
		[]any{owner, age}, []any{&stray.ID, &stray.Kind, &stray.Saga, &claimed, &stray.Reason, &stray.Revived}, func() error {
			stray.Claimed = machine.At(claimed.Time)
			strays = append(strays, stray)
			return nil
		})
	return strays, err
}

// DeleteJobs removes rows that no saga waits for.
func (s *Store) DeleteJobs(ctx context.Context, jobs []int64) error {
	return s.run(ctx, s.Brief(), `DELETE FROM {{schema}}.river_job WHERE id = ANY ($1::bigint[])`, jobs)
}
