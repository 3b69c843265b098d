package remote_test

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

func TestTheKeyGoesWhereAndAsTheServiceWantsIt(t *testing.T) {
	t.Parallel()
	const header = "Idempotency-Key"
	uuid, long := saga.Call[Order]{Key: "id:charge"}.UUID(), strings.Repeat("k", 41)
	square := remote.Config{KeyField: "idempotency_key", UUIDKeys: true}
	seen := make(chan string, 1)
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen <- strings.Join(r.Header.Values(header), ",") + "|" + r.Header.Get("Request-Id") + "|" + string(body)
	})
	for _, row := range []struct {
		cfg             remote.Config
		body, own, want string
	}{
		{remote.Config{}, "", "", "id:charge||"},
		{remote.Config{MaxKey: 40}, "", "", "id:charge||"},
		{remote.Config{UUIDKeys: true}, "", "", uuid + "||"},
		{remote.Config{KeyHeader: "request-id"}, "", "", "|id:charge|"},
		{remote.Config{UUIDKeys: true}, "", "mine", "mine||"},
		{remote.Config{MaxKey: 40}, "", long, saga.Call[Order]{Key: long}.UUID() + "||"},
		{square, `{"n":12345678901234567890}`, "", uuid + `||{"idempotency_key":"` + uuid + `","n":12345678901234567890}`},
		{square, `{"idempotency_key":"mine"}`, "", `mine||{"idempotency_key":"mine"}`},
	} {
		build := request("POST", url, row.body)
		if row.own != "" {
			build = request("POST", url, row.body, header, row.own)
		}
		requireOutcome(t, saga.OutcomeDone, send(t, remote.NewClient(row.cfg), build))
		require.Equal(t, row.want, <-seen)
	}

	for _, body := range []string{"a=b", "null", `{"idempotency_key":1}`} {
		requireOutcome(t, saga.OutcomeNoEffect, send(t, remote.NewClient(square), request("POST", url, body)))
	}
	random := send(t, remote.NewClient(remote.Config{}), func(ctx context.Context, c saga.Call[Order]) (*http.Request, error) {
		return request("POST", url, "", header, rand.Text())(ctx, c)
	})
	require.Contains(t, random.Message, "new idempotency key each time")
	require.Empty(t, seen)
	require.Panics(t, func() { remote.NewClient(remote.Config{MaxKey: 35}) })
}

func TestAProtocolStepKeepsTheKeyThatItsUndoNames(t *testing.T) {
	t.Parallel()
	s := newService(t, shared)
	client := remote.NewClient(remote.Config{UUIDKeys: true, KeyHeader: "Request-Id"})
	runSaga(t, saga.Compensated, remote.Compensatable[Charge](client, "charge", request("POST", s.url+"/charges", `{"Cents":30}`, "Idempotency-Key", "mine")), refusing)
	require.Equal(t, 100, s.balance())
}

func TestAClientsKeyLifetimeBindsItsActionsAndUndos(t *testing.T) {
	t.Parallel()
	for _, undo := range []bool{false, true} {
		var sends atomic.Int32
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if sends.Add(1) == 1 {
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusBadGateway)
			}
		})
		service := remote.NewClient(remote.Config{KeyTTL: 500 * time.Millisecond})
		steps, ending := []saga.Node[Order]{saga.Pivot("pay", remote.Action[struct{}](service, post(url)))}, saga.Completed
		if undo {
			steps, ending = []saga.Node[Order]{undoneBy(service, url), refusing}, saga.Compensated
		}
		client, id := startSaga(t, steps...)
		run := clienttest.Wait(t, client, id, saga.Stuck)
		require.Equal(t, saga.CodeKeyExpired, run.Cause.Code)
		require.EqualValues(t, 1, sends.Load())

		retry := jobs.Resolution{Action: jobs.Retry, Revision: run.Revision, Reason: "the service has no such call"}
		ctx := jobs.WithActor(t.Context(), "ada", "test")
		_, err := client.Resolve(ctx, id, retry)
		require.ErrorIs(t, err, jobs.ErrNeedsForce)
		retry.Force = true
		_, err = client.Resolve(ctx, id, retry)
		require.NoError(t, err)
		clienttest.Wait(t, client, id, ending)
	}
}
