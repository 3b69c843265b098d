package jobs

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/jobs/internal/telemetry"
	"github.com/oxbow/oxbow/saga"
)

// The series come from the definitions, and the figures are looked up for them.
// So none appears or vanishes with the sagas, and each returns to 0.

func (c *Client) readGauges(ctx context.Context, r *telemetry.Readings) error {
	stats, err := c.Stats(ctx, LastHour)
	if err != nil {
		return err
	}
	overviewGauges(r, stats)
	steps, err := c.stepNames(ctx, stats.Definitions)
	if err != nil {
		return err
	}
	stepGauges(r, steps, stats.Steps)
	if err := c.alertGauges(ctx, r, steps); err != nil {
		return err
	}
	if err := c.serviceGauges(ctx, r); err != nil {
		return err
	}
	return c.outboxGauges(ctx, r)
}

func overviewGauges(r *telemetry.Readings, stats *Stats) {
	for _, d := range stats.Definitions {
		version := strconv.Itoa(d.Version)
		for _, status := range Statuses() {
			r.Set(telemetry.Sagas, float64(d.Counts.Of(status)), d.Name, version, string(status))
		}
		r.Set(telemetry.Overdue, float64(d.Counts.Overdue), d.Name, version)
		r.Set(telemetry.Retrying, float64(d.Counts.Retrying), d.Name, version)
		r.Set(telemetry.Waiting, float64(d.Counts.Waiting), d.Name, version)
		r.Set(telemetry.Workers, float64(len(d.Workers)), d.Name, version)
		r.Flag(telemetry.Paused, d.Paused, d.Name, version)
	}
	r.Flag(telemetry.Capped, stats.Counts.AtLeast)
	hour := stats.Series.Total
	r.Set(telemetry.RecentSagas, float64(hour.Completed), string(saga.Completed))
	r.Set(telemetry.RecentSagas, float64(hour.Compensated), string(saga.Compensated))
	r.Set(telemetry.RecentSagas, float64(hour.Abandoned), string(saga.Abandoned))
	r.Set(telemetry.RecentDuration, hour.P50Seconds, "50")
	r.Set(telemetry.RecentDuration, hour.P95Seconds, "95")
	for _, check := range []string{"durability", "workers", "unserved", "paused", "snapshots"} {
		r.Flag(telemetry.Warning, slices.ContainsFunc(stats.Warnings, func(c Check) bool { return c.Name == check }), check)
	}
}

// stepsBySaga has a place for the figures of each step of each saga, over all versions.
type stepsBySaga map[string]map[string][]StepStats

// noStep stands for what no step accounts for, such as a cancel.
const noStep = ""

func (c *Client) stepNames(ctx context.Context, definitions []Definition) (stepsBySaga, error) {
	steps := stepsBySaga{}
	for _, d := range definitions {
		plan, err := c.Plan(ctx, d.Name, d.Version)
		if errors.Is(err, ErrInvalid) {
			plan = &saga.Plan{} // one that this build cannot read
		} else if err != nil {
			return nil, err
		}
		if steps[d.Name] == nil {
			steps[d.Name] = map[string][]StepStats{noStep: nil}
		}
		for node := range plan.Steps() {
			steps[d.Name][node.Name] = nil
		}
		if plan.LockTTL > 0 {
			steps[d.Name][saga.LocksStep] = nil
		}
	}
	return steps, nil
}

func stepGauges(r *telemetry.Readings, steps stepsBySaga, figures []StepStats) {
	for _, f := range figures {
		step, _, _ := strings.Cut(f.Step, ".")
		if _, known := steps[f.Name][step]; !known {
			step = noStep
		}
		if byStep := steps[f.Name]; byStep != nil {
			byStep[step] = append(byStep[step], f)
		}
	}
	for name, byStep := range steps {
		for step, figures := range byStep {
			var oldest, oldestStuck, rate float64
			counts := map[saga.Status]int64{saga.Running: 0, saga.Compensating: 0, saga.Stuck: 0, saga.Compensated: 0, saga.Abandoned: 0}
			for _, f := range figures {
				oldest, oldestStuck, rate = max(oldest, f.OldestSeconds), max(oldestStuck, f.OldestStuckSeconds), rate+f.CompensationRate
				for status := range counts {
					counts[status] += f.Counts.Of(status)
				}
			}
			for status, count := range counts {
				r.Set(telemetry.StepSagas, float64(count), name, step, string(status))
			}
			r.Set(telemetry.StepOldest, oldest, name, step)
			r.Set(telemetry.StepOldestStuck, oldestStuck, name, step)
			r.Set(telemetry.StepCompensation, rate, name, step)
		}
	}
}

func (c *Client) alertGauges(ctx context.Context, r *telemetry.Readings, sagas stepsBySaga) error {
	store, err := c.engine.Store(ctx)
	if err != nil {
		return err
	}
	open, failing, err := store.TallyAlerts(ctx)
	for name := range sagas {
		for _, kind := range alertKinds {
			r.Set(telemetry.AlertsOpen, float64(open[name][kind]), name, string(kind))
		}
	}
	r.Set(telemetry.AlertsFailing, failing.Seconds())
	return err
}

func (c *Client) serviceGauges(ctx context.Context, r *telemetry.Readings) error {
	services, err := c.Services(ctx)
	for _, s := range services {
		for _, state := range []ServiceState{ServiceHealthy, ServiceOpen, ServiceRecovering, ServicePaused} {
			r.Flag(telemetry.ServiceState, s.State == state, s.Name, string(state))
		}
		r.Set(telemetry.ServiceHeld, float64(s.Held), s.Name)
	}
	return err
}

func (c *Client) outboxGauges(ctx context.Context, r *telemetry.Readings) error {
	store, err := c.engine.Store(ctx)
	if err != nil {
		return err
	}
	box, err := outbox.New(store.Pool(), outbox.Config{Schema: store.Schema()})
	if err != nil {
		return err
	}
	lag, err := box.Lag(ctx)
	r.Set(telemetry.OutboxEvents, float64(lag.Waiting), "waiting")
	r.Set(telemetry.OutboxEvents, float64(lag.Retrying), "retrying")
	r.Set(telemetry.OutboxEvents, float64(lag.Parked), "parked")
	r.Set(telemetry.OutboxOldest, lag.Oldest.Seconds())
	r.Flag(telemetry.OutboxRelaying, lag.Relaying)
	return err
}
