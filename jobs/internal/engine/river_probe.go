package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/schema"
)

// probePatience is how long River has to hand out a job that is due.
const probePatience = 20 * time.Second

// errProbeGone means that a worker took the probe's job, which runs under no lease, for a stray.
var errProbeGone = errors.New("the test job was deleted")

// ProbeRiver returns nil if the linked River works as Oxbow needs it to.
func (e *Engine) ProbeRiver(ctx context.Context) error {
	pool, err := e.open(ctx, 1)
	if err != nil {
		return err
	}
	defer pool.Close()
	return probeRiver(ctx, e.idle.db.On(pool))
}

// probeRiver has the linked River, whose version the application chooses, work a
// job in a queue of its own, and looks at what that does to the row.
func probeRiver(ctx context.Context, db *store.Store) error {
	for {
		err := probeOnce(ctx, db)
		switch {
		case err == nil || errors.Is(err, schema.ErrRiver):
			return err
		case misfits(err.Error()):
			return schema.RiverError(fmt.Sprintf("does not fit the tables of schema %q (%v)", db.Schema(), err))
		case !errors.Is(err, errProbeGone):
			return fmt.Errorf("trying River %s on a test job: %w", schema.LinkedRiver(), err)
		}
	}
}

// misfits reports whether an error is about a table, column, function or
// constraint, and not about privileges. River logs most of its errors as text.
func misfits(text string) bool {
	has := func(code string) bool { return strings.Contains(text, "(SQLSTATE "+code) }
	return has("42") && !has("42501") && !has("42P05") || has("22") || has("23")
}

func probeOnce(ctx context.Context, db *store.Store) (err error) {
	p, err := db.OpenProbe(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = db.CloseProbe(context.WithoutCancel(ctx), p) }() // or else a later probe does

	trial, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	logs := &probeLog{fail: fail}
	cfg := baseRiverConfig(p.Queue, db.Schema(), logs)
	cfg.PollOnly, cfg.FetchPollInterval, cfg.Queues[p.Queue] = true, 100*time.Millisecond, river.QueueConfig{MaxWorkers: 2}
	verdicts := make(chan error, 1)
	river.AddWorker(cfg.Workers, river.WorkFunc(func(_ context.Context, job *river.Job[store.ProbeArgs]) error {
		select {
		case verdicts <- judgeClaim(trial, db, p, job):
		default:
		}
		return river.JobSnooze(time.Hour)
	}))
	client, err := river.NewClient(riverpgxv5.New(db.Pool()), cfg)
	if err != nil {
		return schema.RiverError(fmt.Sprintf("refuses Oxbow's settings (%v)", err))
	}
	if err := client.Start(trial); err != nil {
		return err
	}
	select {
	case err = <-verdicts:
	case <-trial.Done():
	case <-time.After(probePatience):
		err = logs.lastError(schema.RiverError(fmt.Sprintf("did not hand out a job that was due within %v", probePatience)))
	}
	// Stop writes the snooze. It fails only when trial ends.
	if stopErr := client.Stop(trial); stopErr != nil || trial.Err() != nil {
		return context.Cause(trial)
	}
	if err != nil {
		return err
	}
	if err := judgeRest(ctx, db, p, logs); err != nil {
		return err
	}
	// Alerts are delivered by jobs that River inserts.
	_, err = client.InsertMany(ctx, []river.InsertManyParams{{
		Args: store.ProbeArgs{}, InsertOpts: &river.InsertOpts{Queue: p.Queue, UniqueOpts: river.UniqueOpts{ByArgs: true, ByQueue: true}},
	}})
	return err
}

// judgeClaim checks what lets a claim serve as the record that a call may have been sent.
func judgeClaim(ctx context.Context, db *store.Store, p store.Probe, job *river.Job[store.ProbeArgs]) error {
	row, err := db.ViewJob(ctx, job.ID)
	switch {
	case err != nil:
		return err
	case row == nil:
		return errProbeGone
	case !row.Running || row.Attempt != 1 || job.Attempt != 1:
		return schema.RiverError("runs a job without first committing it as running, at attempt 1")
	case row.Owner != p.Queue:
		return schema.RiverError("does not record which client has claimed a job")
	case row.ClaimedAt == nil || job.AttemptedAt == nil || !row.ClaimedAt.Equal(*job.AttemptedAt):
		return schema.RiverError("does not record when a job was claimed")
	}
	return nil
}

func judgeRest(ctx context.Context, db *store.Store, p store.Probe, logs *probeLog) error {
	due, dueErr := db.ViewJob(ctx, p.Due)
	early, earlyErr := db.ViewJob(ctx, p.Early)
	switch err := errors.Join(dueErr, earlyErr); {
	case err != nil:
		return err
	case due == nil || early == nil:
		return errProbeGone
	case early.ClaimedAt != nil:
		return schema.RiverError("hands out a job before it is due")
	case !due.Unclaimed:
		return logs.lastError(schema.RiverError("does not put a snoozed job back as it was"))
	}
	return nil
}

// probeLog listens for the errors that River only logs.
type probeLog struct {
	fail context.CancelCauseFunc
	last atomic.Pointer[error]
}

func (*probeLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (l *probeLog) WithAttrs([]slog.Attr) slog.Handler             { return l }
func (l *probeLog) WithGroup(string) slog.Handler                  { return l }

func (l *probeLog) Handle(_ context.Context, record slog.Record) error {
	text := record.Message
	for attr := range record.Attrs {
		if strings.HasPrefix(attr.Key, "err") {
			text += ": " + attr.Value.String()
		}
	}
	err := errors.New(text)
	if l.last.Store(&err); misfits(text) {
		l.fail(err)
	}
	return nil
}

// lastError returns the trouble that River has logged, which is then the likelier
// cause, or else otherwise.
func (l *probeLog) lastError(otherwise error) error {
	if last := l.last.Load(); last != nil {
		return *last
	}
	return otherwise
}
