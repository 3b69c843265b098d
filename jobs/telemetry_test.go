package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestEachAttemptIsASpanInTheEnqueuingRequestsTrace(t *testing.T) {
	t.Parallel()
	recorder := tracetest.NewSpanRecorder()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder))
	seen := make(chan trace.SpanContext, 10)
	def := saga.Define("pay", 1,
		saga.Compensatable("hold", func(ctx context.Context, c saga.Call[cardPayment]) (int, error) {
			if seen <- trace.SpanContextFromContext(ctx); c.Attempt == 1 {
				return 0, errors.New("no answer for " + c.Input.Password)
			}
			return 1, nil
		}, func(context.Context, saga.Undo[cardPayment, int]) error { return nil }).Retry(hasty),
		saga.Pivot("capture", func(context.Context, saga.Call[cardPayment]) (int, error) {
			return 0, saga.FailCode("declined", errors.New("no funds"))
		}))
	pool := clienttest.Pool(t)
	worker := clienttest.New(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, TracerProvider: provider})
	booting, boot := provider.Tracer("test").Start(t.Context(), "boot")
	require.NoError(t, worker.Start(booting))

	ctx, request := provider.Tracer("test").Start(t.Context(), "POST /orders")
	run, err := clienttest.New(t, pool, jobs.Config{}).Enqueue(ctx, def.Request("a", cardPayment{Password: "hunter22"}))
	require.NoError(t, err)
	clienttest.Wait(t, worker, run.ID, saga.Compensated)

	var told []string
	spans := recorder.Ended()
	for _, span := range spans {
		require.Equal(t, request.SpanContext().TraceID(), span.SpanContext().TraceID())
		require.Equal(t, request.SpanContext().SpanID(), span.Parent().SpanID())
		require.Contains(t, span.Attributes(), attribute.String("oxbow.saga.id", run.ID))
		set := attribute.NewSet(span.Attributes()...)
		attempt, _ := set.Value("oxbow.step.attempt")
		outcome, _ := set.Value("oxbow.step.outcome")
		told = append(told, fmt.Sprintf("%s #%d %s %v %s", span.Name(), attempt.AsInt64(), outcome.AsString(), span.Status().Code == codes.Error, span.Status().Description))
	}
	require.Equal(t, []string{
		"pay hold #1 unknown true no answer for [hidden]", "pay hold #2 done false ", "pay capture #1 failed true no funds", "pay hold undo #1 done false ",
	}, told)
	require.Equal(t, []trace.SpanContext{spans[0].SpanContext(), spans[1].SpanContext()}, []trace.SpanContext{<-seen, <-seen})

	clienttest.Run(t, worker, def.Request("untraced", cardPayment{}), saga.Compensated)
	require.Len(t, recorder.Ended(), 8)
	require.NotEqual(t, boot.SpanContext().TraceID(), (<-seen).TraceID())
}

func TestAMeterProviderCountsOnceAndHasGaugesWhileAskedTo(t *testing.T) {
	t.Parallel()
	reader := sdkmetric.NewManualReader()
	provider := sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))
	collect := func(name string) metricdata.Aggregation {
		var collected metricdata.ResourceMetrics
		require.NoError(t, reader.Collect(t.Context(), &collected))
		for _, scope := range collected.ScopeMetrics {
			for _, m := range scope.Metrics {
				if m.Name == name {
					return m.Data
				}
			}
		}
		return nil
	}
	def := saga.Define("plain", 1, new(diary).step("a"))
	client := clienttest.New(t, clienttest.Pool(t), jobs.Config{Sagas: []saga.Runnable{def}, MeterProvider: provider})
	require.Nil(t, collect("oxbow.sagas"))
	require.NoError(t, client.Start(t.Context()))
	pgtest.Eventually(t, "the gauges are reported", func() bool { return collect("oxbow.sagas") != nil })

	stop, err := client.ExportMetrics(provider)
	require.NoError(t, err)
	clienttest.Run(t, client, def.Request("a", order{}), saga.Completed)
	require.Equal(t, int64(1), collect("oxbow.step.attempts").(metricdata.Sum[int64]).DataPoints[0].Value)
	require.NoError(t, client.Stop(t.Context()))
	require.NotNil(t, collect("oxbow.sagas"))
	require.NoError(t, errors.Join(stop(), stop()))
	require.Nil(t, collect("oxbow.sagas"))
}
