package alerts

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/usercode"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

const (
	hooksAtOnce = 10
	// stopGrace is how long a call may go on after Stop, and cancelGrace how long
	// it has to return once cancelled.
	stopGrace, cancelGrace = 2 * time.Second, 100 * time.Millisecond
	// maxRetryAfter bounds the wait that a hook can ask for.
	maxRetryAfter = time.Hour
)

// ErrPartly marks a hook's failure in which some of its receivers did take the
// alert. They must hear of its clear, so that no longer waits for the others.
var ErrPartly = errors.New("the other targets have it")

// verdict is how a call to the hook ended.
type verdict struct {
	saga.Answer
	partly bool
}

// courier delivers notices for one start of a client.
type courier struct {
	*service
	host      *engine.Host
	receiver  store.Receiver
	announced time.Time
	backoff   store.Backoff
	calls     context.Context
	cancel    context.CancelFunc
}

func newCourier(s *service, host *engine.Host) *courier {
	c := &courier{service: s, host: host, receiver: receiverOf(host), backoff: store.Backoff{First: s.timing.Retry, Max: maxBackoff}}
	c.calls, c.cancel = context.WithCancel(context.Background())
	return c
}

func (c *courier) stop() { time.AfterFunc(stopGrace, c.cancel) }

// delivery is a job as it is inserted.
type delivery struct {
	store.NoticeArgs
	now time.Time
}

// Hooks dates the job by the database's clock. River would use the process's, and
// its ScheduledAt option would leave the job to a scheduler that does not run.
func (d delivery) Hooks() []rivertype.Hook {
	return []rivertype.Hook{river.HookInsertBeginFunc(func(_ context.Context, params *rivertype.JobInsertParams) error {
		params.ScheduledAt = &params.Args.(*delivery).now
		return nil
	})}
}

// dispatch gives each delivery that is due a job, unless it has one. That also
// replaces the job of a worker that died, once the engine has deleted it.
func (c *courier) dispatch(ctx context.Context) error {
	due, now, err := c.host.Store.DueNotices(ctx, c.receiver.ID, silentPolls*c.timing.Poll, 10*hooksAtOnce)
	if err != nil || len(due) == 0 {
		return err
	}
	jobs := make([]river.InsertManyParams, len(due))
	for i, args := range due {
		jobs[i] = river.InsertManyParams{
			Args: &delivery{args, now}, InsertOpts: &river.InsertOpts{Queue: c.queue(), UniqueOpts: river.UniqueOpts{ByArgs: true, ByQueue: true}},
		}
	}
	ctx, cancel := context.WithTimeout(ctx, store.RoundTrip)
	defer cancel()
	_, err = c.host.River.InsertMany(ctx, jobs)
	return err
}

// work gives River no error: what was not recorded is still owed, and gets another job.
func (c *courier) work(ctx context.Context, job *river.Job[delivery]) error {
	if err := c.deliver(ctx, job.Args.NoticeArgs); err != nil && ctx.Err() == nil {
		c.host.Logger.Warn("could not record an alert's delivery; it will be sent again", "error", err)
	}
	return nil
}

func (c *courier) deliver(ctx context.Context, job store.NoticeArgs) error {
	db := c.host.Store
	alert, err := db.BeginDelivery(ctx, job, c.receiver.ID, c.backoff)
	if alert == nil {
		return err
	}
	// A raise that ends out of turn may have reached the pager after its clear.
	outOfTurn := func() error {
		if !alert.ClearedAt.IsZero() {
			return nil
		}
		return db.RepeatClear(context.WithoutCancel(ctx), job.Notice) // the job may be long over
	}
	answer := c.call(ctx, *alert, outOfTurn)
	var inTurn bool
	if answer.Outcome == saga.OutcomeDone {
		inTurn, err = db.DeliveryAccepted(ctx, job, alert, c.rules)
	} else {
		c.host.Logger.LogAttrs(ctx, slog.LevelError, "Config.OnAlert failed and will be called again",
			append(about(*alert), slog.String("key", alert.Key), slog.String("error", payload.Redact(answer.Message)))...)
		inTurn, err = db.DeliveryFailed(ctx, job, alert, answer.partly, c.backoff, min(answer.Wait, maxRetryAfter))
	}
	if err == nil && !inTurn {
		return outOfTurn()
	}
	return err
}

// call runs the hook and returns however it ends, or fails to. If it gives up on
// the hook, it calls late when the hook does return.
func (c *courier) call(alive context.Context, alert jobtype.Alert, late func() error) verdict {
	ctx, cancel := context.WithTimeout(alive, c.timing.Hook)
	defer cancel()
	defer context.AfterFunc(c.calls, cancel)()

	answers := make(chan verdict, 1)
	go func() {
		answer := verdict{Answer: saga.Answer{Message: "the hook ended its goroutine"}}
		defer func() {
			if cause := recover(); cause != nil {
				answer.Message = "panic: " + usercode.Text(cause)
			}
			answers <- answer
		}()
		err := usercode.Error(c.hook(ctx, alert))
		answer = verdict{saga.AnswerOf(err), errors.Is(err, ErrPartly)}
	}()
	select {
	case answer := <-answers:
		return answer
	case <-ctx.Done():
	}
	select {
	case answer := <-answers:
		return answer
	case <-time.After(cancelGrace):
	}
	go func() {
		<-answers
		if err := late(); err != nil && c.calls.Err() == nil {
			c.host.Logger.Warn("Config.OnAlert returned late, and may have raised an alert that has cleared", "key", alert.Key, "error", err)
		}
	}()
	return verdict{Answer: saga.Answer{Message: "the hook did not return when its context ended: " + ctx.Err().Error()}}
}
