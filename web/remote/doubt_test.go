package remote_test

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

var refusing = saga.Pivot("ship", func(context.Context, saga.Call[Order]) (int, error) { return 0, saga.Fail(nil) })

func startSaga(t *testing.T, steps ...saga.Node[Order]) (_ *jobs.Client, id string) {
	t.Helper()
	pay := saga.Define("pay", 1, steps...)
	client := clienttest.Start(t, clienttest.Pool(t), clienttest.Sagas(pay))
	return client, clienttest.Enqueue(t, client, pay.Request("order", Order{30}))
}

func refundAt[Out any](client *remote.Client, url string) func(context.Context, saga.Undo[Order, Out]) error {
	return remote.Compensation(client, func(ctx context.Context, u saga.Undo[Order, Out]) (*http.Request, error) {
		return post(url)(ctx, u.Call)
	})
}

// undoneBy is a step that succeeds, and whose undo goes to url.
func undoneBy(client *remote.Client, url string) saga.Node[Order] {
	return saga.Compensatable("pay", func(context.Context, saga.Call[Order]) (int, error) { return 1, nil }, refundAt[int](client, url)).UndoRetry(quickly)
}

// lostThen loses its first reply, and gives every later request the same one.
func lostThen(t *testing.T, sends *atomic.Int32, status int, headers ...string) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if sends.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, `{"message":"already captured"}`)
	})
}

func TestARefusalInDoubtNeedsProof(t *testing.T) {
	t.Parallel()
	eager := remote.Config{Refusal: refuseAll}
	judging := remote.Config{Judge: func(*remote.Reply, remote.Role) error { return saga.FailCode("declined", nil) }}
	sure := remote.Config{Refusal: refuseAll, Conclusive: func(*remote.Reply) bool { return true }}
	for name, row := range map[string]struct {
		cfg      remote.Config
		status   int
		replayed string
		probe    func(sends int32) *struct{}
		want     saga.Status
		code     string
	}{
		"no proof":          {eager, 422, "", nil, saga.Stuck, saga.CodeInDoubt},
		"no proof of a 200": {judging, 200, "false", nil, saga.Stuck, saga.CodeInDoubt},
		"a replay":          {eager, 422, "true", nil, saga.Compensated, "declined"},
		"the user's word":   {sure, 422, "", nil, saga.Compensated, "declined"},
		"a probe agrees":    {eager, 422, "", func(int32) *struct{} { return nil }, saga.Compensated, "declined"},
		"a probe disagrees": {eager, 422, "", func(sends int32) *struct{} { return map[int32]*struct{}{2: {}}[sends] }, saga.Completed, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var sends atomic.Int32
			url := lostThen(t, &sends, row.status, "Idempotent-Replayed", row.replayed)
			step := saga.Pivot("capture", remote.Action[struct{}](remote.NewClient(row.cfg), post(url))).Retry(quickly)
			if row.probe != nil {
				step = step.Timeout(5 * time.Second).Probe(func(context.Context, saga.Call[Order]) (*struct{}, error) { return row.probe(sends.Load()), nil })
			}
			if run := runSaga(t, row.want, step); row.code != "" {
				require.Equal(t, row.code, run.Cause.Code)
			}
		})
	}
}

func TestAnUndoRefusedInDoubtStaysInDoubt(t *testing.T) {
	t.Parallel()
	url := lostThen(t, new(atomic.Int32), 422)
	run := runSaga(t, saga.Stuck, undoneBy(remote.NewClient(remote.Config{Refusal: refuseAll}), url), refusing)
	require.Equal(t, saga.CodeInDoubt, run.Cause.Code)
}

func TestRefusalGetsNo2xxAndJudgeNothingElse(t *testing.T) {
	t.Parallel()
	var roles []remote.Role
	client := remote.NewClient(remote.Config{Refusal: refuseAll, Judge: func(_ *remote.Reply, role remote.Role) error {
		roles = append(roles, role)
		return nil
	}})
	url := replying(t, 200, `{"Cents":1}`)
	requireOutcome(t, saga.OutcomeFailed, call(t.Context(), client, replying(t, 400, "")))
	requireOutcome(t, saga.OutcomeDone, call(t.Context(), client, url))
	require.NoError(t, refundAt[int](client, url)(t.Context(), saga.Undo[Order, int]{}))
	_, err := remote.Probe[Charge](client, post(url), func(*remote.Reply) bool { return false })(t.Context(), saga.Call[Order]{})
	require.NoError(t, err)
	require.Equal(t, []remote.Role{remote.RoleAction, remote.RoleUndo, remote.RoleProbe}, roles)
	require.True(t, plumbing.Get(call(t.Context(), client, replying(t, 202, "{}"))).Accepted)
}

// accepting answers 202 twice, and then 200.
func accepting(t *testing.T, sends *atomic.Int32) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if sends.Add(1) < 3 {
			w.WriteHeader(http.StatusAccepted)
		}
	})
}

func TestAnAcceptedActionIsSentAgainOnlyIfAsked(t *testing.T) {
	t.Parallel()
	mail := func(t *testing.T, resend bool) (*saga.Step[Order, struct{}], *atomic.Int32) {
		sends, client := new(atomic.Int32), remote.NewClient(remote.Config{Recheck: time.Millisecond, ResendAccepted: resend})
		return saga.Pivot("mail", remote.Action[struct{}](client, post(accepting(t, sends)))).Retry(quickly), sends
	}
	t.Run("it waits out its deadline", func(t *testing.T) {
		t.Parallel()
		step, sends := mail(t, false)
		runSaga(t, saga.Stuck, step.Deadline(2*time.Second))
		require.EqualValues(t, 1, sends.Load())
	})
	t.Run("it is probed until found", func(t *testing.T) {
		t.Parallel()
		step, sends := mail(t, false)
		var probes atomic.Int32
		runSaga(t, saga.Completed, step.Probe(func(context.Context, saga.Call[Order]) (*struct{}, error) {
			return map[int32]*struct{}{4: {}}[probes.Add(1)], nil
		}))
		require.EqualValues(t, 1, sends.Load())
	})
	t.Run("asked", func(t *testing.T) {
		t.Parallel()
		step, sends := mail(t, true)
		runSaga(t, saga.Completed, step)
		require.EqualValues(t, 3, sends.Load())
	})
}

// settleWhenAccepted plays the webhook that answers a step's accepted action or undo.
func settleWhenAccepted(t *testing.T, client *jobs.Client, id, key string) {
	t.Helper()
	clienttest.Until(t, client, id, "the call is accepted", func(run *saga.Run) bool {
		for _, step := range run.Steps {
			if step.InDoubt {
				return true
			}
		}
		return false
	})
	require.NoError(t, client.Settle(t.Context(), id+key, struct{}{}, nil))
}

func TestAnAcceptedUndoWaitsForSettle(t *testing.T) {
	t.Parallel()
	var sends atomic.Int32
	service, url := remote.NewClient(remote.Config{Recheck: time.Millisecond}), accepting(t, &sends)
	require.True(t, plumbing.Get(saga.AnswerOf(refundAt[int](service, replying(t, 202, ""))(t.Context(), saga.Undo[Order, int]{}))).Accepted)
	client, id := startSaga(t, undoneBy(service, url), refusing)
	settleWhenAccepted(t, client, id, ":pay:undo")
	clienttest.Wait(t, client, id, saga.Compensated)
	require.EqualValues(t, 1, sends.Load())
}
