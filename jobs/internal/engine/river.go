package engine

import (
	"context"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
)

// baseRiverConfig uses River to queue and hand out jobs. Its leader's duties
// (scheduling, rescuing, cleaning) go by the process's clock and take minutes to
// fail over, so the worker's upkeep does them instead.
func baseRiverConfig(id, schema string, logs slog.Handler) *river.Config {
	return &river.Config{
		ID: id, Schema: schema, Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{},
		Logger:                 slog.New(logs),
		JobTimeout:             -1,
		LeaderElectionDisabled: true,
		FetchCooldown:          time.Millisecond,
		// River polls each queue apart. The worker's one poll covers them all.
		FetchPollInterval: 10 * time.Second,
	}
}

func (w *worker) riverConfig() *river.Config {
	cfg := baseRiverConfig(w.ID, w.cfg.Schema, warningsOnly{w.Logger.Handler(), w, new(rationed)})
	// A pooler would tell River nothing, and hand its subscription on to other clients.
	cfg.PollOnly = w.riverIsDeaf
	for _, queue := range w.queues {
		cfg.Queues[queue] = river.QueueConfig{MaxWorkers: w.cfg.Workers, FetchCooldown: 100 * time.Microsecond}
	}
	river.AddWorker(cfg.Workers, river.WorkFunc(w.workStep))
	river.AddWorker(cfg.Workers, river.WorkFunc(w.workNudge))
	for _, extension := range w.cfg.Extensions {
		if extension.Setup != nil {
			extension.Setup(&w.Host, cfg)
		}
	}
	if len(cfg.Queues) == 0 {
		// River will not start without a queue.
		cfg.Queues["idle"] = river.QueueConfig{MaxWorkers: 1}
	}
	return cfg
}

// workStep is how River hands over a step's job. It gives River no error but
// a snooze: the saga's record is the truth, and a row that River completes
// while its saga still wants it is replaced as a stray.
func (w *worker) workStep(_ context.Context, job *river.Job[store.StepArgs]) error {
	l := w.lanes[job.Queue]
	if l == nil || !w.held.add(job.ID) {
		return nil
	}
	l.fetcher.riverFetched.Store(int64(uptime()))
	claimed := store.Claimed{ID: job.ID, Attempt: job.Attempt, At: *job.AttemptedAt, StepArgs: job.Args}
	var first machine.Event
	if w.missedPause(l) {
		first = machine.Declined{Job: job.ID}
	}
	l.slots <- struct{}{}
	defer func() { <-l.slots }()
	if until := w.runStep(l, claimed, true, first); until != 0 {
		// River adds this to the process's clock, so measure it by the same.
		return river.JobSnooze(max(time.Until(until.Time()), 0))
	}
	return nil
}

// missedPause reports whether River has fetched from a paused queue, as it does
// for up to a minute if it was not listening at the time.
func (w *worker) missedPause(l *lane) bool {
	if !l.paused.Load() {
		return false
	}
	paused, err := w.Store.RepeatPause(w.alive, l.queue)
	// The wait keeps River from going round and round a backlog.
	return (paused || err != nil) && pause(w.alive, w.cfg.Timing.Lease/5)
}

// workNudge is how River hands over a nudge.
func (w *worker) workNudge(_ context.Context, job *river.Job[store.NudgeArgs]) error {
	l := w.lanes[job.Queue]
	if l == nil || !w.held.add(job.ID) {
		return nil
	}
	l.slots <- struct{}{}
	defer func() { <-l.slots }()
	w.runNudge(l, store.Claimed{ID: job.ID, At: *job.AttemptedAt, StepArgs: store.StepArgs{Saga: job.Args.Saga}, Nudged: job.Args.Step})
	return nil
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
