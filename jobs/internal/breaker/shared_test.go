package breaker

import (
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
	t       *testing.T
	stored  []byte
	tenants map[string]store.TenantChange
	now     time.Time
}

// turn is a turn of s, whose reply may be lost.
func (c *cluster) turn(s *service, lost bool) {
	shared, err := Decode(c.stored)
	require.NoError(c.t, err)
	report := s.report(s.name, c.now)
	// The database's clock is nowhere near the workers'.
	reading := store.ServiceReading{Now: c.now.Add(time.Hour), Asked: c.now, Heard: c.now, Workers: []string{"0", "1", "2", "3"}}
	reading.Tenants = func(keys []string) (map[string]store.TenantReading, error) {
		found := map[string]store.TenantReading{}
		for _, key := range keys {
			if row := c.tenants[key]; row.Expires.After(reading.Now) {
				found[key] = store.TenantReading{State: row.State}
			}
		}
		return found, nil
	}
	terms, change, err := shared.apply(report, reading)
	require.NoError(c.t, err)
	c.stored = change.State
	for _, row := range change.Tenants {
		c.tenants[row.Key] = row
	}
	if !lost {
		s.accept(report, shared, terms, reading)
	}
}

func TestLimitsHoldWhileWorkersJoinLoseRepliesAndGoSilent(t *testing.T) {
	perSecond := func(rate int) Limits { return Limits{Rate: rate, Per: time.Second} }
	cases := []Settings{
		{Limits: Limits{Concurrency: 1}}, {Limits: Limits{Concurrency: 2}}, {Limits: Limits{Concurrency: 13}},
		{Limits: perSecond(1)}, {Limits: perSecond(40)}, {Limits: Limits{Concurrency: 5, Rate: 30, Per: 3 * time.Second}},
		{Tenant: Limits{Concurrency: 1}}, {Tenant: perSecond(2)}, {Tenant: Limits{Concurrency: 3, Rate: 20, Per: 3 * time.Second}},
		{Limits: Limits{Concurrency: 5}, Tenant: Limits{Concurrency: 2}}, {Limits: perSecond(4), Tenant: perSecond(2)},
		{Limits: Limits{Concurrency: 2}, Tenant: Limits{Rate: 1, Per: 2 * time.Second}},
	}
	for seed := range 2 * len(cases) {
		settings := cases[seed%len(cases)]
		t.Run(fmt.Sprint(seed, settings), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { playLimits(t, rand.New(rand.NewPCG(uint64(seed), 0)), settings) })
		})
	}
}

// usage is the calls that one quota should bound.
type usage struct {
	limits  Limits
	running int
	starts  []time.Time
}

func (u *usage) start(t *testing.T, now time.Time) {
	u.running, u.starts = u.running+1, append(u.starts, now)
	if u.limits.Concurrency > 0 {
		require.LessOrEqual(t, u.running, u.limits.Concurrency)
	}
	if earlier := len(u.starts) - 1 - u.limits.Rate; u.limits.Rate > 0 && earlier >= 0 {
		require.Greater(t, now.Sub(u.starts[earlier]), u.limits.Per)
	}
}

func playLimits(t *testing.T, random *rand.Rand, settings Settings) {
	const timeout, tick = 4 * time.Second, 20 * time.Millisecond
	c := &cluster{t: t, stored: []byte("{}"), tenants: map[string]store.TenantChange{}}
	workers, silentUntil, served := make([]*service, 4), make([]time.Time, 4), make([]int, 4)
	type call struct {
		end    time.Time
		tenant *usage
		pass   engine.Pass
	}
	var calls []call
	var asked [4][]*waiter
	names, all, tenants := []string{"", "a", "b"}, &usage{limits: settings.Limits}, map[string]*usage{}
	for _, name := range names {
		tenants[name] = &usage{limits: settings.Tenant}
	}
	for i := range workers {
		workers[i] = newService(fmt.Sprint(i), settings, 1000)
		workers[i].timeout, workers[i].ceiling = timeout, 900
		silentUntil[i] = time.Now().Add(time.Duration(i) * 3 * time.Second)
		defer workers[i].close()
	}
	for range 2 * time.Minute / tick {
		sleep(tick)
		c.now = time.Now()
		calls = slices.DeleteFunc(calls, func(k call) bool {
			if c.now.Before(k.end) {
				return false
			}
			all.running, k.tenant.running = all.running-1, k.tenant.running-1
			return !k.pass(saga.Answer{Outcome: saga.OutcomeDone})
		})
		for i, s := range workers {
			for len(asked[i]) < 6 {
				w := &waiter{ctx: t.Context(), class: released, since: c.now, answer: make(chan engine.Pass, 1)}
				w.ask.Tenant = names[random.IntN(len(names))]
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
		}
		for i := range workers {
			asked[i] = slices.DeleteFunc(asked[i], func(w *waiter) bool {
				if len(w.answer) == 0 {
					return false
				}
				if pass := <-w.answer; pass != nil {
					lasts := []time.Duration{tick, 5 * tick, 5 * tick, timeout / 10, timeout}[random.IntN(41)/10]
					calls, served[i] = append(calls, call{c.now.Add(lasts), tenants[w.ask.Tenant], pass}), served[i]+1
					all.start(t, c.now)
					tenants[w.ask.Tenant].start(t, c.now)
				}
				return true
			})
		}
	}
	require.Greater(t, slices.Min(served), len(all.starts)/12, "every worker gets a share: %v", served)
	require.Greater(t, len(all.starts), 80)
	for name, tenant := range tenants {
		require.Greater(t, len(tenant.starts), len(all.starts)/6, "tenant %q gets a share", name)
	}
}

func TestATokenThatLapsedIsGivenAgainUnlessALaterOneIsOut(t *testing.T) {
	var s Shared
	hourly := Limits{Rate: 1, Per: time.Hour}
	tokens := func(after time.Duration, lapsed time.Time) int {
		return s.Turn(Report{Share: Share{Limits: hourly, Short: 1, Lapsed: lapsed}}, epoch.Add(after)).Tokens
	}
	require.Equal(t, 1, tokens(0, time.Time{}))
	first := s.NextToken
	require.Zero(t, tokens(time.Second, time.Time{}))
	require.Equal(t, 1, tokens(time.Second, first))
	require.Zero(t, tokens(2*time.Second, first))
}
