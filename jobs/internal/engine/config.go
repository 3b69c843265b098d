package engine

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/jobconfig"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Config is the user's settings, and the parts that Oxbow's own packages plug in.
// Zero fields take their defaults.
type Config struct {
	jobconfig.Config

	Timing     plumbing.Timing
	Gate       Gate
	Observe    Observer
	Extensions []Extension
	// BeforeCall runs between a job's claim being saved and its handler's call.
	BeforeCall func(*machine.Task)

	choseRetention, choseAuditRetention bool
}

func (c Config) withDefaults() Config {
	c.Logger = cmp.Or(c.Logger, slog.Default())
	// Each definition has workers of its own, so many definitions each get fewer.
	c.Workers = cmp.Or(c.Workers, min(max(6400/max(len(c.Sagas), 1), 100), 1600))
	c.choseRetention, c.choseAuditRetention = c.Retention != 0, c.AuditRetention != 0
	c.Retention = cmp.Or(c.Retention, 30*24*time.Hour)
	c.AuditRetention = cmp.Or(c.AuditRetention, 365*24*time.Hour)
	c.OverdueAfter = cmp.Or(c.OverdueAfter, time.Hour)
	c.Memory = cmp.Or(c.Memory, 128<<20)
	l, t := c.Limits, c.Timing
	c.Limits = jobtype.Limits{
		Input: cmp.Or(l.Input, 1<<20), Output: cmp.Or(l.Output, 1<<20), Signal: cmp.Or(l.Signal, 1<<20),
		Ref: cmp.Or(l.Ref, 255), Steps: cmp.Or(l.Steps, 200), Items: cmp.Or(l.Items, 10_000), Depth: cmp.Or(l.Depth, 10),
	}
	c.Limits.Total = cmp.Or(l.Total, max(64<<20, 4*min(max(l.Input, l.Output, l.Signal), 256<<20)))
	c.Timing = plumbing.Timing{
		Lease: cmp.Or(t.Lease, 5*time.Second), Poll: cmp.Or(t.Poll, 100*time.Millisecond), Sweep: cmp.Or(t.Sweep, 20*time.Second),
	}
	return c
}

func (c Config) retention() store.Retention {
	return store.Retention{
		Sagas: store.Ask{Keep: c.Retention, Chosen: c.choseRetention},
		Audit: store.Ask{Keep: c.AuditRetention, Chosen: c.choseAuditRetention},
	}
}

// Observer wraps one handler call. The answer's message has no secrets in it.
type Observer func(ctx context.Context, plan *saga.Plan, trace string, task *machine.Task) (context.Context, func(saga.Answer))

// Extension is work that runs beside a started engine.
type Extension struct {
	// Setup may add River workers and queues. It may be nil. A job of theirs that
	// is orphaned, or still running after two minutes, is deleted.
	Setup func(*Host, *river.Config)
	// Run returns when ctx ends.
	Run func(ctx context.Context, host *Host)
}

// Host is what a started engine lends its extensions.
type Host struct {
	Engine *Engine
	// ID names the worker's lease.
	ID string
	// Store uses the engine's private pool, which is small: hold no connection for long.
	Store *store.Store
	// River is set by the time Run is called, if some extension has given it a queue.
	River  *river.Client[pgx.Tx]
	Logger *slog.Logger
}

// Every calls fn now and then each interval until ctx ends, and logs its errors.
func (h *Host) Every(ctx context.Context, interval time.Duration, what string, fn func(context.Context) error) {
	h.every(ctx, interval, nil, what, fn)
}

func (h *Host) every(ctx context.Context, interval time.Duration, early bell, what string, fn func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var trouble rationed
	for ctx.Err() == nil {
		if err := fn(ctx); err != nil && ctx.Err() == nil && trouble.allow() {
			h.Logger.Warn(what+" failed and will be tried again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case <-early:
		}
	}
}
