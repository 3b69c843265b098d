//go:build unix

package main

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// ask returns a saga that waits for its signal.
func (r rig) ask(ref string) *saga.Run {
	id := clienttest.Enqueue(r, r.client, r.pay.Request(ref, payment{Mode: "ask"}))
	return clienttest.Until(r, r.client, id, "it waits", func(run *saga.Run) bool { return len(run.Steps) > 0 && run.Steps[0].State == saga.StepWaiting })
}

func (r rig) untouched(run *saga.Run) {
	r.Helper()
	now, err := r.client.Get(r.Context(), run.ID)
	require.NoError(r, err)
	require.False(r, now.RollingBack || now.CancelPending || now.Status.Finished(), "%q was cancelled", run.Ref)
}

func TestARefIsTakenExactlyAsItIsGiven(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	plain := r.ask("order-1")
	for _, ref := range []string{"order-1 ", "\u200border-1", `"order-1"`, " "} {
		miss := r.run(exitNotFound, "cancel", ref, "-m", "why")
		if ref != " " {
			require.Contains(t, miss, plain.ID, "the near match is offered")
		}
		odd := r.ask(ref)
		require.Contains(t, r.run(0, "list", ref), strconv.Quote(ref))
		r.run(0, "cancel", ref, "-m", "why")
		clienttest.Wait(t, r.client, odd.ID, saga.Compensated)
	}
	r.untouched(plain)

	require.Equal(t, "order-2 ", decode[saga.Run](r.shell, 0, "enqueue", "pay", "order-2 ", "{}")[0].Ref)
	require.Contains(t, r.run(exitRefused, "enqueue", "pay", " order-1", `{"mode": "ask"}`), plain.ID)
}

func TestARefThatReadsAsAnIDKeyOrGroupIsNeverGuessedAt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	parent := r.ask("parent")
	for _, text := range []string{parent.ID + ":refund", "<" + parent.ID + ">", parent.ID + " "} {
		r.run(exitNotFound, "cancel", text, "-m", "why")
	}
	for _, ref := range []string{parent.ID, parent.ID + ":approve"} {
		child := r.ask(ref)
		require.Contains(t, r.run(exitUsage, "cancel", ref, "-m", "why"), "--by")
		require.Equal(t, parent.ID, decode[jobs.Story](r.shell, 0, "show", ref, "--by", "id")[0].Run.ID)
		r.run(0, "cancel", ref, "--by", "ref", "-m", "why")
		require.Equal(t, child.ID, decode[jobs.AuditEntry](r.shell, 0, "audit", "--saga", ref, "--by", "ref")[0].SagaID)
	}
	r.untouched(parent)

	const group = "stuck:pay:charge:in_doubt"
	namesake := r.ask(group)
	r.run(exitUsage, "note", group, "for whom?")
	require.Contains(t, r.run(0, "note", group, "for the saga", "--by", "ref"), namesake.ID)
	require.NotContains(t, r.run(0, "note", group, "--by", "id"), "for the saga")
}

func TestAFileLineWhoseRefWouldChangeIsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, line := range []string{`{"ref": "a\ud800", "input": {}}`, `{"ref": "a", "Ref": "b", "input": {}}`} {
		require.Contains(t, r.typing(line).run(exitUsage, "enqueue", "pay", "-f", "-"), "line 1: ")
	}
	r.typing(`{"ref": " \\ud800\ud83d\ude00 ", "input": {}}`).run(0, "enqueue", "pay", "-f", "-")
	require.Equal(t, ` \ud800😀 `, decode[jobs.Summary](r.shell, 0, "list")[0].Ref)
}

func TestAnEmptyOutputNeedsItsFlagForOneSagaAndForMany(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	one := []string{"resolve", "mark-done", "one", "--revision", fmt.Sprint(r.stick("one").Revision)}
	r.stick("two")
	for i, command := range [][]string{one, {"resolve", "mark-done", "--name", "pay", "--yes"}} {
		command = append(command, "--output", "{}", "-m", "why")
		require.Contains(t, r.run(exitUsage, command...), "--allow-empty")
		require.Equal(t, 2-i, r.count(saga.Stuck))
		r.run(0, append(command, "--allow-empty")...)
	}
	require.Zero(t, r.count(saga.Stuck))
}

func TestCancelIsHeldToTheRevisionThatShowPrints(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	run := r.stick("one")
	require.Contains(t, r.run(0, "show", "one"), fmt.Sprint("oxbow cancel ", run.ID, " --revision ", run.Revision))
	r.run(exitRefused, "cancel", "one", "--revision", "0", "-m", "why")
	r.run(exitUsage, "cancel", "--name", "pay", "--revision", "1", "-m", "why", "--yes")
	r.untouched(run)
	require.Contains(t, r.run(0, "cancel", "one", "--revision", fmt.Sprint(run.Revision), "-m", "why"), "Pending")
}

func TestSettleTakesAnEmptyOutputOnlyWithItsFlag(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	run := r.stick("one")
	command := []string{"settle", run.ID + ":" + run.Cause.Step, "done", "--output", "{}"}
	require.Contains(t, r.run(exitUsage, command...), "--allow-empty")
	require.Equal(t, 1, r.count(saga.Stuck))
	r.run(0, append(command, "--allow-empty")...)
	require.Zero(t, r.count(saga.Stuck))
}
