package jobs_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

type seatHold struct {
	ID    string `json:"id"`
	Seats int    `json:"seats"`
}

// awaitingWebhook starts a saga whose first step is pending and whose pivot is refused.
// The channel gets what the step's undo is given.
func awaitingWebhook[Out any](t *testing.T) (_ *jobs.Client, id string, undone chan Out) {
	t.Helper()
	undone = make(chan Out, 10)
	def := saga.Define("s", 1,
		saga.Compensatable("hold",
			func(context.Context, saga.Call[order]) (out Out, _ error) { return out, saga.Pending(time.Hour) },
			func(_ context.Context, u saga.Undo[order, Out]) error { undone <- u.Output; return nil }),
		saga.Pivot("pay", func(context.Context, saga.Call[order]) (int, error) { return 0, saga.Fail(errors.New("declined")) }))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	id = ct.Enqueue(t, client, def.Request("r", order{}))
	ct.Until(t, client, id, "it is pending", func(run *saga.Run) bool { return run.Steps[0].InDoubt })
	return client, id, undone
}

func TestAWebhookWithNoIDIsKeptAndGivenToNoUndo(t *testing.T) {
	t.Parallel()
	full, hollow := seatHold{"h_1", 2}, seatHold{Seats: 2}
	for way, want := range map[string]seatHold{"a whole answer": full, "an operator": full, "a confirmation": hollow} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			client, id, undone := awaitingWebhook[seatHold](t)
			ctx, key := asAda(t), id+":hold"
			for range 2 {
				require.ErrorIs(t, client.Settle(ctx, key, hollow, nil), jobs.ErrEmptyOutput)
			}
			run := ct.Wait(t, client, id, saga.Stuck)
			require.Equal(t, saga.CodeEmptyOutput, run.Cause.Code)
			require.EqualValues(t, 2, run.Revision, "a repeat changes nothing")
			history := sure(client.Story(ctx, id))(t).History
			require.JSONEq(t, `{"id":"","seats":2}`, string(history[len(history)-1].Output)+string(history[len(history)-2].Output))

			switch way {
			case "a whole answer":
				require.NoError(t, client.Settle(ctx, key, full, nil))
			case "an operator":
				sure(client.Resolve(ctx, id, jobs.Resolution{Action: jobs.MarkDone, Revision: run.Revision, Reason: "r", Output: sure(json.Marshal(full))(t)}))(t)
			default:
				require.NoError(t, client.Settle(ctx, key, jobs.AllowEmpty(hollow), nil))
			}
			ct.Wait(t, client, id, saga.Compensated)
			require.Equal(t, want, <-undone)
			require.NoError(t, client.Settle(ctx, key, hollow, nil), "the service's retry contradicts nothing")
		})
	}
}

func TestAWebhookWhoseOutputIsRightlyZeroNeedsNoConfirming(t *testing.T) {
	t.Parallel()
	type charged struct {
		Declined bool
		Balance  int
	}
	client, id, undone := awaitingWebhook[charged](t)
	require.NoError(t, client.Settle(t.Context(), id+":hold", charged{}, nil))
	ct.Wait(t, client, id, saga.Compensated)
	require.Zero(t, <-undone)
}

func TestOneEffectsIDIsNotGivenToManySagas(t *testing.T) {
	t.Parallel()
	_, def := newTill()
	client, ctx := ct.Start(t, ct.Pool(t), ct.Sagas(def)), asAda(t)
	stickSagas(t, client, def, 2)
	id := previewStuck(t, client, jobs.BulkMarkDone).Bulk.ID
	_, err := client.StartBulk(ctx, id, jobs.BulkStart{Reason: "r", Output: json.RawMessage(`"ch_1"`), AllowEmpty: true})
	require.ErrorContains(t, err, "names one effect")
	sure(client.StartBulk(ctx, id, jobs.BulkStart{Reason: "r", Output: json.RawMessage(`""`), AllowEmpty: true}))(t)
}
