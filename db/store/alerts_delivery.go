package store

import (
	"context"
	"time"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

// NoticeArgs is the job of one delivery. The notice's row says whether that is a
// raise or a clear, and moves to the next epoch when the delivery has ended.
type NoticeArgs struct {
	Notice string `json:"notice"`
	Epoch  int64  `json:"epoch"`
}

// Kind implements river.JobArgs.
func (NoticeArgs) Kind() string { return "oxbow_alert" }

// Backoff is the wait after a failed delivery: First, doubling up to Max.
type Backoff struct{ First, Max time.Duration }

// backedOff is when to try again after the given number of attempts, with @first and
// @max holding a Backoff. Up to a fifth is taken off, to spread the retries.
func backedOff(attempts string) string {
	return `now() + least(@first::interval * 2 ^ least(` + attempts + ` - 1, 20), @max::interval) * (1 - random() / 5)`
}

// BeginDelivery returns what job should tell the hook, or nil if the job is out of
// date. It counts the attempt first, so that a hook which kills its process is
// backed off too. A clear is held back until its raise has been accepted.
func (s *Store) BeginDelivery(ctx context.Context, job NoticeArgs, receiver string, backoff Backoff) (*jobtype.Alert, error) {
	found, err := s.alerts(ctx, s.Brief(), `
		WITH begun AS (
			UPDATE {{schema}}.notices SET receiver = @receiver, attempts = attempts + 1, tried_since = coalesce(tried_since, now()), due_at = `+backedOff("attempts + 1")+`
			WHERE id = @notice AND epoch = @epoch AND due_at <= now()
			RETURNING id, alert_id, folded, size, kind, saga_id, name, version, step, code, message, raised_at,
				CASE WHEN told > 0 THEN cleared_at END AS cleared_at
		)
		SELECT `+noticeColumns+` FROM begun`,
		named{"notice": ID(job.Notice), "epoch": job.Epoch, "first": backoff.First, "max": backoff.Max, "receiver": receiver})
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// DeliveryAccepted records that the hook took sent, and schedules whatever has
// happened since. It reports false if another delivery has overtaken this one.
func (s *Store) DeliveryAccepted(ctx context.Context, job NoticeArgs, sent *jobtype.Alert, rules RoutingRules) (bool, error) {
	current, err := column[bool](ctx, s, s.Brief(), `
		UPDATE {{schema}}.notices SET epoch = epoch + 1, attempts = 0, tried_since = NULL, told = @count, told_at = now(), due_at = CASE
			WHEN @was_clear THEN NULL
			WHEN cleared_at IS NOT NULL THEN now()
			WHEN size >= 2 * @count THEN now() + @doubled::interval
			WHEN size > @count THEN now() + @grown::interval END
		WHERE id = @notice AND epoch = @epoch RETURNING true`, named{
		"notice": ID(job.Notice), "epoch": job.Epoch, "count": sent.Count, "was_clear": sent.Cleared(), "doubled": rules.Doubled, "grown": rules.Grown,
	})
	return len(current) > 0, err
}

// DeliveryFailed puts the next attempt off by atLeast or more, unless a clear has
// become due meanwhile. A raise that was partly taken counts as told, though it
// is still repeated. It reports false if another delivery has overtaken this one.
func (s *Store) DeliveryFailed(ctx context.Context, job NoticeArgs, sent *jobtype.Alert, partly bool, backoff Backoff, atLeast time.Duration) (bool, error) {
	current, err := column[bool](ctx, s, s.Brief(), `
		UPDATE {{schema}}.notices SET epoch = epoch + 1, told = greatest(told, @partly::boolean::integer), due_at = CASE
			WHEN @was_raise AND cleared_at IS NOT NULL AND (told > 0 OR @partly::boolean) THEN now()
			ELSE greatest(`+backedOff("attempts")+`, now() + @at_least::interval) END
		WHERE id = @notice AND epoch = @epoch RETURNING true`, named{
		"notice": ID(job.Notice), "epoch": job.Epoch, "first": backoff.First, "max": backoff.Max,
		"at_least": atLeast, "partly": partly, "was_raise": !sent.Cleared(),
	})
	return len(current) > 0, err
}

// RepeatClear owes a notice's clear once more, if it may have been sent already.
func (s *Store) RepeatClear(ctx context.Context, notice string) error {
	return s.run(ctx, s.Brief(), `
		UPDATE {{schema}}.notices SET epoch = epoch + 1, due_at = now() WHERE id = $1 AND cleared_at IS NOT NULL AND told > 0`, ID(notice))
}

// PruneNotices deletes cleared notices: after kept, those that are delivered or
// were never offered to a hook, and after patience the rest. It returns the keys
// of the latter.
func (s *Store) PruneNotices(ctx context.Context, kept, patience time.Duration) ([]string, error) {
	return column[string](ctx, s, s.Brief(), `
		WITH gone AS (
			DELETE FROM {{schema}}.notices WHERE id = ANY (ARRAY(
				SELECT id FROM {{schema}}.notices WHERE cleared_at < now() - $1::interval
					AND (due_at IS NULL OR epoch + attempts = 0 OR cleared_at < now() - $2::interval)
				LIMIT 5000 FOR UPDATE SKIP LOCKED))
			RETURNING id, due_at IS NOT NULL AND epoch + attempts > 0 AS owed
		)
		SELECT '`+noticeKeyPrefix+`' || id FROM gone WHERE owed`, kept, patience)
}
