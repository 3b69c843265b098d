package breaker

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/saga"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func TestAnOpenBreakerMakesOneRoundOfTrialsAtATimeForTheWholeCluster(t *testing.T) {
	var s Shared
	s.Turn(Report{Worker: "a", Tripped: true}, epoch)
	var gaps []time.Duration
	for last, now := epoch, epoch; now.Sub(epoch) < 61*time.Second; now = now.Add(100 * time.Millisecond) {
		for _, worker := range []string{"a", "b", "c"} {
			if terms := s.Turn(Report{Worker: worker, Epoch: 1, Held: 500, Room: 500}, now); terms.Release > 0 {
				require.Equal(t, Terms{Release: 3, Trial: true, Once: store.OnceIfAlone}, terms)
				gaps, last = append(gaps, now.Sub(last)/time.Second), now
			}
		}
	}
	require.Equal(t, []time.Duration{1, 2, 4, 8, 15, 15, 15}, gaps)
}

func TestAnHoursOutageRisksFewCallsThatCannotBeRepeated(t *testing.T) {
	risked := func(alone, harmless bool) (n int) {
		var s Shared
		s.Turn(Report{Tripped: true}, epoch)
		for now := epoch; now.Sub(epoch) < time.Hour; now = now.Add(time.Second) {
			if once := s.Turn(Report{Epoch: 1, Held: 500}, now).Once; once == store.OnceAnyway || alone && once == store.OnceIfAlone {
				n++
				if s.Turn(Report{Epoch: 1, Risked: 1}, now); harmless {
					s.Turn(Report{Epoch: 1, Spared: 1}, now)
				}
			}
		}
		return n
	}
	require.Equal(t, 19, risked(true, false))
	require.Equal(t, 11, risked(false, false))
	require.Greater(t, risked(true, true), 240, "a trial that has no effect costs nothing")
}

func TestRecoveryDoublesOnlyWhileTheServiceAnswers(t *testing.T) {
	s, now := Shared{Mode: Open}, epoch
	s.Turn(Report{TrialPassed: true}, now)
	second := func(answered bool) (released int) {
		for range 10 {
			now = now.Add(100 * time.Millisecond)
			released += s.Turn(Report{Answered: answered, Held: 2000, Room: 2000}, now).Release
		}
		return released
	}
	require.LessOrEqual(t, second(false), 13)
	require.Equal(t, 10, second(false))
	require.Equal(t, []int{20, 40, 80}, []int{second(true), second(true), second(true)})

	s.Turn(Report{Epoch: -1, Tripped: true}, now)
	require.Equal(t, Recovering, s.Mode, "news from before the last opening is old")
	s.Turn(Report{Tripped: true}, now)
	require.Equal(t, Open, s.Mode)
}

func TestASilentWorkerKeepsItsSlotsForAsLongAsItKeepsItsLease(t *testing.T) {
	var s Shared
	wantsAll := Share{Limits: Limits{Concurrency: 2}, Timeout: 2 * time.Hour, Calls: 2, Want: 2}
	require.Equal(t, 2, s.Turn(Report{Worker: "a", Share: wantsAll}, epoch).Slots)
	slotsOfB := func(after time.Duration, gone ...string) int {
		return s.Turn(Report{Worker: "b", Share: wantsAll, Gone: gone, Lease: 5 * time.Second}, epoch.Add(after)).Slots
	}
	require.Zero(t, slotsOfB(30*time.Second, "a"), "a call with the default timeout may still be running")
	require.Zero(t, slotsOfB(time.Hour), "an outage of the database takes no lease")
	require.Equal(t, 2, slotsOfB(time.Hour, "a"))
}

// cluster plays workers against one stored state, on a clock of its own.
type cluster struct {
	t      *testing.T
	stored []byte
	now    time.Time
}

// turn is a turn of s, whose reply may be lost.
func (c *cluster) turn(s *service, lost bool) {
	shared, err := Decode(c.stored)
	require.NoError(c.t, err)
	report := s.report(s.name, c.now)
	// The database's clock is nowhere near the workers'.
	reading := store.ServiceReading{Now: c.now.Add(time.Hour), Asked: c.now, Heard: c.now}
	terms := shared.Turn(report, reading.Now)
	c.stored, err = json.Marshal(shared)
	require.NoError(c.t, err)
	if !lost {
		s.accept(report, shared, terms, reading)
	}
}

func TestLimitsHoldWhileWorkersJoinLoseRepliesAndGoSilent(t *testing.T) {
	for seed := range uint64(24) {
		limits := []Limits{{Concurrency: 1}, {Concurrency: 2}, {Concurrency: 13}, {Rate: 1, Per: time.Second}, {Rate: 40, Per: time.Second}, {Concurrency: 5, Rate: 30, Per: 3 * time.Second}}[seed%6]
		t.Run(fmt.Sprint(seed, limits), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { playLimits(t, rand.New(rand.NewPCG(seed, 0)), limits) })
		})
	}
}

func playLimits(t *testing.T, random *rand.Rand, limits Limits) {
	const timeout, tick = 4 * time.Second, 20 * time.Millisecond
	c := &cluster{t: t, stored: []byte("{}")}
	workers, silentUntil, served := make([]*service, 4), make([]time.Time, 4), make([]int, 4)
	type call struct {
		end  time.Time
		pass engine.Pass
	}
	var calls []call
	var starts []time.Time
	var asked [4][]*waiter
	for i := range workers {
		workers[i] = newService(fmt.Sprint(i), Settings{Limits: limits}, 1000)
		workers[i].timeout, workers[i].ceiling = timeout, 900
		silentUntil[i] = time.Now().Add(time.Duration(i) * 3 * time.Second)
		defer workers[i].close()
	}
	for range 2 * time.Minute / tick {
		sleep(tick)
		c.now = time.Now()
		calls = slices.DeleteFunc(calls, func(k call) bool { return !c.now.Before(k.end) && !k.pass(saga.Answer{Outcome: saga.OutcomeDone}) })
		for i, s := range workers {
			for len(asked[i]) < 6 {
				w := &waiter{ctx: t.Context(), class: released, since: c.now, answer: make(chan engine.Pass, 1)}
				asked[i] = append(asked[i], w)
				s.waiting.Add("", w.ask.Owner, w.ask.Stage, false, w)
			}
			if random.IntN(2000) == 0 {
				silentUntil[i] = c.now.Add(time.Duration(random.IntN(12)) * time.Second)
			}
			if c.now.After(silentUntil[i]) && random.IntN(4) == 0 {
				c.turn(s, random.IntN(10) == 0)
			}
			s.dispatch(c.now)
			for ; len(asked[i]) > 0 && len(asked[i][0].answer) > 0; asked[i] = asked[i][1:] {
				if pass := <-asked[i][0].answer; pass != nil {
					lasts := []time.Duration{tick, 5 * tick, 5 * tick, timeout / 10, timeout}[random.IntN(41)/10]
					calls, starts, served[i] = append(calls, call{c.now.Add(lasts), pass}), append(starts, c.now), served[i]+1
				}
			}
		}
		if limits.Concurrency > 0 {
			require.LessOrEqual(t, len(calls), limits.Concurrency)
		}
	}
	for i := 0; limits.Rate > 0 && i+limits.Rate < len(starts); i++ {
		require.Greater(t, starts[i+limits.Rate].Sub(starts[i]), limits.Per)
	}
	require.Greater(t, slices.Min(served), len(starts)/12, "every worker gets a share: %v", served)
	require.Greater(t, len(starts), 80)
}
