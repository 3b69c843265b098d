package remote_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

var quickly = saga.Policy{MaxAttempts: 3, Initial: time.Millisecond}

func runSaga(t *testing.T, want saga.Status, steps ...saga.Node[Order]) *saga.Run {
	t.Helper()
	pay := saga.Define("pay", 1, steps...)
	return clienttest.Run(t, clienttest.Start(t, clienttest.Pool(t), clienttest.Sagas(pay)), pay.Request("order", Order{30}), want)
}

func TestAChargeThatTimedOutStaysInDoubtWhateverComesNext(t *testing.T) {
	for _, status := range []int{401, 409, 429} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			var requests, released atomic.Int32
			url := serve(t, func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				if requests.Add(1) == 1 { // the charge is made here
					<-r.Context().Done()
				}
				w.WriteHeader(status)
			})
			reserve := saga.Compensatable("reserve", func(context.Context, saga.Call[Order]) (int, error) { return 1, nil },
				func(context.Context, saga.Undo[Order, int]) error { released.Add(1); return nil })
			capture := remote.Action[Charge](remote.NewClient(remote.Config{Refusal: refuseAll}), post(url))

			run := runSaga(t, saga.Stuck, reserve, saga.Pivot("capture", capture).Timeout(2*time.Second).Retry(quickly))
			require.Equal(t, saga.CodeInDoubt, run.Cause.Code)
			require.EqualValues(t, 3, requests.Load())
			require.Zero(t, released.Load())
		})
	}
}

// losing serves the service, but drops its replies to the action.
func (s *service) losing() string {
	return serve(s.t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/charges" {
			s.mux.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		s.mux.ServeHTTP(w, r)
	}) + "/charges"
}

func TestASagaFindsALostChargeByProbeAndRefundsIt(t *testing.T) {
	s, client := newService(t, shared), remote.NewClient(remote.Config{})
	first := remote.Compensatable[Charge](client, "first", post(s.losing())).Retry(quickly)
	var between int
	run := runSaga(t, saga.Compensated, first, saga.Pivot("ship", func(ctx context.Context, _ saga.Call[Order]) (int, error) {
		return 0, saga.Fail(s.pool.QueryRow(ctx, `SELECT balance FROM account`).Scan(&between))
	}))
	require.Equal(t, Charge{30}, first.Output(run))
	require.Equal(t, 70, between)
	require.Equal(t, 100, s.balance())
}

func TestASagaUndoesByKeyAChargeItNeverHeardOf(t *testing.T) {
	s := newService(t, shared)
	blind := remote.Compensatable[Charge](remote.NewClient(remote.Config{}), "charge", post(s.losing())).Retry(quickly).
		Probe(func(context.Context, saga.Call[Order]) (*Charge, error) { return nil, errors.New("no answer") })
	runSaga(t, saga.Compensated, blind)
	require.Equal(t, 1, clienttest.Count(t, s.pool, `SELECT count(*) FROM oxbow.processed_requests WHERE state = 'undone'`))
	require.Equal(t, 100, s.balance())
}

func TestASagaWaitsForAnAcceptedCall(t *testing.T) {
	s := newService(t, shared)
	var key atomic.Pointer[string]
	s.mux.Handle("/slow", s.server.Action(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key.Store(new(remote.Key(r)))
		w.WriteHeader(http.StatusAccepted)
	})))
	var probes atomic.Int32
	finish := sync.OnceValue(func() error {
		return remote.Finish(t.Context(), s.server, *key.Load(), func(context.Context, pgx.Tx) (Charge, error) { return Charge{7}, nil })
	})
	s.mux.HandleFunc("/slow/probe", func(w http.ResponseWriter, r *http.Request) {
		if int(probes.Add(1)) > quickly.MaxAttempts { // waiting spends none
			_ = finish()
		}
		s.server.Probe().ServeHTTP(w, r)
	})
	slow := remote.Pivot[Charge](remote.NewClient(remote.Config{Recheck: 10 * time.Millisecond}), "slow", post(s.url+"/slow")).Retry(quickly)
	require.Equal(t, Charge{7}, slow.Output(runSaga(t, saga.Completed, slow)))
	require.NoError(t, finish())
}
