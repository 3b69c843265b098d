package telemetry

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

var outcomes = []saga.Outcome{
	saga.OutcomeDone, saga.OutcomeFailed, saga.OutcomeUnknown, saga.OutcomeNoEffect,
	saga.OutcomePending, saga.OutcomeNothing, saga.OutcomePostponed, saga.OutcomeBroken,
}

type siteKey struct {
	plan *saga.Plan
	step string
	op   saga.Op
}

// site is what all calls to one handler share, built once.
type site struct {
	name        string
	child, root []trace.SpanStartOption
	timed       []metric.RecordOption
	counted     map[saga.Outcome][]metric.AddOption
}

func (t *Telemetry) site(key siteKey) *site {
	if s := (*t.sites.Load())[key]; s != nil {
		return s
	}
	s := &site{name: key.plan.Name + " " + key.step, counted: map[saga.Outcome][]metric.AddOption{}}
	if key.op != saga.OpDo {
		s.name += " " + string(key.op)
	}
	s.child = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindConsumer), trace.WithAttributes(
		attribute.String("oxbow.saga.name", key.plan.Name), attribute.Int("oxbow.saga.version", key.plan.Version),
		attribute.String("oxbow.step.name", key.step), attribute.String("oxbow.step.op", string(key.op)))}
	// The context that started the client may hold a span, which is no saga's parent.
	s.root = append(slices.Clone(s.child), trace.WithNewRoot())
	labels := []attribute.KeyValue{
		attribute.String("schema", t.cfg.Schema), attribute.String("saga", key.plan.Name), attribute.String("version", strconv.Itoa(key.plan.Version)),
		attribute.String("step", key.step), attribute.String("op", string(key.op)),
	}
	s.timed = []metric.RecordOption{metric.WithAttributes(labels...)}
	for _, outcome := range outcomes {
		s.counted[outcome] = []metric.AddOption{metric.WithAttributes(append(labels, attribute.String("outcome", string(outcome)))...)}
	}
	t.siting.Lock()
	defer t.siting.Unlock()
	sites := maps.Clone(*t.sites.Load())
	sites[key] = s
	t.sites.Store(&sites)
	return s
}

func ignore(saga.Answer) {}

// Observe is an engine.Observer, given a ctx with the saga's trace in it.
// It leaves out the functions that only compute:
// conditions, lists of items and lock keys.
func (t *Telemetry) Observe(ctx context.Context, plan *saga.Plan, parent string, task *machine.Task) (context.Context, func(saga.Answer)) {
	if task.Op == saga.OpWhen || task.Op == plumbing.OpItems || task.Op == plumbing.OpLocks {
		return ctx, ignore
	}
	s := t.site(siteKey{plan, task.Step, task.Op})
	options := s.root
	if parent != "" {
		options = s.child
	}
	spanCtx, span := t.tracer.Start(ctx, s.name, options...)
	meters := *t.meters.Load()
	if span.IsRecording() {
		span.SetAttributes(attribute.String("oxbow.saga.id", task.SagaID), attribute.String("oxbow.step.id", string(task.StepID)),
			attribute.Int("oxbow.step.attempt", task.Attempt), attribute.Bool("oxbow.step.in_doubt", task.InDoubt))
	} else if !slices.ContainsFunc(meters, func(m *stepMeter) bool { return m.enabled(spanCtx) }) {
		return spanCtx, ignore
	}
	started := time.Now()
	return spanCtx, func(answer saga.Answer) {
		seconds := time.Since(started).Seconds()
		for _, m := range meters {
			m.duration.Record(spanCtx, seconds, s.timed...)
			m.attempts.Add(spanCtx, 1, s.counted[answer.Outcome]...)
		}
		end(span, answer)
	}
}

func end(span trace.Span, answer saga.Answer) {
	if span.IsRecording() {
		span.SetAttributes(attribute.String("oxbow.step.outcome", string(answer.Outcome)))
		if answer.Code != "" {
			span.SetAttributes(attribute.String("oxbow.step.code", answer.Code))
		}
		switch answer.Outcome {
		case saga.OutcomeFailed, saga.OutcomeUnknown, saga.OutcomeNoEffect, saga.OutcomeBroken:
			span.SetStatus(codes.Error, answer.Message)
		}
	}
	span.End()
}
