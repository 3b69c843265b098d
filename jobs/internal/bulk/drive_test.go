package bulk

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobconfig"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

func TestASagaThatChangesBetweenBeingReadAndActedOnIsStale(t *testing.T) {
	pool, ctx := pgtest.Pool(t), engine.WithAuthor(t.Context(), machine.Author{Actor: "ada"})
	require.NoError(t, migrations.Up(ctx, pool, migrations.Config{}))
	def := saga.Define("s", 1, saga.NoUndo("a", func(context.Context, saga.Call[int]) (int, error) { return 0, nil }))
	e, err := engine.New(pool, engine.Config{Config: jobconfig.Config{Sagas: []saga.Runnable{def}}})
	require.NoError(t, err)
	run, err := e.Enqueue(ctx, def.Request("1", 0))
	require.NoError(t, err)
	story, err := e.Story(ctx, run.ID)
	require.NoError(t, err)
	_, err = e.Cancel(ctx, run.ID, nil, "meanwhile")
	require.NoError(t, err)

	for _, action := range []string{string(jobtype.Cancel), string(jobtype.Abandon)} {
		_, err = act(ctx, e, &store.BulkTurn{Action: action, Reason: "in bulk"}, story, run.Revision)
		require.Equal(t, Stale, ResultOf(err), action)
	}
}
