package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

type tenantKey struct{}

func wrapped(def saga.Runnable, middleware ...jobs.Middleware) jobs.Config {
	return jobs.Config{Sagas: []saga.Runnable{def}, Middleware: middleware}
}

func TestMiddlewareSeesEveryHandlerWithItsSagaAndItsOwnErrorOrPanic(t *testing.T) {
	t.Parallel()
	d, errOwn := &diary{}, errors.New("own")
	hold := saga.Compensatable("hold", func(ctx context.Context, c saga.Call[order]) (string, error) {
		assert.Equal(t, "s v1 r", ctx.Value(tenantKey{}))
		if c.Attempt == 1 {
			panic("boom")
		}
		return "", nil
	}, func(context.Context, saga.Undo[order, string]) error { return nil }).Retry(hasty).When(func(saga.Call[order]) bool { return true })
	pay := saga.Pivot("pay", func(context.Context, saga.Call[order]) (string, error) { return "", saga.Fail(errOwn) })
	def := saga.Define("s", 1, hold, pay).Finally(func(context.Context, saga.Ended[order]) error { return nil })
	tenancy := func(ctx context.Context, call jobs.HandlerCall, next func(context.Context) error) error {
		return next(context.WithValue(ctx, tenantKey{}, fmt.Sprintf("%s v%d %s", call.Name, call.Version, call.Ref)))
	}
	report := func(ctx context.Context, call jobs.HandlerCall, next func(context.Context) error) (err error) {
		assert.NotNil(t, ctx.Value(tenantKey{}), "the first is outermost")
		defer func() {
			d.add(fmt.Sprint(call.Key[len(call.SagaID):], " ", call.Op, " ", recover(), " ", errors.Is(err, errOwn)))
		}()
		return next(ctx)
	}
	ct.Run(t, ct.Start(t, ct.Pool(t), wrapped(def, tenancy, report)), def.Request("r", order{}), saga.Compensated)
	require.Equal(t, []string{
		":hold when <nil> false", ":hold do boom false", ":hold do <nil> false", ":pay do <nil> true", ":hold:undo undo <nil> false", ":finally do <nil> false",
	}, d.all())
}

func TestMiddlewareCannotChangeOrInventAnOutcome(t *testing.T) {
	t.Parallel()
	type next = func(context.Context) error
	lost := errors.New("lost")
	for name, c := range map[string]struct {
		handler    error
		middleware func(ctx context.Context, attempt int, call next) error
		want       saga.Status
		calls      int
	}{
		"an unknown turned to success":   {lost, func(ctx context.Context, _ int, call next) error { _ = call(ctx); return nil }, saga.Stuck, 3},
		"a success turned to a refusal":  {nil, func(ctx context.Context, _ int, call next) error { _ = call(ctx); return saga.Fail(nil) }, saga.Completed, 1},
		"a success that was never tried": {nil, func(context.Context, int, next) error { return nil }, saga.Stuck, 0},
		"a retry of its own":             {nil, func(ctx context.Context, _ int, call next) error { _ = call(ctx); return call(ctx) }, saga.Completed, 1},
		"a refusal after a lost reply": {lost, func(ctx context.Context, attempt int, call next) error {
			if attempt > 1 {
				return saga.Fail(nil)
			}
			return call(ctx)
		}, saga.Stuck, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := &diary{}
			def := saga.Define("s", 1, saga.Pivot("pay", d.do(c.handler)).Retry(hasty))
			cfg := wrapped(def, func(ctx context.Context, call jobs.HandlerCall, handler next) error {
				return c.middleware(ctx, call.Attempt, handler)
			})
			ct.Run(t, ct.Start(t, ct.Pool(t), cfg), def.Request("r", order{}), c.want)
			require.Len(t, d.all(), c.calls)
		})
	}
}

func TestMiddlewareThatFailsBeforeEachKindOfHandlerOnlyDelaysIt(t *testing.T) {
	t.Parallel()
	d, tries := &diary{}, &diary{}
	child := named("child")
	each := saga.NoUndo("item", func(context.Context, saga.Call[int]) (int, error) { return 0, nil })
	def := saga.Define("s", 1,
		saga.If("if", func(saga.Call[order]) bool { return true }, d.step("a").NotBefore(func(saga.Call[order]) time.Time { return time.Now() })),
		saga.ForEach("each", itemsOf, each), saga.NoUndo("child", asChild(child)), approval(time.Hour),
	).Locks(time.Hour, itemKeys)
	cfg := wrapped(def, func(ctx context.Context, call jobs.HandlerCall, next func(context.Context) error) error {
		if tries.add(call.Key+string(call.Op)) == 1 {
			return errors.New("the tenant's settings could not be read")
		}
		return next(ctx)
	})
	cfg.Sagas = append(cfg.Sagas, child)
	client := ct.Start(t, ct.Pool(t), jobs.WithTiming(cfg, 0, time.Hour))
	id := ct.Enqueue(t, client, def.Request("r", order{Items: []int{1}}))
	ct.Until(t, client, id, "it waits", func(run *saga.Run) bool { return stepOf(run, "approve").State == saga.StepWaiting })
	require.NoError(t, client.Signal(t.Context(), id, "approve", "yes"))
	ct.Wait(t, client, id, saga.Completed)
	require.Equal(t, []string{"a"}, d.all())
}
