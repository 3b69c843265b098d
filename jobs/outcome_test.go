package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func history(t *testing.T, client *jobs.Client, id string) (lines []string) {
	t.Helper()
	story, err := client.Story(t.Context(), id)
	require.NoError(t, err)
	for _, e := range story.History {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(e.Kind, " ", e.Step, " ", e.Outcome)), " "))
	}
	return lines
}

func openAlerts(t *testing.T, pool *pgxpool.Pool, kind string) int {
	t.Helper()
	return ct.Count(t, pool, "SELECT count(*) FROM oxbow.alerts WHERE kind = $1 AND cleared_at IS NULL", kind)
}

func resolve(t *testing.T, client *jobs.Client, run *saga.Run, action jobs.Action, step, output string) *saga.Run {
	t.Helper()
	decision := jobs.Resolution{Action: action, Step: step, Revision: run.Revision, Actor: "ops", Reason: "checked"}
	if output != "" {
		decision.Output = []byte(output)
	}
	run, err := client.Resolve(t.Context(), run.ID, decision)
	require.NoError(t, err)
	return run
}

func TestAChargeThatAlwaysAnswersTooLateIsNeverGuessed(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	late := func(d *diary) func(context.Context, saga.Call[order]) (string, error) {
		return func(ctx context.Context, c saga.Call[order]) (string, error) {
			d.add(c.Step)
			<-ctx.Done()
			return "", ctx.Err()
		}
	}
	for name, c := range map[string]struct {
		step  func(*diary) *saga.Step[order, string]
		ends  saga.Status
		calls []string
	}{
		"by-key": {func(d *diary) *saga.Step[order, string] {
			return saga.Compensatable("charge", late(d), d.undo()).UndoByKey(func(_ context.Context, c saga.Call[order], key string) error {
				d.add(strings.ReplaceAll(key+" by "+c.Key, c.SagaID, ""))
				return nil
			})
		}, saga.Compensated, []string{"a", "charge", "charge", "charge", ":charge by :charge:undo", "undo a"}},
		"no-undo-by-key": {func(d *diary) *saga.Step[order, string] {
			return saga.Compensatable("charge", late(d), d.undo())
		}, saga.Stuck, []string{"a", "charge", "charge", "charge"}},
		"pivot": {func(d *diary) *saga.Step[order, string] {
			return saga.Pivot("charge", late(d))
		}, saga.Stuck, []string{"a", "charge", "charge", "charge"}},
		"probe": {func(d *diary) *saga.Step[order, string] {
			return saga.Pivot("charge", late(d)).Probe(func(context.Context, saga.Call[order]) (*string, error) {
				d.add("probe")
				return new("found"), nil
			})
		}, saga.Completed, []string{"a", "charge", "probe"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := &diary{}
			def := saga.Define(name, 1, d.step("a"), c.step(d).Timeout(200*time.Millisecond).Retry(hasty))
			ct.Run(t, ct.Start(t, pool, ct.Sagas(def)), def.Request("r", order{}), c.ends)
			require.Equal(t, c.calls, d.all())
		})
	}
}

func TestADeadlinePastThePivotUndoesNothing(t *testing.T) {
	t.Parallel()
	d, g, pool := &diary{}, newGate(), ct.Pool(t)
	def := saga.Define("s", 1, d.step("a"), saga.Pivot("p", d.do()), saga.Retriable("ship", g.do)).Deadline(3 * time.Second)
	client := ct.Start(t, pool, ct.Sagas(def))
	g.answer <- nil
	early := ct.Run(t, client, def.Request("early", order{}), saga.Completed)

	id := ct.Enqueue(t, client, def.Request("late", order{}))
	ct.Until(t, client, id, "it is overdue", func(run *saga.Run) bool { return run.Overdue })
	require.Equal(t, 1, openAlerts(t, pool, "overdue"))
	g.answer <- nil
	ct.Wait(t, client, id, saga.Completed)
	require.Zero(t, openAlerts(t, pool, "overdue"))
	require.Equal(t, early, ct.Wait(t, client, early.ID, saga.Completed))
	require.Equal(t, []string{"a", "p", "a", "p"}, d.all())
}

func TestAStepInDoubtIsRescheduledHoweverItsJobWasClaimed(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, saga.Pivot("p", d.do(saga.RetryAfter(errors.New("lost"), time.Hour))))
	client := ct.New(t, pool, ct.Sagas(def))
	fetched := ct.Enqueue(t, client, def.Request("fetched", order{}))
	require.NoError(t, client.Start(t.Context()))
	ct.Enqueue(t, client, def.Request("claimed", order{}))
	pgtest.Eventually(t, "both wait", func() bool {
		return ct.Count(t, pool, "SELECT count(*) FROM oxbow.river_job WHERE state = 'scheduled' AND scheduled_at > now() + interval '55 minutes'") == 2
	})

	// Retry now replaces the row with a unique job.
	require.NoError(t, client.Stop(t.Context()))
	run, err := client.Get(t.Context(), fetched)
	require.NoError(t, err)
	resolve(t, client, run, jobs.Retry, "", "")
	_, err = pool.Exec(t.Context(), `
		INSERT INTO oxbow.river_job (kind, args, unique_key, unique_states)
		SELECT kind, args, unique_key, unique_states FROM oxbow.river_job WHERE state = 'available'`)
	require.ErrorContains(t, err, "river_job_unique_idx")
}

func TestAStepInDoubtComesBackUnderTheSameKey(t *testing.T) {
	t.Parallel()
	g := newGate()
	def := saga.Define("s", 1, saga.Pivot("p", g.do))
	client := ct.New(t, ct.Pool(t), ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	g.answer <- saga.RetryAfter(errors.New("lost"), time.Second)
	g.answer <- nil
	require.NoError(t, client.Start(t.Context()))
	ct.Wait(t, client, id, saga.Completed)

	first, second := <-g.entered, <-g.entered
	require.Equal(t, []string{id + ":p", id + ":p"}, []string{first.Key, second.Key})
	require.Equal(t, []int{1, 2}, []int{first.Attempt, second.Attempt})
	require.Equal(t, []bool{false, true}, []bool{first.InDoubt, second.InDoubt})
	require.Equal(t, first.FirstSent, second.FirstSent)
	story, err := client.Story(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, "lost", story.History[0].Message)
	require.GreaterOrEqual(t, story.History[1].StartedAt.Sub(story.History[0].At), time.Second)
}

func TestPanicsAndHostileErrorTextAreUnknownOutcomes(t *testing.T) {
	t.Parallel()
	def := saga.Define("s", 1, saga.Pivot("p", func(_ context.Context, c saga.Call[order]) (int, error) {
		if c.Attempt == 1 {
			panic("boom\x00")
		}
		return 0, errors.New("\x00\xff\x1b[2J" + strings.Repeat("é", 1<<20))
	}).Retry(hasty))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	run := ct.Run(t, client, def.Request("r", order{}), saga.Stuck)
	require.Less(t, len(run.Cause.Message), 2200)
	require.NotContains(t, run.Cause.Message, "\x1b")
	require.Equal(t, []string{"call p unknown", "call p unknown", "call p unknown", "stuck p"}, history(t, client, run.ID))
}

func TestALateAnswerSettlesAStuckSaga(t *testing.T) {
	t.Parallel()
	d, release := &diary{}, make(chan struct{})
	charge := saga.Pivot("charge", func(context.Context, saga.Call[order]) (string, error) {
		<-release
		return "paid", nil
	}).Timeout(time.Millisecond).Retry(saga.Policy{MaxAttempts: 1})
	def := saga.Define("s", 1, charge, saga.Retriable("ship", d.do()))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	id := ct.Run(t, client, def.Request("r", order{}), saga.Stuck).ID
	close(release)
	run := ct.Until(t, client, id, "it completes", func(run *saga.Run) bool { return run.Err() == nil })
	require.Equal(t, "paid", charge.Output(run))
}

func TestValuesThatCannotBeStoredOrFoundParkOnlyTheirSaga(t *testing.T) {
	t.Parallel()
	d := &diary{}
	skipped := d.step("skipped").When(func(saga.Call[order]) bool { return false })
	def := saga.Define("s", 1, skipped, saga.Pivot("p", func(_ context.Context, c saga.Call[order]) (string, error) {
		switch c.Ref {
		case "large":
			return strings.Repeat("x", 1<<20), nil
		case "missing":
			done := make(chan struct{})
			go func() {
				defer close(done)
				skipped.Output(c)
			}()
			<-done
		}
		return "", nil
	}))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	for ref, says := range map[string]string{"large": "Limits.Output", "missing": `step "skipped"`} {
		run := ct.Run(t, client, def.Request(ref, order{}), saga.Stuck)
		require.Equal(t, saga.CodeBroken, run.Cause.Code)
		require.Contains(t, run.Cause.Message, says)
	}
	ct.Run(t, client, def.Request("fine", order{}), saga.Completed)
}

func TestADamagedHistoryParksTheSagaUntilItIsRestored(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	wait := saga.Await("go", time.Hour, func(saga.Call[order], int) error { return nil })
	def := saga.Define("s", 1, d.step("a"), wait, d.step("b"))
	client := ct.Start(t, pool, ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	ct.Until(t, client, id, "it waits", func(run *saga.Run) bool { return run.Revision == 2 })
	require.NoError(t, client.Stop(t.Context()))
	require.NoError(t, client.Signal(t.Context(), id, "go", 1))
	exec(t, pool, "UPDATE oxbow.history SET change = '!' || change WHERE revision = 1")

	require.NoError(t, client.Start(t.Context()))
	run := ct.Wait(t, client, id, saga.Stuck)
	require.Contains(t, run.Cause.Message, "revision 1 cannot be read")
	require.Equal(t, []string{"a"}, d.all())

	exec(t, pool, "UPDATE oxbow.history SET change = substr(change, 2) WHERE revision = 1")
	resolve(t, client, run, jobs.Retry, "", "")
	ct.Wait(t, client, id, saga.Completed)
}

func TestLogLinesCarryTheSagaAndNoSecret(t *testing.T) {
	t.Parallel()
	type login struct {
		Password string `json:"password"`
	}
	type card struct {
		Number string `json:"n" oxbow:"secret"`
	}
	vault := saga.NoUndo("vault", func(context.Context, saga.Call[login]) (card, error) { return card{"4242-4242"}, nil })
	def := saga.Define("s", 1, vault, saga.Pivot("p", func(ctx context.Context, c saga.Call[login]) (int, error) {
		saga.Logger(ctx).Info("from the handler")
		return 0, fmt.Errorf("refused %s with %s", c.Input.Password, vault.Output(c).Number)
	}).Retry(hasty))
	log := ct.NewLog(t)
	client := ct.Start(t, ct.Pool(t), jobs.Config{Sagas: []saga.Runnable{def}, Logger: log.Logger()})
	run := ct.Run(t, client, def.Request("r", login{"hunter2"}), saga.Stuck)
	require.Contains(t, run.Cause.Message, "refused [hidden] with [hidden]")
	require.Contains(t, log.String(), `msg="from the handler" saga_id=`+run.ID)
	require.Contains(t, log.String(), `msg="step answered" saga_id=`+run.ID)
	require.NotContains(t, log.String(), "hunter2")
}

func TestCancelTellsTheCallerWhatItAchieved(t *testing.T) {
	t.Parallel()
	d, pivot, ship, pool := &diary{}, newGate(), newGate(), ct.Pool(t)
	def := saga.Define("s", 1, d.step("a"), saga.Pivot("p", pivot.do), saga.Retriable("ship", ship.do)).
		Finally(func(_ context.Context, e saga.Ended[order]) error {
			d.add(e.Ref + " " + string(e.Status))
			return nil
		})
	client, remote := ct.New(t, pool, ct.Sagas(def)), ct.New(t, pool, jobs.Config{})
	cancel := func(id string, want jobs.CancelResult) {
		t.Helper()
		got, err := remote.Cancel(t.Context(), id, "no longer wanted")
		require.NoError(t, err)
		require.Equal(t, want, got)
	}

	id := ct.Enqueue(t, client, def.Request("queued", order{}))
	cancel(id, jobs.CancelAccepted)
	require.NoError(t, client.Start(t.Context()))
	require.Equal(t, saga.CodeCancelled, ct.Wait(t, client, id, saga.Compensated).Cause.Code)
	require.Equal(t, []string{"queued compensated"}, d.all())

	id = ct.Enqueue(t, client, def.Request("unsent", order{}))
	<-pivot.entered
	cancel(id, jobs.CancelPending)
	pivot.answer <- saga.NoEffect(errors.New("no connection"))
	ct.Wait(t, client, id, saga.Compensated)

	id = ct.Enqueue(t, client, def.Request("paid", order{}))
	<-pivot.entered
	cancel(id, jobs.CancelPending)
	pivot.answer <- nil
	<-ship.entered
	cancel(id, jobs.CancelTooLate)
	ship.answer <- nil
	ct.Wait(t, client, id, saga.Completed)
	require.Equal(t, []string{"queued compensated", "a", "undo a", "unsent compensated", "a", "paid completed"}, d.all())
}

func TestACancelThatRacesTheFetchNeverLeavesAPivotBehind(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, saga.Pivot("p", func(_ context.Context, c saga.Call[order]) (int, error) { return d.add(c.Ref), nil }))
	worker, remote := ct.Start(t, pool, ct.Sagas(def)), ct.New(t, pool, ct.Sagas(def))
	for _, request := range numbered(def, 200) {
		id := ct.Enqueue(t, remote, request)
		result, err := remote.Cancel(t.Context(), id, "race")
		require.NoError(t, err)
		run, err := worker.Wait(t.Context(), id)
		require.NoError(t, err)
		calls := d.all()
		charged := len(calls) > 0 && calls[len(calls)-1] == request.Ref
		require.Equal(t, charged, run.Status == saga.Completed)
		require.False(t, charged && result == jobs.CancelAccepted)
	}
	require.Zero(t, openAlerts(t, pool, "contradicted"))
}

func TestTheFirstAnswerWinsAndAContraryOneAlerts(t *testing.T) {
	t.Parallel()
	d, g, pool := &diary{}, newGate(), ct.Pool(t)
	def := saga.Define("s", 1, d.step("a"), saga.Pivot("p", g.do))
	client, webhook := ct.Start(t, pool, ct.Sagas(def)), ct.New(t, pool, jobs.Config{})
	ctx, declined := t.Context(), saga.FailCode("declined", errors.New("no"))

	id := ct.Enqueue(t, client, def.Request("early", order{}))
	key := (<-g.entered).Key
	require.ErrorIs(t, webhook.Settle(ctx, key, 7, nil), jobs.ErrShape)
	require.ErrorIs(t, webhook.Settle(ctx, key, nil, errors.New("maybe")), jobs.ErrInvalid)
	for _, wrong := range []string{"", id, id + ":nope", id + ":p.0", id + ":a:undo"} {
		require.ErrorIs(t, webhook.Settle(ctx, wrong, "p", nil), jobs.ErrNotFound, wrong)
	}
	require.NoError(t, webhook.Settle(ctx, key, "p", nil))
	done := ct.Wait(t, webhook, id, saga.Completed)
	g.answer <- saga.Pending(time.Hour)
	require.NoError(t, webhook.Settle(ctx, key, "p", nil))
	require.Equal(t, done, ct.Wait(t, webhook, id, saga.Completed))
	for range 2 {
		require.ErrorIs(t, webhook.Settle(ctx, key, nil, declined), jobs.ErrConflict)
	}
	require.Equal(t, 1, openAlerts(t, pool, "contradicted"))

	pgtest.Eventually(t, "the first call returns", func() bool { return len(g.answer) == 0 })
	g.answer <- saga.Pending(time.Hour)
	id = ct.Enqueue(t, client, def.Request("later", order{}))
	ct.Until(t, client, id, "it is pending", func(run *saga.Run) bool { return len(run.Steps) == 2 && run.Steps[1].InDoubt })
	require.NoError(t, webhook.Settle(ctx, id+":p", nil, declined))
	require.Equal(t, "declined", ct.Wait(t, client, id, saga.Compensated).Cause.Code)
}

func exec(t *testing.T, pool *pgxpool.Pool, statement string, args ...any) {
	t.Helper()
	_, err := pool.Exec(t.Context(), statement, args...)
	require.NoError(t, err)
}
