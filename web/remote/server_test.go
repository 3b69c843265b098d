package remote_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

func TestTheSameKeyAtOnceOrWithAnotherBodyHasOneEffect(t *testing.T) {
	s := newService(t, shared)
	step := s.step("/charges")
	var answers [10]saga.Answer
	var wg sync.WaitGroup
	for i := range answers {
		wg.Go(func() { answers[i] = step.invoke(saga.OpDo, "id", 30) })
	}
	wg.Wait()
	for _, answer := range answers {
		require.Equal(t, `{"Cents":30}`, string(answer.Output), answer.Message)
	}
	requireOutcome(t, saga.OutcomeUnknown, step.invoke(saga.OpDo, "id", 31))
	requireOutcome(t, saga.OutcomeUnknown, call(t.Context(), remote.NewClient(remote.Config{Refusal: refuseAll}), s.url+"/charges"))
	require.Equal(t, answers[0], step.invoke(saga.OpProbe, "id", 31), "a probe settles a step whose request changed in a deploy")
	require.Equal(t, 70, s.balance())
}

func TestProbeAndUndoByKeyOverTheWire(t *testing.T) {
	s := newService(t, shared)
	step := s.step("/charges?currency=eur")
	for _, undo := range []saga.Op{saga.OpUndo, saga.OpUndoByKey} {
		id := string(undo)
		requireOutcome(t, saga.OutcomeNothing, step.invoke(saga.OpProbe, id, 30))
		requireOutcome(t, saga.OutcomeDone, step.invoke(saga.OpDo, id, 30))
		require.Equal(t, 70, s.balance())
		for _, id := range []string{id, id, id + "-first"} {
			requireOutcome(t, saga.OutcomeDone, step.invoke(undo, id, 30))
			require.Equal(t, "undone", step.invoke(saga.OpDo, id, 30).Code)
			require.Equal(t, "undone", step.invoke(saga.OpProbe, id, 30).Code)
			require.Equal(t, 100, s.balance())
		}
	}
}

func TestARefusalIsReplayedUnlessTheCallMustSucceed(t *testing.T) {
	s := newService(t, shared)
	client := remote.NewClient(remote.Config{})
	pivot := &step{t, saga.Define("pay", 1, remote.Pivot[Charge](client, "charge", post(s.url+"/charges"))), time.Now()}
	retriable := &step{t, saga.Define("pay", 1, remote.Retriable[Charge](client, "charge", post(s.url+"/charges"))), time.Now()}
	refusal := pivot.invoke(saga.OpDo, "a", 500)
	require.Equal(t, "no_funds", refusal.Code)
	require.Contains(t, refusal.Message, "the balance is too low")
	require.Equal(t, refusal, retriable.invoke(saga.OpDo, "b", 500))

	s.exec(`UPDATE account SET balance = 1000`)
	require.Equal(t, refusal, pivot.invoke(saga.OpDo, "a", 500))
	require.Equal(t, refusal, pivot.invoke(saga.OpProbe, "a", 500))
	requireOutcome(t, saga.OutcomeDone, retriable.invoke(saga.OpDo, "b", 500))
}

func TestAHandlerThatDoesNotSucceedChangesNothing(t *testing.T) {
	s := newService(t, remote.ServerConfig{SharedScope: true, MaxBody: 100})
	for i, row := range []struct {
		then http.HandlerFunc
		want saga.Outcome
	}{
		{func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) }, saga.OutcomeNoEffect},
		{func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Oxbow-Outcome", "refused")
			w.WriteHeader(http.StatusPaymentRequired)
		}, saga.OutcomeNoEffect},
		{func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 101)) }, saga.OutcomeNoEffect},
		{func(_ http.ResponseWriter, r *http.Request) { remote.Error(r, errors.New("SECRET")) }, saga.OutcomeNoEffect},
		{func(_ http.ResponseWriter, r *http.Request) { remote.Error(r, saga.Postpone(nil, 0)) }, saga.OutcomePostponed},
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, saga.OutcomeUnknown},
	} {
		path := fmt.Sprint("/broken", i)
		broken := func(w http.ResponseWriter, r *http.Request) {
			_, _ = remote.Tx(r).Exec(r.Context(), `UPDATE account SET balance = 0`)
			row.then(w, r)
		}
		s.server.Mount(s.mux, path, broken, broken)
		answer := s.step(path).invoke(saga.OpDo, path, 1)
		requireOutcome(t, row.want, answer)
		require.NotContains(t, answer.Message, "SECRET")

		requireOutcome(t, saga.OutcomeDone, s.step("/charges").invoke(saga.OpDo, path, 1))
		requireOutcome(t, row.want, s.step(path).invoke(saga.OpUndo, path, 1))
		requireOutcome(t, saga.OutcomeDone, s.step("/charges").invoke(saga.OpUndo, path, 1))
		require.Equal(t, 100, s.balance())
	}
}

func TestAnAcceptedCallIsPendingUntilFinished(t *testing.T) {
	s, keys := newService(t, shared), make(chan string, 10)
	s.server.Mount(s.mux, "/slow", func(w http.ResponseWriter, r *http.Request) {
		keys <- remote.Key(r)
		w.Header().Set("Retry-After", "9")
		w.WriteHeader(http.StatusAccepted)
	}, nil)
	step := s.step("/slow")
	for id, result := range map[string]error{"a": nil, "b": saga.FailCode("größe\n", nil)} {
		for _, op := range []saga.Op{saga.OpDo, saga.OpDo, saga.OpProbe} {
			answer := step.invoke(op, id, 1)
			requireOutcome(t, saga.OutcomePending, answer)
			require.Equal(t, 9*time.Second, answer.Wait)
		}
		require.Len(t, keys, 1)
		require.Equal(t, result, remote.Finish(t.Context(), s.server, <-keys, func(context.Context, pgx.Tx) (Charge, error) { return Charge{7}, result }))
		for _, op := range []saga.Op{saga.OpDo, saga.OpProbe} {
			answer := step.invoke(op, id, 1)
			requireOutcome(t, saga.AnswerOf(result).Outcome, answer)
			require.Equal(t, saga.AnswerOf(result).Code, answer.Code)
			require.Equal(t, result == nil, string(answer.Output) == `{"Cents":7}`)
		}
	}
}

func TestACallFromBeforeThePurgeIsUnknown(t *testing.T) {
	s := newService(t, shared)
	step := s.step("/charges")
	requireOutcome(t, saga.OutcomeDone, step.invoke(saga.OpDo, "id", 30))
	s.exec(`UPDATE oxbow.processed_requests SET kept_from = kept_from - interval '100 days'`)
	_, err := s.guard.Prune(t.Context())
	require.NoError(t, err)
	step.firstSent = step.firstSent.Add(-100 * 24 * time.Hour)
	for _, op := range []saga.Op{saga.OpDo, saga.OpProbe, saga.OpUndo, saga.OpUndoByKey} {
		requireOutcome(t, saga.OutcomeUnknown, step.invoke(op, "id", 30))
	}
	require.Equal(t, 70, s.balance())
}

func TestAServiceThatDoesNotFollowTheProtocolSettlesNothing(t *testing.T) {
	s := newService(t, shared)
	s.mux.HandleFunc("/anything/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) })
	s.mux.Handle("/prefix/", s.server.Action(http.HandlerFunc(charge)))
	for _, op := range []saga.Op{saga.OpProbe, saga.OpUndoByKey} {
		requireOutcome(t, saga.OutcomeUnknown, s.step("/anything/").invoke(op, "id", 30))
		requireOutcome(t, saga.OutcomeUnknown, s.step("/missing").invoke(op, "id", 30))
		require.Contains(t, s.step("/prefix/").invoke(op, "id", 30).Message, "routes of their own")
	}
}

func TestTheWireAsOtherLanguagesSeeIt(t *testing.T) {
	s := newService(t, remote.ServerConfig{SharedScope: true, MaxBody: 100})
	const key, about, sent, order = "Idempotency-Key", "Oxbow-Action-Key", "Oxbow-First-Sent", `{"Cents":30}`
	now := time.Now().Format(time.RFC3339)
	for i, row := range []struct {
		reply remote.Reply
		want  string
	}{
		{s.raw("/charges/probe", "", about, "k", sent, now), "404 nothing"},
		{s.raw("/charges", order, key, "k"), "200 done"},
		{s.raw("/charges", order, key, `"k"`), "200 done true"},
		{s.raw("/charges", "{}", key, "k"), "422 unknown"},
		{s.raw("/charges?other", order, key, "k"), "422 unknown"},
		{s.raw("/charges/probe", "", about, "k", sent, now), "200 done"},
		{s.raw("/charges/undo", "", about, "k"), "400 no-effect"},
		{s.raw("/charges/undo", "", about, "k", sent, now), "204 done"},
		{s.raw("/charges", order, key, "k"), "410 refused"},
		{s.raw("/charges", `{"Cents":999}`, key, "poor"), "422 refused"},
		{s.raw("/charges", "not JSON", key, "j"), "400 no-effect"},
		{s.raw("/charges", order), "400 no-effect"},
		{s.raw("/charges", order, key, "a", key, "b"), "400 no-effect"},
		{s.raw("/charges", order, key, `"open`), "400 no-effect"},
		{s.raw("/charges", order, key, strings.Repeat("k", 2000)), "400 no-effect"},
		{s.raw("/charges", order, key, "j", sent, "yesterday"), "400 no-effect"},
		{s.raw("/charges", strings.Repeat(" ", 101), key, "j"), "413 no-effect"},
	} {
		h := row.reply.Header
		got := fmt.Sprintf("%d %s %s", row.reply.Status, h.Get("Oxbow-Outcome"), h.Get("Idempotent-Replayed"))
		require.Equal(t, row.want, strings.TrimSpace(got), "row %d: %s", i, row.reply.Body)
	}
	require.Equal(t, 100, s.balance())
}

func TestAKeyStillInProgressIsAConflict(t *testing.T) {
	s, entered, gate := newService(t, shared), make(chan struct{}), make(chan struct{})
	slow := s.server.Action(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { close(entered); <-gate }))
	s.mux.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
		patience := time.Hour
		if r.Header.Get("Hasty") != "" {
			patience = 2 * time.Second
		}
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		slow.ServeHTTP(w, r.WithContext(ctx))
	})
	defer close(gate)
	go call(t.Context(), remote.NewClient(remote.Config{}), s.url+"/slow")
	<-entered
	require.Equal(t, 100, s.balance()) // also opens the connection for the next call
	reply := s.raw("/slow", "", "Idempotency-Key", "id:charge", "Hasty", "yes")
	require.Equal(t, http.StatusConflict, reply.Status)
	require.Equal(t, "unknown", reply.Header.Get("Oxbow-Outcome"))
}

func TestScopesKeepCallersApart(t *testing.T) {
	s := newService(t, remote.ServerConfig{Scope: byUser})
	now := time.Now().Format(time.RFC3339)
	s.raw("/charges", `{"Cents":30}`, "User", "a", "Idempotency-Key", "bc")
	for user, key := range map[string]string{"b": "bc", "ab": "c"} {
		require.Equal(t, 404, s.raw("/charges/probe", "", "User", user, "Oxbow-Action-Key", key, "Oxbow-First-Sent", now).Status)
		s.raw("/charges/undo", "", "User", user, "Oxbow-Action-Key", key, "Oxbow-First-Sent", now)
	}
	require.Equal(t, 70, s.balance())
}

func TestAHandlerJoinsTheCallersTrace(t *testing.T) {
	s, seen := newService(t, shared), make(chan trace.TraceID, 1)
	s.server.Mount(s.mux, "/traced", func(_ http.ResponseWriter, r *http.Request) {
		seen <- trace.SpanContextFromContext(r.Context()).TraceID()
	}, nil)
	call(traced(t.Context()), remote.NewClient(remote.Config{}), s.url+"/traced")
	require.Equal(t, trace.TraceID{15: 1}, <-seen)
}

func TestAnActionLeftPendingByErrorCanBeUndone(t *testing.T) {
	t.Parallel()
	s := newService(t, shared)
	var accepted *remote.Reply
	s.server.Mount(s.mux, "/slow",
		func(_ http.ResponseWriter, r *http.Request) { remote.Error(r, saga.Pending(time.Minute)) },
		func(_ http.ResponseWriter, r *http.Request) { accepted = remote.ActionReply(r) })
	step := s.step("/slow")
	requireOutcome(t, saga.OutcomePending, step.invoke(saga.OpDo, "a", 1))
	requireOutcome(t, saga.OutcomeDone, step.invoke(saga.OpUndo, "a", 1))
	require.NotNil(t, accepted)
	require.Equal(t, http.StatusAccepted, accepted.Status)
}

func TestARedirectThatWasRolledBackIsNotSent(t *testing.T) {
	t.Parallel()
	s := newService(t, shared)
	redirect := func(w http.ResponseWriter, r *http.Request) {
		_, _ = remote.Tx(r).Exec(r.Context(), `UPDATE account SET balance = 0`)
		http.Redirect(w, r, "/receipt", http.StatusSeeOther)
	}
	s.server.Mount(s.mux, "/form", redirect, redirect)
	s.mux.HandleFunc("/receipt", func(http.ResponseWriter, *http.Request) {})
	s.raw("/charges", `{"Cents":30}`, "Idempotency-Key", "paid")
	for _, reply := range []remote.Reply{
		s.raw("/form", "", "Idempotency-Key", "k"),
		s.raw("/form/undo", "", "Oxbow-Action-Key", "paid", "Oxbow-First-Sent", time.Now().Format(time.RFC3339)),
	} {
		require.Equal(t, http.StatusInternalServerError, reply.Status)
		require.Equal(t, "no-effect", reply.Header.Get("Oxbow-Outcome"))
	}
	require.Equal(t, 70, s.balance())
}

func TestARequestWithNoFirstSentTimeDoesNotRunAgainAfterAPurge(t *testing.T) {
	t.Parallel()
	for keep, want := range map[bool]int{false: http.StatusGone, true: http.StatusOK} {
		s := newService(t, remote.ServerConfig{SharedScope: true, KeepUndated: keep})
		require.Equal(t, http.StatusOK, s.raw("/charges", `{"Cents":30}`, "Idempotency-Key", "k").Status)
		require.Equal(t, http.StatusOK, s.as("", "", "dated", time.Now()))
		s.exec(`UPDATE oxbow.processed_requests SET kept_from = kept_from - interval '100 days'`)
		_, err := s.guard.Prune(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, s.raw("/charges", `{"Cents":30}`, "Idempotency-Key", "k").Status)
		require.Equal(t, 40, s.balance())
		require.Equal(t, want, s.raw("/charges", `{"Cents":30}`, "Idempotency-Key", "new").Status)
	}
}

func TestAHandlersErrorIsLoggedWithoutItsURLsSecrets(t *testing.T) {
	t.Parallel()
	log := clienttest.NewLog(t)
	s := newService(t, remote.ServerConfig{SharedScope: true, Logger: log.Logger()})
	s.server.Mount(s.mux, "/broken", func(_ http.ResponseWriter, r *http.Request) {
		remote.Error(r, errors.New("calling https://me:SECRET@bank.test/?key=SECRET"))
	}, nil)
	s.raw("/broken", "", "Idempotency-Key", "k")
	require.Contains(t, log.String(), "bank.test")
	require.NotContains(t, log.String(), "SECRET")
}
