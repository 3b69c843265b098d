package jobs_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func previewStuck(t *testing.T, client *jobs.Client, action jobs.BulkAction) *jobs.BulkPreview {
	t.Helper()
	return sure(client.PreviewBulk(asAda(t), jobs.BulkRequest{Action: action, Filter: &jobs.Filter{Status: saga.Stuck}}))(t)
}

func bulkOnce(t *testing.T, client *jobs.Client, id int64, what string, condition func(*jobs.Bulk) bool) (bulk *jobs.Bulk) {
	t.Helper()
	pgtest.Eventually(t, what, func() bool {
		bulk = sure(client.Bulk(t.Context(), id))(t)
		return condition(bulk)
	})
	return bulk
}

func bulkEnded(b *jobs.Bulk) bool { return b.State == jobs.BulkDone }

func carryOut(t *testing.T, client *jobs.Client, preview *jobs.BulkPreview) *jobs.Bulk {
	t.Helper()
	sure(client.StartBulk(asAda(t), preview.Bulk.ID, jobs.BulkStart{Reason: "checked"}))(t)
	return bulkOnce(t, client, preview.Bulk.ID, "the bulk action ends", bulkEnded)
}

func TestBulkRetriesArePacedOutliveARestartAndLetNewSagasThrough(t *testing.T) {
	t.Parallel()
	const sagas, rate = 200, 50
	pool, ctx := ct.Pool(t), asAda(t)
	provider, def := newTill()
	worker := ct.Start(t, pool, ct.Sagas(def))
	runs := stickSagas(t, worker, def, sagas)
	require.NoError(t, worker.Stop(ctx))
	provider.mend()

	web := ct.New(t, pool, jobs.Config{})
	preview := previewStuck(t, web, jobs.BulkRetry)
	require.Equal(t, []int{sagas, sagas, 5}, []int{preview.Bulk.Total, preview.Ready, len(preview.Sample)})
	id := sure(web.StartBulk(ctx, preview.Bulk.ID, jobs.BulkStart{Reason: "the gateway is back", Rate: rate}))(t).ID
	_, err := web.StartBulk(ctx, id, jobs.BulkStart{Reason: "a double click"})
	require.ErrorIs(t, err, jobs.ErrConflict)

	serving, shutDown := context.WithCancel(ctx)
	defer shutDown()
	stopped := make(chan error, 1)
	go func() { stopped <- web.DriveBulks(serving) }()
	bulkOnce(t, web, id, "some are retried", func(b *jobs.Bulk) bool { return b.Done >= 20 })
	shutDown()
	require.NoError(t, <-stopped)
	require.Positive(t, sure(web.Bulk(ctx, id))(t).Remaining)

	for range 3 {
		worker = ct.Start(t, pool, ct.Sagas(def))
	}
	ct.Run(t, worker, def.Request("new", order{}), saga.Completed)
	require.Positive(t, sure(web.Bulk(ctx, id))(t).Remaining, "a new saga does not wait for the retries")
	require.Equal(t, sagas, bulkOnce(t, web, id, "the bulk action ends", bulkEnded).Done)
	for _, run := range runs {
		ct.Wait(t, worker, run.ID, saga.Completed)
		require.Equal(t, 1, provider.captured(run.Ref))
	}
	require.Equal(t, sagas, ct.Count(t, pool, "SELECT count(*) FROM oxbow.audit WHERE action = 'retry' AND actor = 'ada' AND reason = 'the gateway is back'"))
	// Load can only delay a retry, so this bound holds on any machine.
	require.Zero(t, ct.Count(t, pool, `
		SELECT count(*) FROM (SELECT at, row_number() OVER (ORDER BY at) AS n FROM oxbow.audit WHERE action = 'retry') a, oxbow.bulks b
		WHERE n > 10 + $1 * extract(epoch FROM a.at - b.started_at)`, rate))
}

func TestASagaActedOnJustBeforeACrashIsDoneAndNotActedOnAgain(t *testing.T) {
	t.Parallel()
	for _, state := range []string{jobs.BulkRunning, jobs.BulkStopped} {
		pool := ct.Pool(t)
		_, def := newTill()
		client := ct.Start(t, pool, jobs.WithTiming(ct.Sagas(def), 5*time.Second, 200*time.Millisecond))
		stickSagas(t, client, def, 3)
		id := carryOut(t, client, previewStuck(t, client, jobs.BulkRetry)).ID

		// What a process leaves that dies between acting and recording.
		sure(pool.Exec(t.Context(), `
			WITH items AS (UPDATE oxbow.bulk_items SET result = NULL, taken_until = now()) UPDATE oxbow.bulks SET state = $1, done = 0`, state))(t)
		bulk := bulkOnce(t, client, id, "the results are recovered", func(b *jobs.Bulk) bool { return b.Remaining == 0 })
		require.Equal(t, 3, bulk.Done)
		require.Equal(t, 3, ct.Count(t, pool, "SELECT count(*) FROM oxbow.audit WHERE action = 'retry'"))
	}
}

func TestASagaThatChangedSinceThePreviewIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, action := range []jobs.BulkAction{jobs.BulkAbandon, jobs.BulkCancel, jobs.BulkMarkNotDone} {
		_, def := newTill()
		client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
		runs := stickSagas(t, client, def, 2)
		preview := previewStuck(t, client, action)
		sure(client.Resolve(asAda(t), runs[0].ID, jobs.Resolution{Action: jobs.Retry, Revision: runs[0].Revision, Reason: "by hand"}))(t)
		changed := ct.Wait(t, client, runs[0].ID, saga.Stuck)
		ct.Run(t, client, def.Request("unseen", order{}), saga.Stuck)

		bulk := carryOut(t, client, preview)
		require.Equal(t, []int{2, 1, 1}, []int{bulk.Total, bulk.Done, bulk.Stale}, action)
		require.Equal(t, "stuck-0", sure(client.BulkItems(t.Context(), bulk.ID, "stale", jobs.Paging{}))(t).Items[0].Ref)
		require.Equal(t, changed.Revision, sure(client.Get(t.Context(), changed.ID))(t).Revision)
	}
}

func TestACallPastItsKeysLifetimeIsResentOnlyByForce(t *testing.T) {
	t.Parallel()
	provider, def := newTill(func(s *saga.Step[order, string]) *saga.Step[order, string] {
		return s.KeyTTL(time.Second).Timeout(time.Second / 2)
	})
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	run := stickSagas(t, client, def, 1)[0]
	provider.mend()
	pgtest.Eventually(t, "the key is too old", func() bool { return sure(client.Story(t.Context(), run.ID))(t).Choices[0].NeedsForce })

	_, err := client.Resolve(asAda(t), run.ID, jobs.Resolution{Action: jobs.Retry, Revision: run.Revision, Reason: "Monday"})
	require.ErrorIs(t, err, jobs.ErrNeedsForce)
	preview := previewStuck(t, client, jobs.BulkRetry)
	require.Equal(t, 1, preview.NeedsForce)
	require.Contains(t, preview.Sample[0].Message, "may have forgotten its key")
	require.Equal(t, 1, carryOut(t, client, preview).NeedsForce)
	require.Zero(t, provider.captured(run.Ref))

	require.Equal(t, 1, carryOut(t, client, previewStuck(t, client, jobs.BulkForceRetry)).Done)
	ct.Wait(t, client, run.ID, saga.Completed)
	require.Len(t, sure(client.Audit(t.Context(), jobs.AuditFilter{Action: "force_retry"}, jobs.Paging{}))(t).Items, 1)
}

func TestMarkingNotDoneWaitsForAnAttemptThatMayStillBeRunning(t *testing.T) {
	t.Parallel()
	for _, timeout := range []time.Duration{2 * time.Second, time.Hour} {
		_, def := newTill(func(s *saga.Step[order, string]) *saga.Step[order, string] { return s.Timeout(timeout) })
		client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
		run := stickSagas(t, client, def, 1)[0]
		require.Equal(t, 1, carryOut(t, client, previewStuck(t, client, jobs.BulkMarkNotDone)).Done)
		capture := run.Steps[1]
		if timeout == time.Hour {
			require.False(t, sure(client.Get(t.Context(), run.ID))(t).RollingBack)
			require.NoError(t, client.Settle(t.Context(), capture.Key, "receipt", nil))
			ct.Wait(t, client, run.ID, saga.Completed)
		} else {
			require.GreaterOrEqual(t, ct.Wait(t, client, run.ID, saga.Compensated).EndedAt.Sub(capture.FirstSent), timeout)
		}
	}
}

func TestBulkMarkDoneNeedsOneOutputThatFitsOneStep(t *testing.T) {
	t.Parallel()
	ctx, pool := asAda(t), ct.Pool(t)
	provider, def := newTill()
	other := saga.Define("other", 1, saga.Pivot("send", provider.capture).Retry(hasty))
	client := ct.Start(t, pool, ct.Sagas(def, other))
	run := stickSagas(t, client, def, 1)[0]
	stickSagas(t, client, other, 1)
	start := func(preview *jobs.BulkPreview, output string) error {
		_, err := client.StartBulk(ctx, preview.Bulk.ID, jobs.BulkStart{Reason: "on the statement", Output: json.RawMessage(output)})
		return err
	}
	require.ErrorContains(t, start(previewStuck(t, client, jobs.BulkMarkDone), `"r"`), "one step at a time")

	seen := jobs.Seen{ID: run.ID, Revision: run.Revision}
	preview := sure(client.PreviewBulk(ctx, jobs.BulkRequest{Action: jobs.BulkMarkDone, Sagas: []jobs.Seen{seen, seen, {ID: "00000000-0000-7000-8000-000000000000"}}}))(t)
	require.True(t, preview.NeedsOutput)
	require.ErrorContains(t, start(preview, ""), "needs the step's output")
	require.ErrorIs(t, start(preview, "7"), jobs.ErrShape)
	require.NoError(t, start(preview, `"r"`))
	bulk := bulkOnce(t, client, preview.Bulk.ID, "the bulk action ends", bulkEnded)
	require.Equal(t, []int{2, 1, 1}, []int{bulk.Total, bulk.Done, bulk.Refused})
	require.JSONEq(t, `"r"`, string(ct.Wait(t, client, run.ID, saga.Completed).Outputs["capture"]))
	require.Zero(t, ct.Count(t, pool, "SELECT count(output) FROM oxbow.bulks"), "the output may hold secrets")
}

func TestAStoppedBulkActionSkipsTheRestAndIsPrunedInTime(t *testing.T) {
	t.Parallel()
	ctx, pool := asAda(t), ct.Pool(t)
	_, def := newTill()
	client := ct.Start(t, pool, jobs.WithTiming(ct.Sagas(def), 5*time.Second, 200*time.Millisecond))
	stickSagas(t, client, def, 3)
	id := previewStuck(t, client, jobs.BulkAbandon).Bulk.ID
	for _, bad := range []jobs.BulkStart{{}, {Reason: "r", Rate: -1}, {Reason: "r", Output: []byte("1")}} {
		_, err := client.StartBulk(ctx, id, bad)
		require.ErrorIs(t, err, jobs.ErrInvalid)
	}
	sure(client.StartBulk(ctx, id, jobs.BulkStart{Reason: "test orders", Rate: 0.01}))(t)
	bulkOnce(t, client, id, "the first is done", func(b *jobs.Bulk) bool { return b.Done == 1 })
	require.Equal(t, "ada", sure(client.StopBulk(ctx, id, "wrong filter"))(t).StoppedBy)
	sure(pool.Exec(ctx, "UPDATE oxbow.bulks SET next_at = now()"))(t)
	require.Equal(t, 2, carryOut(t, client, previewStuck(t, client, jobs.BulkRetry)).Done)

	var results []string
	for _, item := range allPages(t, 2, func(p jobs.Paging) (*jobs.Page[jobs.BulkItem], error) { return client.BulkItems(ctx, id, "", p) }) {
		results = append(results, fmt.Sprint(item.Ref, " ", item.Result))
	}
	require.Equal(t, []string{"stuck-0 done", "stuck-1 skipped", "stuck-2 skipped"}, results)
	previewStuck(t, client, jobs.BulkCancel)
	require.Len(t, allPages(t, 1, func(p jobs.Paging) (*jobs.Page[jobs.Bulk], error) { return client.Bulks(ctx, p) }), 2)

	sure(pool.Exec(ctx, "UPDATE oxbow.bulks SET created_at = created_at - interval '31 days', ended_at = ended_at - interval '31 days'"))(t)
	pgtest.Eventually(t, "all are pruned", func() bool { return ct.Count(t, pool, "SELECT count(*) FROM oxbow.bulks") == 0 })
	require.Zero(t, ct.Count(t, pool, "SELECT count(*) FROM oxbow.bulk_items"))
}

func TestABulkActionGoesOnWhileTheApplicationUsesUpItsPool(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	elsewhere := sure(pgxpool.NewWithConfig(t.Context(), pool.Config()))(t)
	t.Cleanup(elsewhere.Close)
	_, def := newTill()
	stickSagas(t, ct.Start(t, pool, ct.Sagas(def)), def, 2)
	for range pool.Config().MaxConns {
		defer sure(pool.Acquire(t.Context()))(t).Release()
	}
	operator := ct.New(t, elsewhere, jobs.Config{})
	require.Equal(t, 2, carryOut(t, operator, previewStuck(t, operator, jobs.BulkAbandon)).Done)
}

func TestAnOldPreviewCannotBeStartedEvenIfNoWorkerHasPrunedIt(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	_, def := newTill()
	client := ct.Start(t, pool, ct.Sagas(def))
	stickSagas(t, client, def, 1)
	require.NoError(t, client.Stop(t.Context()))
	id := previewStuck(t, client, jobs.BulkAbandon).Bulk.ID
	sure(pool.Exec(t.Context(), "UPDATE oxbow.bulks SET created_at = now() - interval '61 minutes'"))(t)
	_, err := client.StartBulk(asAda(t), id, jobs.BulkStart{Reason: "late"})
	require.ErrorIs(t, err, jobs.ErrNotFound)
}

func TestABulkResultSaysWhenOtherStepsAreStillStuck(t *testing.T) {
	t.Parallel()
	def := saga.Define("s", 1, saga.ForEach("each", itemsOf, saga.Retriable("item", func(context.Context, saga.Call[int]) (int, error) {
		return 0, errors.New("no answer")
	}).Retry(saga.Policy{MaxAttempts: 1})))
	pool := ct.Pool(t)
	client := ct.Start(t, pool, ct.Sagas(def))
	ct.Enqueue(t, client, def.Request("a", order{Items: upTo(3)}))
	awaitRows(t, pool, 3, "alerts")
	id := carryOut(t, client, previewStuck(t, client, jobs.BulkRetry)).ID
	require.Contains(t, sure(client.BulkItems(t.Context(), id, "", jobs.Paging{}))(t).Items[0].Message, "still stuck")
}
