package engine

import (
	"context"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
)

// baseRiverConfig uses River for the jobs of extensions. Its leader's duties
// (scheduling, rescuing, cleaning) go by the process's clock and take minutes to
// fail over, so the worker's upkeep does them instead.
func baseRiverConfig(id, schema string, logs slog.Handler) *river.Config {
	return &river.Config{
		ID: id, Schema: schema, Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{},
		Logger:                 slog.New(logs),
		JobTimeout:             -1,
		LeaderElectionDisabled: true,
		FetchCooldown:          time.Millisecond,
		FetchPollInterval:      10 * time.Second,
	}
}

func (w *worker) riverConfig() *river.Config {
	cfg := baseRiverConfig(w.ID, w.cfg.Schema, warningsOnly{w.Logger.Handler(), w, new(rationed)})
	// A pooler would tell River nothing, and hand its subscription on to other clients.
	cfg.PollOnly = w.Store.Pooled()
	for _, extension := range w.cfg.Extensions {
		if extension.Setup != nil {
			extension.Setup(&w.Host, cfg)
		}
	}
	return cfg
}

// warningsOnly keeps River's routine lines out of the application's log, and
// rations the rest: in an outage it has something to say on every fetch.
type warningsOnly struct {
	slog.Handler
	worker *worker
	ration *rationed
}

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.worker.alive.Err() == nil && h.Handler.Enabled(ctx, level) && h.ration.allow()
}
