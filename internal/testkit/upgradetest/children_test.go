//go:build system

package upgradetest

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

func nothing(context.Context, saga.Call[int]) (int, error) { return 0, nil }

func TestTheFirstReleaseLeavesASagaWithPartsAlone(t *testing.T) {
	b := newBooks(t)
	require.NoError(t, migrations.Up(t.Context(), b.pool, migrations.Config{}))
	def := saga.Define("parted", 1, saga.Try("part", saga.Await[int, bool]("go", time.Hour, nil)).Else(saga.NoUndo("other", nothing)))
	client := ct.Start(t, b.pool, ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", 0))
	before := ct.Until(t, client, id, "it waits", func(run *saga.Run) bool { return run.Revision > 1 })

	old := oldBank.serve(t, b.pool, "old")
	b.work(old)
	require.Contains(t, oldCLI.run(t, b.pool, "list", "--name", "parted"), id)
	require.Error(t, oldCLI.on(t, b.pool, "cancel", id, "--reason", "no").Run())
	old.stop(t)
	require.EqualValues(t, before.Revision, b.count(`SELECT revision FROM oxbow.live WHERE id = $1`, id))
}

func TestTheFirstReleaseRunsAChildButNeitherPrunesItNorActsOnItsParent(t *testing.T) {
	b := newBooks(t)
	old := oldBank.serve(t, b.pool, "old", "-idle", "-saga", "child", "-retention", "1ms")
	require.NoError(t, migrations.Up(t.Context(), b.pool, migrations.Config{}))

	// A stand-in for the bank's saga, which only the old build serves.
	type payout struct {
		Parts   int    `json:"parts"`
		Account string `json:"account"`
		Review  bool   `json:"review"`
		Decline bool   `json:"decline"`
	}
	undo := func(context.Context, saga.Undo[int, int]) error { return nil }
	step := func(context.Context, saga.Call[payout]) (int, error) { return 0, nil }
	child := saga.Define("child", 1,
		saga.Compensatable("debit", step, func(context.Context, saga.Undo[payout, int]) error { return nil }),
		saga.ForEach("parts", func(saga.Call[payout]) []int { return nil }, saga.Compensatable("credit", nothing, undo)),
		saga.Await[payout, bool]("review", time.Hour, nil).When(func(saga.Call[payout]) bool { return true }),
		saga.Pivot("settle", step), saga.Retriable("announce", step),
	).Locks(time.Hour, func(payout) []string { return nil })
	pay := saga.Child[int, payout, int](child, func(saga.Call[int]) payout { return payout{Parts: 1, Account: "a", Review: true} }, nil)
	def := saga.Define("parent", 1, saga.NoUndo("pay", pay), saga.Await[int, bool]("go", time.Hour, nil))
	client := ct.Start(t, b.pool, ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", 0))
	childID := ct.Until(t, client, id, "the child starts", func(run *saga.Run) bool { return run.Steps[0].Child != "" }).Steps[0].Child

	require.Error(t, oldCLI.on(t, b.pool, "cancel", id, "--reason", "no").Run())
	require.Equal(t, 1, b.count(`SELECT revision FROM oxbow.live WHERE id = $1 AND status = 'running'`, id))

	// The old build ends the child without a word to its parent, and a sweep makes up for that.
	require.NoError(t, client.Signal(t.Context(), childID, "review", true))
	ct.Until(t, client, id, "the parent goes on", func(run *saga.Run) bool {
		b.exec(`UPDATE oxbow.duties SET due_at = now() WHERE name = 'sweep'`)
		return run.Steps[0].State == saga.StepDone
	})
	other := b.payOut("child", "no child", 1)
	b.follow(other, "review")
	pgtest.Eventually(t, "a later saga to be pruned", func() bool { return b.count(`SELECT count(*) FROM oxbow.sagas WHERE id = $1`, other) == 0 })
	ct.Wait(t, client, childID, saga.Completed)
	old.stop(t)
	result, err := client.Cancel(t.Context(), id, "no")
	require.NoError(t, err)
	require.Equal(t, jobs.CancelAccepted, result)
}
