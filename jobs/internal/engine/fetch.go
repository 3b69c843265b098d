package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/admission"
)

// A worker claims its own jobs, for all of its lanes at once. River's fetch knows no
// turns, and would claim more than a worker can start.

// fetcher is a lane's part in that.
type fetcher struct {
	// wanted means that the lane's queue may hold jobs.
	wanted atomic.Bool
	// behind means that the last claim may have left jobs there.
	behind atomic.Bool
	// echo follows the last wake-up, for enqueues that came after it in silence.
	echo *time.Timer

	// These belong to the loop. suffixed means that tenants or priorities have jobs waiting.
	order    admission.Order
	suffixed bool
}

const (
	// firstClaim bounds the slots that are set aside for a claim when no backlog is known.
	firstClaim = 32
	// backlogGap lets slots come free between two claims from a backlog.
	backlogGap = time.Millisecond
)

func (w *worker) initFetcher(l *lane) {
	f := &l.fetcher
	f.order = admission.Order{Queues: []admission.Queue{{Name: l.queue, Deadline: l.own.Deadline}}, Stages: []admission.Stage{admission.Begun, admission.New}}
	f.echo = time.AfterFunc(time.Hour, func() { w.want(l) })
	f.echo.Stop()
}

func (w *worker) want(l *lane) {
	l.fetcher.wanted.Store(true)
	w.fetchNow.ring()
}

func (w *worker) poll(ctx context.Context) error {
	ready, more, err := w.Store.Poll(ctx, w.queues)
	for _, queue := range ready {
		w.want(w.lanes[queue])
	}
	if more {
		w.pollNow.ring()
	}
	return err
}

// woken takes a notification that a queue has work.
func (w *worker) woken(queue string) {
	if l := w.lanes[queue]; l != nil {
		l.fetcher.echo.Reset(2 * wakeGap)
		w.want(l)
	}
}

// vacate frees a slot of l.
func (w *worker) vacate(l *lane) {
	if <-l.slots; l.fetcher.wanted.Load() {
		w.fetchNow.ring()
	}
}

func (w *worker) keepFetching(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.fetchNow:
		}
		crowded, err := w.fetch()
		if err != nil && w.alive.Err() == nil && w.storageTrouble.allow() {
			w.Logger.Warn("claiming jobs failed and will be tried again", "error", err)
		}
		if crowded {
			pause(ctx, backlogGap)
		}
	}
}

// fetch claims as many jobs as the lanes can start. It reports whether a large
// backlog is waiting for their slots.
func (w *worker) fetch() (crowded bool, err error) {
	if !w.lease.sound() || !w.enter() {
		return false, nil
	}
	defer w.busy.Done()
	var fetches []*store.Fetch
	for _, queue := range w.queues {
		if room := w.reserve(w.lanes[queue]); room > 0 {
			fetches = append(fetches, &store.Fetch{Queue: queue, Room: room})
		}
	}
	if len(fetches) == 0 {
		return false, nil
	}
	if err = w.plan(fetches); err == nil {
		// Stop does not cut this short: a claim that committed after the hand-back would be in doubt.
		err = w.Store.Claim(w.alive, w.ID, fetches)
	}
	for _, f := range fetches {
		l := w.lanes[f.Queue]
		w.startClaimed(l, f)
		crowded = crowded || l.fetcher.behind.Load() && len(l.slots) > 4*firstClaim
	}
	return crowded, err
}

// reserve sets slots aside for a claim, if the lane wants one, and says how many.
func (w *worker) reserve(l *lane) (room int) {
	f := &l.fetcher
	if !f.wanted.Load() {
		return 0
	}
	most := w.memoryRoom(l)
	if !f.behind.Load() {
		most = min(most, firstClaim)
	}
	if room = l.take(most); room == 0 {
		f.behind.Store(true)
	} else {
		f.wanted.Store(false)
	}
	return room
}

func (w *worker) plan(fetches []*store.Fetch) (err error) {
	var surveys []admission.Survey
	for _, f := range fetches {
		if fetcher := &w.lanes[f.Queue].fetcher; fetcher.suffixed {
			surveys = append(surveys, fetcher.order.Survey(f.Room))
		}
	}
	var found [][]admission.Line
	if len(surveys) > 0 {
		if found, err = w.Store.SurveyQueues(w.alive, surveys); err != nil {
			return err
		}
	}
	for _, f := range fetches {
		if fetcher := &w.lanes[f.Queue].fetcher; fetcher.suffixed {
			f.Takes, surveys, found = fetcher.order.Plan(surveys[0], found[0], f.Room), surveys[1:], found[1:]
		} else {
			f.Takes = fetcher.order.Plan(admission.Survey{}, nil, f.Room)
		}
	}
	return nil
}

// startClaimed runs the jobs of a fetch in the slots that were set aside, and frees the rest.
func (w *worker) startClaimed(l *lane, f *store.Fetch) {
	fetcher := &l.fetcher
	fetcher.order.Served(f.Lines)
	full, unseen := len(f.Jobs) == f.Room, f.Suffixed && !fetcher.suffixed
	fetcher.suffixed = f.Suffixed
	fetcher.behind.Store(full)
	for range f.Room - len(f.Jobs) {
		<-l.slots
	}
	if full || unseen {
		w.want(l)
	}
	for _, job := range f.Jobs {
		if !w.held.add(job.ID) {
			w.vacate(l)
			continue
		}
		w.busy.Go(func() {
			defer w.vacate(l)
			w.runClaimed(l, job)
		})
	}
}

func (w *worker) runClaimed(l *lane, job store.Claimed) {
	if job.Nudged != "" {
		w.runNudge(l, job)
	} else {
		w.runStep(l, job)
	}
}
