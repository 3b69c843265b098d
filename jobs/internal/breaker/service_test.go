package breaker

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/saga"
)

// sleep moves the bubble's clock on, and lets the timers that fall due finish.
func sleep(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func healthy(workers int) *service {
	s := newService("vendor", Settings{}, workers)
	s.shared, s.ceiling = &Shared{}, workers-workers/10
	return s
}

func TestHowManyCallsAProcessMakesBeforeItStops(t *testing.T) {
	const never = 1000
	for name, test := range map[string]struct {
		sagas    int
		outcomes []saga.Outcome
		calls    int
	}{
		"unknowns":                    {3, []saga.Outcome{saga.OutcomeUnknown}, 10},
		"calls with no effect":        {50, []saga.Outcome{saga.OutcomeNoEffect}, 10},
		"two poisoned sagas":          {2, []saga.Outcome{saga.OutcomeUnknown}, 100},
		"postponed in between":        {3, []saga.Outcome{saga.OutcomePostponed, saga.OutcomeUnknown}, 20},
		"empty probes in between":     {3, []saga.Outcome{saga.OutcomeNothing, saga.OutcomeUnknown}, 20},
		"refusals in between":         {3, []saga.Outcome{saga.OutcomeFailed, saga.OutcomeUnknown}, never},
		"pending answers in between":  {3, []saga.Outcome{saga.OutcomePending, saga.OutcomeUnknown}, never},
		"only postponed or undecoded": {3, []saga.Outcome{saga.OutcomePostponed, saga.OutcomeBroken}, never},
	} {
		s, calls := healthy(1000), 0
		for ; calls < never; calls++ {
			pass := s.admit(t.Context(), engine.Ask{SagaID: fmt.Sprint(calls % test.sagas), Probe: test.outcomes[calls%len(test.outcomes)] == saga.OutcomeNothing})
			if pass == nil {
				break
			}
			require.False(t, pass(saga.Answer{Outcome: test.outcomes[calls%len(test.outcomes)]}), name)
		}
		require.Equal(t, test.calls, calls, name)
	}
}

func TestAProbesAnswerEndsOnlyARunOfFailedProbes(t *testing.T) {
	for _, found := range []saga.Outcome{saga.OutcomeDone, saga.OutcomeFailed, saga.OutcomePending, saga.OutcomeNothing} {
		for _, probesFail := range []bool{false, true} {
			s := healthy(1000)
			for n := range 10 {
				s.admit(t.Context(), engine.Ask{Probe: true})(saga.Answer{Outcome: found})
				s.admit(t.Context(), engine.Ask{SagaID: fmt.Sprint(n), Probe: probesFail})(saga.Answer{Outcome: saga.OutcomeUnknown})
			}
			require.Equal(t, !probesFail, s.news.Tripped, found)
		}
	}
}

func TestCallsFromBeforeAnOpeningDoNotOpenItAgain(t *testing.T) {
	s := healthy(1000)
	var passes []engine.Pass
	for n := range 200 {
		passes = append(passes, s.admit(t.Context(), engine.Ask{SagaID: fmt.Sprint(n)}))
	}
	s.adopt(&Shared{Epoch: 1})
	for _, pass := range passes {
		pass(saga.Answer{Outcome: saga.OutcomeUnknown})
	}
	require.NotNil(t, s.admit(t.Context(), engine.Ask{}))
}

func TestAHealthyServiceTakesNoTurnsAndOneAllocationACall(t *testing.T) {
	s, ctx := healthy(1000), t.Context()
	require.LessOrEqual(t, testing.AllocsPerRun(1000, func() { s.admit(ctx, engine.Ask{})(saga.Answer{Outcome: saga.OutcomeDone}) }), 1.0)
	require.False(t, s.needsTurn(time.Now().Add(time.Hour)))
	require.Empty(t, s.wake)
}

func TestAServiceThatHangsAfterLightUseGetsAQuarterOfTheWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := healthy(100)
		for range 1000 {
			s.admit(t.Context(), engine.Ask{})(saga.Answer{Outcome: saga.OutcomeDone})
		}
		began, admitted := time.Now(), 0
		for range 1000 {
			if s.admit(t.Context(), engine.Ask{}) != nil {
				admitted++
			}
		}
		require.Equal(t, 25, admitted)
		require.LessOrEqual(t, time.Since(began), quiet+review, "only the first to be held has waited")
	})
}
