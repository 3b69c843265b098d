package rivercontract

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

var queue = store.QueueName("A long name: with dots.and__underscores, and more besides", 2_000_000_000)

// rig is a River that never polls, and whose jobs last until the test answers them.
type rig struct {
	*testing.T
	pool   *pgxpool.Pool
	cfg    *river.Config
	client *river.Client[pgx.Tx]
	log    *ct.Log
	calls  chan call
}

type call struct {
	*river.Job[store.StepArgs]
	ctx    context.Context
	answer chan error
}

func newRig(t *testing.T, workers int) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{T: t, pool: ct.Pool(t), log: ct.NewLog(t), calls: make(chan call, 100)}
	r.cfg = &river.Config{
		ID: "me", Schema: "oxbow", Logger: r.log.Logger(), Workers: river.NewWorkers(),
		Queues:     map[string]river.QueueConfig{queue: {MaxWorkers: workers, FetchCooldown: 100 * time.Microsecond}},
		JobTimeout: -1, LeaderElectionDisabled: true, FetchCooldown: time.Millisecond, FetchPollInterval: time.Hour,
	}
	river.AddWorker(r.cfg.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[store.StepArgs]) error {
		c := call{job, ctx, make(chan error, 1)}
		r.calls <- c
		select {
		case err := <-c.answer:
			return err
		case <-t.Context().Done():
			return nil
		}
	}))
	return r
}

func (r *rig) start() {
	r.Helper()
	var err error
	r.client, err = river.NewClient(riverpgxv5.New(r.pool), r.cfg)
	require.NoError(r, err)
	require.NoError(r, r.client.Start(context.Background()))
	r.Cleanup(r.stop)
}

func (r *rig) stop() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	require.NoError(r, r.client.Stop(ctx))
}

func (r *rig) exec(statement string, args ...any) {
	r.Helper()
	_, err := r.pool.Exec(r.Context(), statement, args...)
	require.NoError(r, err)
}

// insert writes a job that is due as Oxbow does, and then applies any assignments.
func (r *rig) insert(id int64, assignments ...string) {
	r.Helper()
	r.exec(`INSERT INTO oxbow.river_job (id, kind, args, queue, scheduled_at)
		VALUES ($1, 'oxbow_step', '{"saga": "s", "once": true}', $2, '2020-01-01')`, id, queue)
	for _, set := range assignments {
		r.exec(`UPDATE oxbow.river_job SET `+set+` WHERE id = $1`, id)
	}
}

// has reports whether a job's row meets a condition.
func (r *rig) has(id int64, condition string) bool {
	r.Helper()
	return ct.Count(r.T, r.pool, `SELECT count(*) FROM oxbow.river_job WHERE id = $1 AND `+condition, id) == 1
}

func (r *rig) next() call {
	r.Helper()
	pgtest.Eventually(r, "River to hand out a job", func() bool { return len(r.calls) > 0 })
	return <-r.calls
}
