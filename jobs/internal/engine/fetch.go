package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/oxbow/oxbow/db/store"
)

// fetcher claims for a lane what River has not. River fetches when it is notified,
// but nobody announces a job that has come due, and its listener may be behind a
// pooler or waiting ever longer to reconnect. Nothing else can wake it.
type fetcher struct {
	now bell
	// echo follows the last wake-up, for enqueues that came after it in silence.
	echo *time.Timer
	// behind means that the last claim may have left jobs in the queue.
	behind atomic.Bool
	// riverFetched is the uptime at which River last handed the lane a job.
	riverFetched atomic.Int64
}

func (f *fetcher) init() {
	f.now = newBell()
	f.echo = time.AfterFunc(time.Hour, f.now.ring)
	f.echo.Stop()
}

func (w *worker) poll(ctx context.Context) error {
	ready, err := w.Store.Poll(ctx, w.queues)
	for _, queue := range ready {
		w.lanes[queue].fetcher.now.ring()
	}
	return err
}

// woken takes a notification that a queue has work.
func (w *worker) woken(queue string) {
	if l := w.lanes[queue]; l != nil {
		if l.fetcher.echo.Reset(2 * wakeGap); w.riverIsDeaf {
			l.fetcher.now.ring()
		}
	}
}

func (w *worker) keepFetching(ctx context.Context, l *lane) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.fetcher.now:
		}
		if err := w.fetch(l); err != nil && w.alive.Err() == nil && w.storageTrouble.allow() {
			w.Logger.Warn("claiming jobs failed and will be tried again", "error", err)
		}
	}
}

// fetch claims as many jobs as the lane can start.
func (w *worker) fetch(l *lane) error {
	room := min(cap(l.slots)-len(l.slots)-int(l.waiting.Load()), w.memoryRoom(l))
	l.fetcher.behind.Store(true)
	if room <= 0 || !w.enter() {
		return nil
	}
	defer w.busy.Done()
	// Stop does not cut this short: a claim that committed after the hand-back would be in doubt.
	jobs, err := w.Store.Claim(w.alive, l.queue, w.ID, room)
	l.fetcher.behind.Store(len(jobs) == room)
	for _, job := range jobs {
		if !w.held.add(job.ID) {
			continue
		}
		l.waiting.Add(1)
		w.busy.Go(func() {
			l.slots <- struct{}{}
			l.waiting.Add(-1)
			w.runClaimed(l, job)
			<-l.slots
			// While River is fetching, it works through the backlog by itself.
			if l.fetcher.behind.Load() && uptime()-time.Duration(l.fetcher.riverFetched.Load()) > w.cfg.Timing.Poll {
				l.fetcher.now.ring()
			}
		})
	}
	return err
}

func (w *worker) runClaimed(l *lane, job store.Claimed) {
	if job.Nudged != "" {
		w.runNudge(l, job)
	} else {
		w.runStep(l, job, false, nil)
	}
}
