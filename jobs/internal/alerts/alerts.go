// Package alerts tells people what the engine has recorded in the alerts table.
//
// Every started client routes: it logs new alerts and gives each a notice, its
// own or a group's. Clients with a hook deliver the notices that are theirs, each attempt as a
// River unique job. The notice's row says what is owed, so a job may be lost.
package alerts

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Hook receives raises and clears.
type Hook func(context.Context, jobtype.Alert) error

const (
	batch      = 500
	maxBackoff = 5 * time.Minute
	// A cleared notice is kept for a day, in case a late raise must be cleared
	// again. A pager that is down has a month to take what it is owed.
	noticesKept, patience = 24 * time.Hour, 30 * 24 * time.Hour
)

// service is the alerting of one client.
type service struct {
	hook    Hook
	timing  plumbing.AlertTiming
	rules   store.RoutingRules
	courier *courier // of the current start
}

// Extension routes alerts and, unless hook is nil, delivers them.
func Extension(hook Hook, t plumbing.AlertTiming) engine.Extension {
	t = plumbing.AlertTiming{
		Poll: cmp.Or(t.Poll, 500*time.Millisecond), Hook: cmp.Or(t.Hook, 30*time.Second),
		Retry: cmp.Or(t.Retry, time.Second), Update: cmp.Or(t.Update, time.Minute),
	}
	s := &service{hook: hook, timing: t, rules: store.RoutingRules{
		Batch: batch, Memory: 15 * time.Minute, Regroup: 5 * t.Update, Doubled: t.Update, Grown: 60 * t.Update,
	}}
	return engine.Extension{Setup: s.setup, Run: s.run}
}

func (s *service) setup(host *engine.Host, cfg *river.Config) {
	s.courier = newCourier(s, host)
	river.AddWorker(cfg.Workers, river.WorkFunc(s.courier.work))
	if s.hook != nil {
		// River's own poll covers for a notification that does not arrive.
		cfg.Queues[s.courier.queue()] = river.QueueConfig{MaxWorkers: hooksAtOnce, FetchPollInterval: 4 * s.timing.Poll}
	}
}

func (s *service) run(ctx context.Context, host *engine.Host) {
	defer s.courier.stop()
	var chores sync.WaitGroup
	defer chores.Wait()
	chores.Go(func() {
		host.Every(ctx, 10*s.timing.Poll, "watching the outbox", func(ctx context.Context) error {
			if err := host.Store.WatchOutbox(ctx, s.timing.Update); !store.Blocked(err) {
				return err
			}
			return nil // another client is at it
		})
	})
	chores.Go(func() {
		host.Every(ctx, 20*s.timing.Poll, "pruning alerts", func(ctx context.Context) error { return prune(ctx, host) })
	})
	host.Every(ctx, s.timing.Poll, "passing on alerts", func(ctx context.Context) error {
		if s.hook == nil {
			return s.route(ctx, host)
		}
		return errors.Join(s.courier.announce(ctx), s.route(ctx, host), s.courier.dispatch(ctx))
	})
}

func (s *service) route(ctx context.Context, host *engine.Host) error {
	for {
		cleared, more, err := host.Store.RouteAlerts(ctx, s.rules, func(fresh, recent []jobtype.Alert) []jobtype.Alert {
			// Before the commit, so that a crash repeats a line rather than loses it.
			for _, alert := range fresh {
				host.Logger.LogAttrs(ctx, slog.LevelError, "alert raised", append(about(alert), slog.String("error", alert.Message))...)
			}
			return fold(fresh, recent)
		})
		for _, notice := range cleared {
			host.Logger.LogAttrs(ctx, slog.LevelInfo, "alert cleared", append(about(notice), slog.Int("count", notice.Count))...)
		}
		if store.Blocked(err) {
			return nil // a saga is clearing one of them just now
		}
		if !more {
			return err
		}
	}
}

func about(a jobtype.Alert) []slog.Attr {
	return []slog.Attr{
		slog.String("kind", string(a.Kind)), slog.String("saga_id", a.SagaID), slog.String("saga", a.Name),
		slog.Int("version", a.Version), slog.String("step", a.Step), slog.String("code", a.Code),
	}
}

func prune(ctx context.Context, host *engine.Host) error {
	dropped, err := host.Store.PruneNotices(ctx, noticesKept, patience)
	for _, key := range dropped {
		host.Logger.Error("gave up delivering an alert that cleared long ago; close it in the pager by hand", "key", key)
	}
	for pruned := batch; err == nil && pruned == batch; {
		pruned, err = host.Store.PruneAlerts(ctx, batch)
	}
	return err
}
