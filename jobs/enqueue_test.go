package jobs_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

func echo[T any]() (*saga.Definition[T], *saga.Step[T, T]) {
	step := saga.Pivot("echo", func(_ context.Context, c saga.Call[T]) (T, error) { return c.Input, nil })
	return saga.Define("echo", 1, step), step
}

func begin(t *testing.T, pool *pgxpool.Pool) pgx.Tx {
	t.Helper()
	tx, err := pool.Begin(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { _ = tx.Rollback(context.Background()) })
	return tx
}

func numbered(def *saga.Definition[order], n int) (requests []saga.Request) {
	for i := range n {
		requests = append(requests, def.Request(fmt.Sprint("n", i), order{ID: i}))
	}
	return requests
}

func TestARefNamesOneSagaAndInputsAreComparedAsValues(t *testing.T) {
	t.Parallel()
	def, _ := echo[json.RawMessage]()
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	first := ct.Run(t, client, def.Request("r", json.RawMessage(`{"a":9007199254740993,"b":[1.50]}`)), saga.Completed)
	require.Equal(t, uuid.Version(7), uuid.MustParse(first.ID).Version())

	again, err := client.Enqueue(t.Context(), def.Request("r", json.RawMessage(`{ "b": [15e-1], "a": 9007199254740993 }`)))
	require.NoError(t, err)
	require.Equal(t, first, again)

	other, err := client.Enqueue(t.Context(), def.Request("r", json.RawMessage(`{"a":9007199254740992,"b":[1.50]}`)))
	require.ErrorIs(t, err, jobs.ErrConflict)
	require.Equal(t, first.ID, other.ID)

	found, err := client.Find(t.Context(), "echo", "r")
	require.NoError(t, err)
	require.Equal(t, first, found)
	_, err = client.Find(t.Context(), "echo", "r\x00")
	require.ErrorIs(t, err, jobs.ErrNotFound)
	for _, id := range []string{"", "nonsense", uuid.NewString()} {
		_, err = client.Get(t.Context(), id)
		require.ErrorIs(t, err, jobs.ErrNotFound)
	}
}

func TestRacingEnqueuesOfOneRefStartOneSaga(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, d.step("a"))
	clients := []*jobs.Client{ct.Start(t, pool, ct.Sagas(def)), ct.Start(t, pool, ct.Sagas(def))}
	ids := make([]string, 40)
	var wg sync.WaitGroup
	for i := range ids {
		wg.Go(func() {
			if run, err := clients[i%2].Enqueue(t.Context(), def.Request("r", order{})); assert.NoError(t, err) {
				ids[i] = run.ID
			}
		})
	}
	wg.Wait()
	for _, id := range ids {
		require.Equal(t, ids[0], id)
	}
	ct.Wait(t, clients[0], ids[0], saga.Completed)
	require.Equal(t, []string{"a"}, d.all())
}

func TestAnyJSONValueRoundTripsExactly(t *testing.T) {
	t.Parallel()
	def, step := echo[any]()
	pool := ct.Pool(t)
	client, reader := ct.Start(t, pool, ct.Sagas(def)), ct.New(t, pool, jobs.Config{})
	for i, text := range []string{
		`null`, `"nul \u0000 and é"`, `123456789012345678901234567890.000000000000000000001`, `1e400`, `[]`, `{"":{"k":[false,-0]}}`,
	} {
		id := ct.Run(t, client, saga.Request{Name: "echo", Ref: fmt.Sprint(i), Input: json.RawMessage(text)}, saga.Completed).ID
		output, err := json.Marshal(step.Output(ct.Wait(t, reader, id, saga.Completed)))
		require.NoError(t, err)
		require.Equal(t, text, string(output))
	}
}

func TestBadRequestsAreRefusedAndLeaveTheTransactionUsable(t *testing.T) {
	t.Parallel()
	def, _ := echo[order]()
	floats, _ := echo[float64]()
	pool := ct.Pool(t)
	client := ct.New(t, pool, ct.Sagas(def))
	ct.Enqueue(t, client, def.Request("taken", order{ID: 1}))
	tx := begin(t, pool)
	for name, c := range map[string]struct {
		request saga.Request
		is      error
		says    string
	}{
		"unknown saga":    {saga.Request{Name: "ecko", Ref: "r", Input: []byte(`{}`)}, jobs.ErrUnknownSaga, "echo v1"},
		"unknown version": {saga.Request{Name: "echo", Version: math.MaxInt64, Ref: "r", Input: []byte(`{}`)}, jobs.ErrUnknownSaga, "Config.Sagas"},
		"empty ref":       {def.Request("", order{}), jobs.ErrInvalid, "ref"},
		"NUL in ref":      {def.Request("a\x00", order{}), jobs.ErrInvalid, "printable"},
		"bad UTF-8":       {def.Request("a\xff", order{}), jobs.ErrInvalid, "UTF-8"},
		"long ref":        {def.Request(strings.Repeat("r", 256), order{}), jobs.ErrLimit, "Limits.Ref is 255"},
		"large input":     {def.Request("r", order{Note: strings.Repeat("x", 1<<20)}), jobs.ErrLimit, "Limits.Input"},
		"unencodable":     {floats.Request("r", math.NaN()), jobs.ErrShape, "NaN"},
		"wrong shape":     {saga.Request{Name: "echo", Ref: "r", Input: []byte(`{"id":"one"}`)}, jobs.ErrShape, "id"},
		"no input":        {saga.Request{Name: "echo", Ref: "r"}, jobs.ErrShape, "input"},
		"far future":      {def.Request("r", order{}).At(time.Now().AddDate(200, 0, 0)), jobs.ErrInvalid, "100 years"},
		"conflict":        {def.Request("taken", order{ID: 2}), jobs.ErrConflict, "new ref"},
	} {
		_, err := client.EnqueueTx(t.Context(), tx, c.request)
		require.ErrorIs(t, err, c.is, name)
		require.ErrorContains(t, err, c.says, name)

		batch := append(numbered(def, 2), c.request)
		_, inTx := client.EnqueueManyTx(t.Context(), tx, batch)
		_, alone := client.EnqueueMany(t.Context(), batch)
		for _, err := range []error{inTx, alone} {
			var refused *jobs.RequestError
			require.ErrorAs(t, err, &refused, name)
			require.Equal(t, 2, refused.Index, name)
			require.ErrorIs(t, err, c.is, name)
		}
	}
	_, err := client.EnqueueTx(t.Context(), tx, def.Request(strings.Repeat("é", 127), order{}))
	require.NoError(t, err)
	require.NoError(t, tx.Commit(t.Context()))
	for _, table := range []string{"sagas", "live", "river_job"} {
		require.Equal(t, 2, ct.Count(t, pool, "SELECT count(*) FROM oxbow."+table), table)
	}
}

func TestEnqueueManyKeepsOrderAndTakesRepeats(t *testing.T) {
	t.Parallel()
	def, _ := echo[order]()
	client := ct.New(t, ct.Pool(t), ct.Sagas(def))
	requests := numbered(def, 4500)
	existing := ct.Enqueue(t, client, requests[3000])
	runs, err := client.EnqueueMany(t.Context(), append(requests, requests[4499]))
	require.NoError(t, err)
	for i, request := range requests {
		require.Equal(t, request.Ref, runs[i].Ref)
	}
	require.Equal(t, existing, runs[3000].ID)
	require.Equal(t, runs[4499].ID, runs[4500].ID)

	runs, err = client.EnqueueMany(t.Context(), nil)
	require.NoError(t, err)
	require.Empty(t, runs)
}

func TestAnOpenTransactionHoldsUpNobodyAndARolledBackSagaNeverRuns(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	var ran sync.Map
	def := saga.Define("s", 1, saga.Pivot("a", func(_ context.Context, c saga.Call[order]) (int, error) {
		ran.Store(c.Ref, true)
		return 0, nil
	}))
	client := ct.Start(t, pool, ct.Sagas(def))
	open, doomed := begin(t, pool), begin(t, pool)
	slow, err := client.EnqueueTx(t.Context(), open, def.Request("slow", order{}))
	require.NoError(t, err)
	_, err = client.EnqueueTx(t.Context(), doomed, def.Request("doomed", order{}))
	require.NoError(t, err)

	// A repeat of the open transaction's ref must wait, but not its neighbours.
	repeat := make(chan *saga.Run, 1)
	go func() {
		run, _ := client.Enqueue(t.Context(), def.Request("slow", order{}))
		repeat <- run
	}()
	var wg sync.WaitGroup
	for _, request := range numbered(def, 1000) {
		wg.Go(func() {
			run, err := client.Enqueue(t.Context(), request)
			if assert.NoError(t, err) {
				run, err = client.Wait(t.Context(), run.ID)
				assert.True(t, err == nil && run.Err() == nil, "%v %v", run, err)
			}
		})
	}
	wg.Wait()
	_, early := ran.Load("slow")
	require.False(t, early)

	require.NoError(t, doomed.Rollback(t.Context()))
	require.NoError(t, open.Commit(t.Context()))
	ct.Wait(t, client, slow.ID, saga.Completed)
	require.Equal(t, slow.ID, (<-repeat).ID)
	_, ever := ran.Load("doomed")
	require.False(t, ever)
}

func TestEnqueuesThatAnOpenTransactionBlocksTieUpNoConnection(t *testing.T) {
	t.Parallel()
	def, _ := echo[order]()
	pool := ct.Pool(t)
	client, tx, requests := ct.Start(t, pool, ct.Sagas(def)), begin(t, pool), numbered(def, 50)
	first, err := client.EnqueueManyTx(t.Context(), tx, requests)
	require.NoError(t, err)
	var wg sync.WaitGroup
	before := pool.Stat().AcquireCount()
	for i, request := range requests {
		wg.Go(func() {
			if run, err := client.Enqueue(t.Context(), request); assert.NoError(t, err) {
				assert.Equal(t, first[i].ID, run.ID)
			}
		})
	}
	pgtest.Eventually(t, "the pool keeps turning over", func() bool { return pool.Stat().AcquireCount() > before+150 })
	ct.Run(t, client, def.Request("other", order{}), saga.Completed)
	require.NoError(t, tx.Commit(t.Context()))
	wg.Wait()
}

func TestTheFirstEnqueueTxNeedsNoSpareConnection(t *testing.T) {
	t.Parallel()
	def, _ := echo[order]()
	pool := ct.Pool(t)
	client := ct.New(t, pool, ct.Sagas(def))
	var tx pgx.Tx
	for range pool.Config().MaxConns {
		tx = begin(t, pool)
	}
	_, err := client.EnqueueTx(t.Context(), tx, def.Request("r", order{}))
	require.NoError(t, err)
}

func TestAMissingOrNewerSchemaIsNamed(t *testing.T) {
	t.Parallel()
	def, _ := echo[order]()
	pool := pgtest.Pool(t)
	client := ct.New(t, pool, ct.Sagas(def))
	tx := begin(t, pool)
	_, err := client.EnqueueTx(t.Context(), tx, def.Request("r", order{}))
	require.ErrorIs(t, err, migrations.ErrMissing)
	require.NoError(t, tx.Commit(t.Context()))
	require.ErrorIs(t, client.Start(t.Context()), migrations.ErrMissing)

	require.NoError(t, migrations.Up(t.Context(), pool, migrations.Config{}))
	require.NoError(t, client.Start(t.Context()))
	ct.Run(t, client, def.Request("r", order{}), saga.Completed)

	_, err = pool.Exec(t.Context(), `INSERT INTO oxbow.oxbow_migrations (line, version) SELECT line, 9999 FROM oxbow.oxbow_migrations GROUP BY line`)
	require.NoError(t, err)
	require.ErrorIs(t, ct.New(t, pool, ct.Sagas(def)).Start(t.Context()), migrations.ErrNewer)
}

func TestCommitsThatSkipTheDiskAreRefused(t *testing.T) {
	t.Parallel()
	cfg := ct.Pool(t).Config()
	cfg.ConnConfig.RuntimeParams["synchronous_commit"] = "off"
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	require.NoError(t, err)
	defer pool.Close()
	require.ErrorContains(t, ct.New(t, pool, jobs.Config{}).Start(t.Context()), "synchronous_commit=on")
}

func TestNewClientReportsEveryMistakeAtOnce(t *testing.T) {
	t.Parallel()
	d := &diary{}
	good := saga.Define("good", 1, d.step("a"), d.step("b"))
	bad := saga.Define("bad", 1, saga.Pivot("p", d.do()), d.step("after"))
	_, err := jobs.NewClient(nil, jobs.Config{Sagas: []saga.Runnable{good, good, bad, nil}, Schema: "No Good", Workers: -1, Limits: jobs.Limits{Steps: 1}})
	for _, want := range []string{"pool is nil", "Workers", "No Good", `"good" v1 is in Config.Sagas twice`, `step "after"`, "Sagas[3] is nil", "Limits.Steps is 1"} {
		require.ErrorContains(t, err, want)
	}
}

type hostJob struct{}

func (hostJob) Kind() string { return "host_job" }

func TestTheHostsOwnRiverClientIsLeftAlone(t *testing.T) {
	t.Parallel()
	def, _ := echo[order]()
	pool := ct.Pool(t)
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: ct.NewLog(t).Logger()})
	require.NoError(t, err)
	_, err = migrator.Migrate(t.Context(), rivermigrate.DirectionUp, nil)
	require.NoError(t, err)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[hostJob]) error { return nil }))
	host, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1}}, Logger: ct.NewLog(t).Logger(),
	})
	require.NoError(t, err)
	require.NoError(t, host.Start(t.Context()))
	defer func() { require.NoError(t, host.Stop(context.Background())) }()
	client := ct.Start(t, pool, jobs.WithTiming(ct.Sagas(def), time.Second, time.Second))

	_, err = host.Insert(t.Context(), hostJob{}, nil)
	require.NoError(t, err)
	pgtest.Eventually(t, "the host's job completes", func() bool {
		return ct.Count(t, pool, "SELECT count(*) FROM public.river_job WHERE state = 'completed'") == 1
	})
	ct.Run(t, client, def.Request("r", order{}).At(time.Now().Add(time.Second)), saga.Completed)
	require.Equal(t, 1, ct.Count(t, pool, "SELECT count(*) FROM public.river_job"))
	require.Zero(t, ct.Count(t, pool, "SELECT count(*) FROM oxbow.river_job WHERE kind = 'host_job'"))
}

func TestARunSaysWhetherItsEnqueueCreatedIt(t *testing.T) {
	t.Parallel()
	pool, def, ctx := ct.Pool(t), named("s"), t.Context()
	for name, client := range map[string]*jobs.Client{"idle": ct.New(t, pool, ct.Sagas(def)), "started": ct.Start(t, pool, ct.Sagas(def))} {
		run := sure(client.Enqueue(ctx, def.Request(name, order{})))(t)
		require.True(t, run.Created)
		require.False(t, sure(client.Enqueue(ctx, def.Request(name, order{})))(t).Created)
		require.False(t, ct.Wait(t, client, run.ID, saga.Completed).Created)

		twice := def.Request(name+" twice", order{})
		runs := sure(client.EnqueueMany(ctx, []saga.Request{twice, def.Request(name, order{}), twice}))(t)
		require.Equal(t, []bool{true, false, false}, []bool{runs[0].Created, runs[1].Created, runs[2].Created})
	}
}
