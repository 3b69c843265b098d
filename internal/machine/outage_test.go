package machine_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// provider is a service that is down from a saga's start until back, on virtual
// time. The sagas are real definitions, so that their defaults are what is tested.
type provider struct {
	now, back machine.Instant
	calls     int
	// trouble is what a call does meanwhile.
	trouble func() error
}

func (p *provider) call() error {
	if p.calls++; p.now < p.back {
		return p.trouble()
	}
	return nil
}

func (p *provider) do(context.Context, saga.Call[int]) (int, error) { return 0, p.call() }
func (p *provider) undo(context.Context, saga.Undo[int, int]) error { return p.call() }

func works(context.Context, saga.Call[int]) (int, error) { return 0, nil }

func timesOut() error { return errors.New("timeout") }
func refusesConnections() error {
	return saga.NoEffect(errors.New("connection refused"))
}

// ordeal is how a saga fared. Its times count from the start.
type ordeal struct {
	*saga.Run
	took, overdueAt time.Duration
	sent            []time.Duration
}

// drive runs a saga of one branch until it has no job left.
func (p *provider) drive(t *testing.T, indexed *plan.Plan, id string, invoke func(*machine.Task) saga.Answer) (o ordeal) {
	state := machine.New(indexed, machine.Origin{ID: id, Input: []byte("0"), CreatedAt: epoch, StartAt: epoch, FirstJob: 1})
	jobs, lastJob := []machine.Job{{ID: 1, Due: epoch}}, int64(1)
	apply := func(event machine.Event) {
		_, err := state.Apply(event, machine.World{Now: p.now})
		require.NoError(t, err)
		if !state.Pending() {
			return
		}
		change := state.Seal(func() int64 { lastJob++; return lastJob })
		state.Commit()
		jobs = append(slices.DeleteFunc(jobs, func(j machine.Job) bool { return !state.Wants(j.ID) }), change.Jobs...)
		if slices.ContainsFunc(change.Raised, func(a machine.Alert) bool { return a.Kind == jobtype.AlertOverdue }) {
			o.overdueAt = p.now.Sub(epoch)
		}
	}
	for p.now = epoch; len(jobs) > 0; {
		job := jobs[0]
		if p.now = max(p.now, job.Due); o.overdueAt == 0 && p.now >= epoch.Add(time.Hour) {
			apply(machine.Ticked{OverdueAfter: time.Hour})
		}
		task := state.Task(job.ID, p.now, p.now)
		if task == nil {
			apply(machine.Declined{Job: job.ID})
			continue
		}
		before := p.calls
		answer := invoke(task)
		if p.calls > before {
			o.sent = append(o.sent, p.now.Sub(epoch))
		}
		apply(task.Answer(answer, p.now, p.now))
	}
	o.Run, o.took = state.Run(), p.now.Sub(epoch)
	return o
}

func (p *provider) run(t *testing.T, def saga.Runnable) ordeal {
	return p.drive(t, indexed(t, def), "s", func(task *machine.Task) saga.Answer { return <-def.Invoke(t.Context(), task.Call()) })
}

func indexed(t *testing.T, def saga.Runnable) *plan.Plan {
	described, err := def.Plan()
	require.NoError(t, err)
	return plan.New(described)
}

func TestOnlyACallThatCouldOnlyEndStuckRidesOutAnOutage(t *testing.T) {
	p := &provider{}
	define := func(nodes ...saga.Node[int]) *saga.Definition[int] { return saga.Define("order", 1, nodes...) }
	pivot, hold, ship := saga.Pivot("charge", p.do), saga.Compensatable("hold", p.do, p.undo), saga.Retriable("ship", p.do)
	paid, held := saga.Pivot("paid", works), saga.Compensatable("held", works, p.undo)
	declined := saga.Pivot("declined", func(context.Context, saga.Call[int]) (int, error) { return 0, saga.Fail(errors.New("no")) })
	probe := func(context.Context, saga.Call[int]) (*int, error) { return nil, p.call() }
	findsNothing := func(context.Context, saga.Call[int]) (*int, error) { return nil, nil }
	byKey := func(context.Context, saga.Call[int], string) error { return nil }
	finally := saga.Finally(func(context.Context, saga.Ended[int]) error { return p.call() })
	twenty := saga.Policy{MaxAttempts: 20}

	const ridesOut = 0
	for name, c := range map[string]struct {
		def     *saga.Definition[int]
		trouble func() error
		want    saga.Status
		// calls is how many the provider gets, if the saga does not wait for it.
		calls int
	}{
		"a pivot in doubt":                {define(pivot), timesOut, saga.Completed, ridesOut},
		"a pivot whose probe is down":     {define(pivot.Probe(probe)), timesOut, saga.Completed, ridesOut},
		"a pivot whose probe is up":       {define(pivot.Probe(findsNothing)), timesOut, saga.Completed, ridesOut},
		"a compensatable step in doubt":   {define(hold, paid), timesOut, saga.Completed, ridesOut},
		"a retriable step":                {define(paid, ship), refusesConnections, saga.Completed, ridesOut},
		"a retriable step with no pivot":  {define(ship), refusesConnections, saga.Completed, ridesOut},
		"an undo":                         {define(held, declined), refusesConnections, saga.Compensated, ridesOut},
		"the undo of a step with Retry":   {define(held.Retry(twenty), declined), timesOut, saga.Compensated, ridesOut},
		"Finally":                         {define(paid).EndWith(finally), timesOut, saga.Completed, ridesOut},
		"doubt before an Else":            {define(saga.Try("pay", pivot).Else(paid)), timesOut, saga.Completed, ridesOut},
		"a part that nothing catches":     {define(paid, saga.Try("a", saga.Try("b", hold).OrFail()).OrFail()), refusesConnections, saga.Completed, ridesOut},
		"the last round of such a part":   {define(paid, saga.Try("a", hold).Again(time.Second).OrFail()), refusesConnections, saga.Completed, ridesOut},
		"an Else that nothing catches":    {define(paid, saga.Try("a", declined).Else(pivot)), refusesConnections, saga.Completed, ridesOut},
		"a provider that asks for a wait": {define(paid, ship), func() error { return saga.RetryAfter(timesOut(), 2*time.Minute) }, saga.Completed, ridesOut},
		"a policy that asks for it":       {define(pivot.Retry(saga.Policy{MaxAttempts: 2, RideOut: 12 * time.Hour})), timesOut, saga.Completed, ridesOut},

		"a pivot that was never reached": {define(pivot), refusesConnections, saga.Compensated, 20},
		"a NoUndo step":                  {define(saga.NoUndo("quote", p.do), paid), timesOut, saga.Compensated, 20},
		"a step with UndoByKey":          {define(hold.UndoByKey(byKey), paid), timesOut, saga.Compensated, 20},
		"a pivot with an Else":           {define(saga.Try("pay", pivot).Else(paid)), refusesConnections, saga.Completed, 20},
		"a part that may drop out":       {define(paid, saga.Try("a", saga.Try("b", hold).OrFail())), refusesConnections, saga.Completed, 20},
		"a part that fails the saga":     {define(saga.Try("a", hold).OrFail(), paid), refusesConnections, saga.Compensated, 20},
		"a round with another to come":   {define(paid, saga.Try("a", hold).Again(24*time.Hour).OrFail()), refusesConnections, saga.Completed, 21},
		"a policy of the user's":         {define(pivot.Retry(twenty)), timesOut, saga.Stuck, 20},
		"a backoff of the user's":        {define(pivot.Retry(saga.Policy{Max: time.Second})), timesOut, saga.Stuck, 20},
		"the undo of a single attempt":   {define(held.Retry(saga.Policy{MaxAttempts: 1}), declined), timesOut, saga.Stuck, 1},
		"a refusal after the pivot":      {define(paid, ship), func() error { return saga.Fail(errors.New("no")) }, saga.Stuck, 20},
		"a refusal that proves nothing": {define(pivot), func() error {
			if p.calls == 1 {
				return timesOut()
			}
			return saga.Unconfirmed("declined", errors.New("no"))
		}, saga.Stuck, 20},
		"a panic": {define(paid, ship), func() error { panic("a bug") }, saga.Stuck, 20},
	} {
		t.Run(name, func(t *testing.T) {
			*p = provider{back: epoch.Add(12 * time.Hour), trouble: c.trouble}
			o := p.run(t, c.def)
			require.Equal(t, c.want, o.Status, "%v after %v", o.Cause, o.took)
			if c.calls != ridesOut {
				require.Len(t, o.sent, c.calls)
				return
			}
			require.InDelta(t, 12*60+5, o.took.Minutes(), 5)
			require.InDelta(t, 75, o.overdueAt.Minutes(), 15)
		})
	}
}

func TestAPanicThatAMiddlewareRecoversIsNoOutage(t *testing.T) {
	p := &provider{back: epoch.Add(time.Hour), trouble: func() error { panic("a bug") }}
	def := saga.Define("order", 1, saga.Retriable("ship", p.do))
	o := p.drive(t, indexed(t, def), "s", func(task *machine.Task) saga.Answer {
		task.Loan().Around = func(ctx context.Context, next func(context.Context) error) (err error) {
			defer func() { _, err = recover(), errors.New("recovered") }()
			return next(ctx)
		}
		return <-def.Invoke(t.Context(), task.Call())
	})
	require.Equal(t, saga.Stuck, o.Status)
	require.Len(t, o.sent, 20)
}

func TestAnOutageThatGoesOnEndsWithAPerson(t *testing.T) {
	p := &provider{back: epoch.Add(48 * time.Hour), trouble: timesOut}
	pivot := saga.Pivot("charge", p.do)
	for name, c := range map[string]struct {
		step  *saga.Step[int, int]
		code  string
		hours float64
	}{
		"by default":      {pivot, saga.CodeInDoubt, 12.5},
		"at its KeyTTL":   {pivot.KeyTTL(5 * time.Hour), saga.CodeKeyExpired, 5},
		"at its Deadline": {pivot.Deadline(2 * time.Hour), saga.CodeInDoubt, 2},
	} {
		t.Run(name, func(t *testing.T) {
			o := p.run(t, saga.Define("order", 1, c.step))
			require.Equal(t, saga.Stuck, o.Status)
			require.Equal(t, c.code, o.Cause.Code)
			require.InDelta(t, c.hours, o.took.Hours(), 0.4)
		})
	}
}
