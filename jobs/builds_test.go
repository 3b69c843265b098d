package jobs_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// The same value in three builds.
type (
	price struct {
		Cents int `json:"cents"`
	}
	discounted struct {
		Cents    int `json:"cents"`
		Discount int `json:"discount"`
	}
	taxed struct {
		Cents int `json:"cents"`
		Tax   int `json:"tax"`
	}
)

// charging is a saga whose step reports the input that it saw.
func charging[In any]() *saga.Definition[In] {
	return saga.Define("buy", 1, saga.Pivot("charge", func(_ context.Context, c saga.Call[In]) (string, error) {
		return fmt.Sprint(c.Input), nil
	}))
}

func brisk(defs ...saga.Runnable) jobs.Config {
	return jobs.WithTiming(ct.Sagas(defs...), 0, 400*time.Millisecond)
}

func awaitLeft(t *testing.T, pool *pgxpool.Pool, builds int) {
	t.Helper()
	pgtest.Eventually(t, "the job is left for another build", func() bool {
		return ct.Count(t, pool, `SELECT count(*) FROM oxbow.river_job WHERE state = 'pending' AND jsonb_array_length(args->'lack'->'builds') = $1`, builds) == 1
	})
}

func TestAMixedFleetDropsNoField(t *testing.T) {
	t.Parallel()
	pool, def := ct.Pool(t), charging[discounted]()
	old := ct.Start(t, pool, ct.Sagas(charging[price]()))
	ct.Start(t, pool, ct.Sagas(def))
	reqs := make([]saga.Request, 300)
	for i := range reqs {
		reqs[i] = saga.Request{Name: "buy", Ref: fmt.Sprint(i), Input: fmt.Appendf(nil, `{"cents":9,"discount":%d}`, i+1)}
	}
	runs, err := old.EnqueueMany(t.Context(), reqs[:280])
	require.NoError(t, err)
	for _, req := range reqs[280:290] { // the old build claims these at insert
		runs = append(runs, &saga.Run{ID: ct.Enqueue(t, old, req)})
	}
	for _, req := range reqs[290:] {
		run := &saga.Run{}
		require.NoError(t, pool.QueryRow(t.Context(), `SELECT id::text FROM oxbow.enqueue('buy', $1, $2)`, req.Ref, req.Input).Scan(&run.ID))
		runs = append(runs, run)
	}
	for i, run := range runs {
		run = ct.Wait(t, old, run.ID, saga.Completed)
		require.JSONEq(t, fmt.Sprintf(`"{9 %d}"`, i+1), string(run.Outputs["charge"]))
		require.LessOrEqual(t, run.Revision, int64(2))
		require.Equal(t, 1, run.Steps[0].Attempts)
	}
}

func TestAfterARollbackOnlySagasThatUseTheFieldWaitAndAlert(t *testing.T) {
	t.Parallel()
	pool, def := ct.Pool(t), charging[discounted]()
	require.NoError(t, ct.Start(t, pool, brisk(charging[price]())).Stop(t.Context()))
	newer := ct.Start(t, pool, brisk(def))
	require.NoError(t, newer.Stop(t.Context()))
	id := ct.Enqueue(t, newer, def.Request("with", discounted{9, 1}))
	cancelled := ct.Enqueue(t, newer, def.Request("cancelled", discounted{9, 2}))

	old := ct.Start(t, pool, brisk(charging[price]()))
	ct.Run(t, newer, def.Request("without", discounted{Cents: 9}), saga.Completed)
	ct.Until(t, old, cancelled, "it is left", func(run *saga.Run) bool { return run.Revision == 1 })
	result, err := old.Cancel(t.Context(), cancelled, "not wanted")
	require.NoError(t, err)
	require.Equal(t, jobs.CancelAccepted, result, "the pivot is known to be unsent")

	ct.Start(t, pool, brisk(charging[taxed]()))
	awaitLeft(t, pool, 2)
	pgtest.Eventually(t, "an alert names the field", func() bool {
		return ct.Count(t, pool, `SELECT count(*) FROM oxbow.alerts WHERE kind = 'unserved' AND message LIKE '%the field discount in the input%'`) == 1
	})
	run, err := old.Get(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, saga.Running, run.Status)
	require.EqualValues(t, 2, run.Revision, "each build has tried once")

	require.NoError(t, newer.Start(t.Context()))
	require.JSONEq(t, `"{9 1}"`, string(ct.Wait(t, old, id, saga.Completed).Outputs["charge"]))
	pgtest.Eventually(t, "the alert clears", func() bool { return openAlerts(t, pool, "unserved") == 0 })
}

// relay gets a value of type V in one of several ways, and reports it in a last step.
func relay[V any](way string, value V) *saga.Definition[order] {
	pending := func(context.Context, saga.Call[order]) (v V, _ error) { return v, saga.Pending(time.Hour) }
	var source *saga.Step[order, V]
	switch way {
	case "item":
		return saga.Define("buy", 1, saga.ForEach("from", func(saga.Call[order]) []V { return []V{value} },
			saga.Await("go", time.Hour, func(saga.Call[V], bool) error { return nil }),
			saga.Retriable("use", func(_ context.Context, c saga.Call[V]) (string, error) { return fmt.Sprint(c.Input), nil })))
	case "signal":
		source = saga.Await("from", time.Hour, func(saga.Call[order], V) error { return nil })
	case "settle":
		source = saga.Pivot("from", pending)
	case "mark done":
		source = saga.Pivot("from", func(context.Context, saga.Call[order]) (v V, _ error) { return v, errors.New("timeout") }).Retry(saga.Policy{MaxAttempts: 1})
	default:
		source = saga.Pivot("from", func(context.Context, saga.Call[order]) (V, error) { return value, nil })
	}
	return saga.Define("buy", 1, source, saga.Await("go", time.Hour, func(saga.Call[order], bool) error { return nil }),
		saga.Retriable("use", func(_ context.Context, c saga.Call[order]) (string, error) { return fmt.Sprint(source.Output(c)), nil }))
}

func TestAFieldThatArrivesMidSagaWaitsForABuildThatHasIt(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"output", "item", "signal", "settle", "mark done"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			pool, ctx, full := ct.Pool(t), t.Context(), json.RawMessage(`{"cents":9,"discount":1}`)
			def, proceed, use := relay(way, discounted{9, 1}), "go", "use"
			if way == "item" {
				proceed, use = "go.0", "use.0"
			}
			old := ct.Start(t, pool, ct.Sagas(relay(way, price{9})))
			require.NoError(t, old.Stop(ctx))
			newer := ct.Start(t, pool, ct.Sagas(def))
			id := ct.Enqueue(t, newer, def.Request("r", order{}))
			pgtest.Eventually(t, "the saga rests", func() bool {
				return ct.Count(t, pool, `SELECT count(*) FROM oxbow.river_job WHERE state IN ('running', 'available') AND kind = 'oxbow_step'`) == 0
			})
			require.NoError(t, newer.Stop(ctx))
			require.NoError(t, old.Start(ctx))

			switch way {
			case "signal":
				require.NoError(t, old.Signal(ctx, id, "from", full))
			case "settle":
				require.NoError(t, old.Settle(ctx, id+":from", full, nil))
			case "mark done":
				resolve(t, old, ct.Wait(t, old, id, saga.Stuck), jobs.MarkDone, "from", string(full))
			}
			require.NoError(t, old.Signal(ctx, id, proceed, true))
			awaitLeft(t, pool, 1)
			pgtest.Eventually(t, "it is listed as waiting for a build", func() bool {
				return fmt.Sprint(waitingLines(t, old, jobs.WaitingFilter{}, 50)) == `[buy "" 0 under_way 1 build]`
			})

			require.NoError(t, newer.Start(ctx))
			require.JSONEq(t, `"{9 1}"`, string(ct.Wait(t, old, id, saga.Completed).Outputs[use]))
		})
	}
}

func TestARepeatedSignalOrAnswerWithAnAddedFieldAtZeroIsEqual(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"signal", "settle"} {
		pool, ctx, def := ct.Pool(t), t.Context(), relay(way, price{})
		old := ct.Start(t, pool, ct.Sagas(def))
		id := ct.Enqueue(t, old, def.Request("r", order{}))
		ct.Until(t, old, id, "it waits", func(run *saga.Run) bool { return run.Revision > 0 })
		send := func(client *jobs.Client, value discounted, without bool) error {
			encoded, _ := json.Marshal(value)
			if without {
				encoded, _ = json.Marshal(price{value.Cents})
			}
			if way == "signal" {
				return client.Signal(ctx, id, "from", json.RawMessage(encoded))
			}
			return client.Settle(ctx, id+":from", json.RawMessage(encoded), nil)
		}
		require.NoError(t, send(old, discounted{Cents: 9}, true))
		for _, client := range []*jobs.Client{ct.New(t, pool, ct.Sagas(relay(way, discounted{}))), old} {
			require.NoError(t, send(client, discounted{Cents: 9}, false), way)
		}
		require.Zero(t, openAlerts(t, pool, "contradicted"))
		require.ErrorIs(t, send(old, discounted{9, 1}, false), jobs.ErrConflict, way)
	}
}

func TestAFieldThatWasRolledBackCannotReturnAsAnotherType(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	start := func(def saga.Runnable) error {
		client := ct.New(t, pool, ct.Sagas(def))
		return errors.Join(client.Start(t.Context()), client.Stop(t.Context()))
	}
	require.NoError(t, start(charging[price]()))
	require.NoError(t, start(charging[discounted]()))
	require.ErrorContains(t, start(charging[taxed]()), "discount in the input was removed")
	require.NoError(t, start(charging[price]()))
	require.ErrorContains(t, start(charging[struct {
		Cents    int    `json:"cents"`
		Discount string `json:"discount"`
	}]()), "discount in the input was a whole number")
	require.ErrorContains(t, start(charging[struct{}]()), "cents in the input was removed")
	require.NoError(t, start(charging[taxed]()))
	require.NoError(t, start(charging[discounted]()))
}

func TestAFieldOnceMarkedSecretStaysSo(t *testing.T) {
	t.Parallel()
	type plain struct{ Note string }
	type marked struct {
		Note string `oxbow:"secret"`
	}
	pool, ctx := ct.Pool(t), t.Context()
	calling, proceed := make(chan bool, 2), make(chan bool)
	def := saga.Define("buy", 1, saga.Pivot("charge", func(_ context.Context, c saga.Call[plain]) (string, error) {
		calling <- true
		<-proceed
		return "", saga.Fail(errors.New("no such customer: " + c.Input.Note))
	}))
	old, door := ct.Start(t, pool, ct.Sagas(def)), ct.New(t, pool, jobs.Config{})
	id := ct.Enqueue(t, door, def.Request("r", plain{"hunter2"}))
	<-calling
	_, err := ct.New(t, pool, ct.Sagas(charging[marked]())).Plan(ctx, "buy", 1)
	require.NoError(t, err)
	close(proceed)

	requireHidden := func(id string, clients ...*jobs.Client) {
		t.Helper()
		require.Equal(t, "no such customer: [hidden]", ct.Wait(t, old, id, saga.Compensated).Cause.Message)
		for _, client := range clients {
			plan, err := client.Plan(ctx, "buy", 1)
			require.NoError(t, err)
			require.JSONEq(t, `{"Note":"[hidden]"}`, string(plan.Input.Mask([]byte(`{"Note":"hunter2"}`))))
		}
	}
	requireHidden(id, old, door)

	require.NoError(t, old.Stop(ctx))
	unmarked, err := def.Plan()
	require.NoError(t, err)
	exec(t, pool, `UPDATE oxbow.definitions SET plan = $1::jsonb::text`, unmarked) // as 0.1.0 does
	fresh := ct.New(t, pool, jobs.Config{})
	requireHidden(id, fresh)
	old = ct.Start(t, pool, ct.Sagas(def))
	requireHidden(ct.Enqueue(t, old, def.Request("again", plain{"hunter2"})), old, door)
}

func TestARevertedHandlerIsWaitedForAndThenLeftToAPerson(t *testing.T) {
	t.Parallel()
	for _, handler := range []string{"UndoByKey", "Probe"} {
		t.Run(handler, func(t *testing.T) {
			t.Parallel()
			pool, ctx := ct.Pool(t), t.Context()
			var sends atomic.Int64
			var up atomic.Bool
			answer := func() error {
				if !up.Load() {
					return saga.Pending(300 * time.Millisecond)
				}
				return nil
			}
			step := saga.Compensatable("hold",
				func(context.Context, saga.Call[order]) (string, error) {
					sends.Add(1)
					return "", errors.New("timeout")
				},
				func(context.Context, saga.Undo[order, string]) error { return nil })
			added, ending := step.Probe(func(context.Context, saga.Call[order]) (*string, error) { return new("found"), answer() }), saga.Completed
			if handler == "UndoByKey" {
				step = step.Retry(saga.Policy{MaxAttempts: 1})
				added, ending = step.UndoRetry(saga.Policy{MaxAttempts: 2}).UndoByKey(func(context.Context, saga.Call[order], string) error { return answer() }), saga.Compensated
			}
			def := saga.Define("buy", 1, added)
			newer := ct.Start(t, pool, brisk(def))
			id := ct.Enqueue(t, newer, def.Request("r", order{}))
			ct.Until(t, newer, id, "the handler is due", func(run *saga.Run) bool { return run.Revision > 1 })
			require.NoError(t, newer.Stop(ctx))

			cfg := brisk(saga.Define("buy", 1, step))
			cfg.OverdueAfter = 3 * time.Second
			old := ct.Start(t, pool, cfg)
			pgtest.Eventually(t, "an alert says so", func() bool { return openAlerts(t, pool, "unserved") == 1 })
			run := ct.Wait(t, old, id, saga.Stuck)
			require.Contains(t, run.Cause.Message, "no worker has had the "+handler+" of step hold")
			require.EqualValues(t, 1, sends.Load())

			up.Store(true)
			require.NoError(t, newer.Start(ctx))
			resolve(t, newer, run, jobs.Retry, "hold", "")
			ct.Until(t, old, id, "it ends", func(run *saga.Run) bool { return run.Status == ending })
			require.EqualValues(t, 1, sends.Load())
		})
	}
}

func TestARequestWithNoVersionGoesToTheHighestThatIsServed(t *testing.T) {
	t.Parallel()
	d, pool, ctx := &diary{}, ct.Pool(t), t.Context()
	v := func(version int) saga.Runnable { return saga.Define("s", version, d.step("a")) }
	old, door, refs := ct.Start(t, pool, ct.Sagas(v(1))), ct.New(t, pool, jobs.Config{}), 0
	requireVersion := func(want int, why string) {
		t.Helper()
		for _, client := range []*jobs.Client{old, door} {
			refs++
			run, err := client.Enqueue(ctx, saga.Request{Name: "s", Ref: fmt.Sprint(refs), Input: []byte(`{}`)})
			require.NoError(t, err)
			require.Equal(t, want, run.Version, why)
		}
		exec(t, pool, `SELECT oxbow.enqueue('s', $1, '{}')`, why)
		require.Equal(t, want, ct.Count(t, pool, `SELECT version FROM oxbow.sagas WHERE ref = $1`, why), why)
	}
	newer := ct.Start(t, pool, ct.Sagas(v(1), v(2)))
	requireVersion(2, "both are served")
	require.NoError(t, newer.Stop(ctx))
	requireVersion(1, "rolled back")
	require.NoError(t, old.Stop(ctx))
	requireVersion(1, "nothing is up, and the last to stop had only the first")
	require.NoError(t, errors.Join(newer.Start(ctx), newer.Stop(ctx)))
	requireVersion(2, "nothing is up, and the last to stop had both")
	require.NoError(t, errors.Join(old.Start(ctx), old.Stop(ctx)))
	requireVersion(1, "nothing is up after the rollback")
	_, err := ct.New(t, pool, ct.Sagas(v(3))).Plan(ctx, "s", 3)
	require.NoError(t, err)
	requireVersion(1, "only stored")
}

func TestAPlanFromALaterReleaseIsLeftAloneAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]string{
		"kind":  `replace(plan, '"kind":"compensatable"', '"kind":"child"')`,
		"field": `replace(plan, '"kind":"compensatable"', '"kind":"compensatable","race":[]')`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, pool, ctx := &diary{}, ct.Pool(t), t.Context()
			future, plain := saga.Define("future", 1, d.step("a")).Deadline(time.Millisecond), saga.Define("plain", 1, d.step("a"))
			timed := saga.Define("timed", 1, d.step("a")).Deadline(time.Millisecond)
			author := ct.New(t, pool, ct.Sagas(future, plain, timed))
			id, other := ct.Enqueue(t, author, future.Request("r", order{})), ct.Enqueue(t, author, plain.Request("r", order{}))
			late := ct.Enqueue(t, author, timed.Request("r", order{}))
			exec(t, pool, `UPDATE oxbow.definitions SET plan = `+edit+` WHERE name = 'future'`)

			client := ct.Start(t, pool, jobs.Config{})
			ct.Wait(t, client, late, saga.Compensated)
			_, err := client.Cancel(ctx, id, "why not")
			require.ErrorContains(t, err, "upgrade Oxbow")
			_, err = client.Story(ctx, id)
			require.ErrorContains(t, err, "upgrade Oxbow")
			require.ErrorContains(t, client.Settle(ctx, id+":a", "done", nil), "upgrade Oxbow")
			require.ErrorContains(t, ct.New(t, pool, ct.Sagas(future)).Start(ctx), "upgrade Oxbow")
			definitions, err := client.Definitions(ctx)
			require.NoError(t, err)
			require.Len(t, definitions, 3)

			preview, err := client.PreviewBulk(ctx, jobs.BulkRequest{Action: jobs.BulkCancel, Sagas: []jobs.Seen{{ID: id}, {ID: other}}})
			require.NoError(t, err)
			require.Equal(t, 1, preview.Refused)
			_, err = client.StartBulk(ctx, preview.Bulk.ID, jobs.BulkStart{Reason: "clear up"})
			require.NoError(t, err)
			ct.Wait(t, client, other, saga.Compensated)
			require.Zero(t, ct.Count(t, pool, `SELECT revision FROM oxbow.live WHERE id = $1`, id))
		})
	}
}
