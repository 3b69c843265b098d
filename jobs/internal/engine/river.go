package engine

import (
	"context"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
)

// riverConfig uses River to queue and hand out jobs. Its leader's duties
// (scheduling, rescuing, cleaning) go by the process's clock and take minutes to
// fail over, so the worker's upkeep does them instead.
func (w *worker) riverConfig() *river.Config {
	cfg := &river.Config{
		ID: w.ID, Schema: w.cfg.Schema, Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{},
		Logger:                 slog.New(warningsOnly{w.Logger.Handler(), w, new(rationed)}),
		JobTimeout:             -1,
		LeaderElectionDisabled: true,
		FetchCooldown:          time.Millisecond,
		// One poll for all queues wakes River, so its own is a last resort.
		FetchPollInterval: 10 * time.Second,
	}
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

// workStep is how a queued job reaches the worker. It gives River no error but
// a snooze: the saga's record is the truth, and a row that River completes
// while its saga still wants it is replaced as a stray.
func (w *worker) workStep(_ context.Context, job *river.Job[store.StepArgs]) error {
	l := w.lanes[job.Queue]
	if l == nil || !w.held.add(job.ID) {
		return nil
	}
	l.slots <- struct{}{}
	defer func() { <-l.slots }()
	c := &claim{job: job.ID, at: machine.At(*job.AttemptedAt), fetched: true, heldBy: job.Args.Held, trial: job.Args.Trial}
	var first machine.Event
	if job.Attempt > 1 {
		// Someone revived the row, and the claim before this one never reported.
		first = machine.Lost{Job: job.ID}
	}
	if until := w.runQueued(l, job.Args.Saga, c, first); until != 0 {
		// River adds this to the process's clock, so measure it by the same.
		return river.JobSnooze(max(time.Until(until.Time()), 0))
	}
	return nil
}

// runQueued is run for a job that has waited, so the saga is read first. The event may be nil.
func (w *worker) runQueued(l *lane, sagaID string, c *claim, first machine.Event) (snoozeUntil machine.Instant) {
	h := w.writer.acquire(sagaID)
	defer w.writer.release(h)
	if !w.submit(h, &request{fresh: true, event: first, then: func(h *handle) { c.prepare(h, w.Engine.clock.now()) }}) {
		return 0
	}
	return w.run(l, h, c)
}

// workNudge makes a step that waits for a signal or for locks look again.
func (w *worker) workNudge(_ context.Context, job *river.Job[store.NudgeArgs]) error {
	l := w.lanes[job.Queue]
	if l == nil || !w.held.add(job.ID) {
		return nil
	}
	defer w.held.remove(job.ID)
	l.slots <- struct{}{}
	defer func() { <-l.slots }()
	h := w.writer.acquire(job.Args.Saga)
	defer w.writer.release(h)

	c := &claim{at: machine.At(*job.AttemptedAt)}
	var damaged bool
	if !w.submit(h, &request{fresh: true, then: func(h *handle) {
		damaged = h.state.Damaged()
		c.state, c.task = h.state, h.state.Woken(job.Args.Step, max(w.Engine.clock.now(), c.at))
		c.lacks = h.lacks()
	}}) {
		return nil
	}
	answer := &request{from: c}
	if c.task != nil {
		if c.lacks == "" {
			answer.event = w.perform(l, h, c)
		}
		if c.lacks != "" { // perhaps found in the signal
			answer.event = w.leave(l, c, job.Args.Step)
		}
	} else if damaged {
		answer.event = machine.Ticked{} // any event parks it
	}
	if answer.event != nil && !w.submit(h, answer) {
		return nil
	}
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		w.persist(h.id, func() error { return w.Store.FinishNudge(w.alive, job.ID, job.Args) })
	}()
	w.run(l, h, answer.next)
	<-finished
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
