package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// feature is a row of the wide table. Its run checks the result, and returns
// [errors.ErrUnsupported] for a way that lacks it.
type feature struct {
	name    string
	repeats int // in three rounds
	run     attempt
}

type attempt = func(way) (time.Duration, error)

type wideRig struct {
	*wideSagas
	ctx    context.Context
	worker *jobs.Client
	pool   *pgxpool.Pool
}

func (r *wideRig) features(size int) []feature {
	const small = 300
	large := min(size*lineBytes, 1<<20-lineBytes)
	kib, crowd := fmt.Sprintf(", %d KiB", (large+512)>>10), max(size/20, 2)
	asIs := func(*parcel) {}
	refuse := func(p *parcel) { p.Refuse = true }
	return []feature{
		{"3 steps", 21, r.enqueue(r.short, small, asIs)},
		{"3 steps, straight after another", 9, again(r.enqueue(r.short, small, asIs))},
		{"3 steps" + kib, 3, r.enqueue(r.short, large, asIs)},
		{"200 steps", 3, r.enqueue(r.long, small, asIs)},
		{"3 HTTP steps", 9, r.enqueue(r.overHTTP, small, asIs)},
		{"3 HTTP steps" + kib, 1, r.enqueue(r.overHTTP, large, asIs)},
		{"rollback of 3", 9, r.enqueue(r.short, small, refuse)},
		{"rollback of 200", 1, r.enqueue(r.long, small, refuse)},
		{"3 retries, 1 ms apart", 3, r.enqueue(r.short, small, func(p *parcel) { p.Flaky = 3 })},
		{"3 steps under a lock", 9, r.enqueue(r.locking, small, asIs)},
		{fmt.Sprintf("%d sagas on one lock", crowd), 1, r.hotKey(crowd)},
		{fmt.Sprintf("enqueue %d, only the call", crowd), 3, r.many(crowd)},
		{fmt.Sprintf("enqueue %d, only the call", crowd*10), 1, r.many(crowd * 10)},
		{"cancel", 9, r.cancel},
		{"signal", 9, r.signal(small)},
		{"signal" + kib, 3, r.signal(large)},
		{"settle", 9, r.settle(small)},
		{"settle" + kib, 3, r.settle(large)},
		{"resolve", 9, r.resolve},
		{fmt.Sprintf("bulk resolve of %d, at %d/s", crowd, topRate), 1, r.bulk(crowd)},
		{"read 3 steps", 9, r.read(r.short, small, 0)},
		{"read 3 steps" + kib, 3, r.read(r.short, large, 0)},
		{"read 200 steps", 3, r.read(r.long, small, 0)},
		{fmt.Sprintf("read %d items", size/10), 3, r.read(r.fanOut, small, size/10)},
		{fmt.Sprintf("read %d items", size), 3, r.read(r.fanOut, small, size)},
	}
}

// again times the second of two attempts.
func again(run attempt) attempt {
	return func(w way) (time.Duration, error) {
		if _, err := run(w); err != nil {
			return 0, err
		}
		return run(w)
	}
}

func request(def *saga.Definition[parcel], p parcel) saga.Request {
	return def.Request(fmt.Sprintf("%x", rand.Uint64()), p)
}

// finish times act and the rest of the saga that it names. That must complete
// with want as its last output or, if want is nil, roll back with so many undos.
func (r *wideRig) finish(want *parcel, undos int, act func() (id string, err error)) (time.Duration, error) {
	began, before := time.Now(), r.undos.Load()
	id, err := act()
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(r.ctx, stallLimit)
	defer cancel()
	run, err := r.worker.Wait(ctx, id)
	took := time.Since(began)
	switch undone := int(r.undos.Load() - before); {
	case err != nil:
	case want != nil:
		err = delivered(run, *want)
	case run.Status != saga.Compensated || undone != undos:
		err = fmt.Errorf("the saga is %s after %d undos, want compensated after %d", run.Status, undone, undos)
	}
	return took, err
}

func delivered(run *saga.Run, want parcel) error {
	got, err := decoded[parcel](run.Outputs["last"], run.Err())
	if err == nil && !reflect.DeepEqual(*got, want) {
		err = fmt.Errorf("the last output is not what was sent: %.200s", run.Outputs["last"])
	}
	return err
}

// rest runs new sagas until each can go no further by itself.
func (r *wideRig) rest(def *saga.Definition[parcel], p parcel, count int) ([]*saga.Run, error) {
	requests := make([]saga.Request, count)
	for i := range requests {
		requests[i] = request(def, p)
	}
	r.mended.Store(false)
	defer r.mended.Store(true)
	runs, err := r.worker.EnqueueMany(r.ctx, requests)
	resting := func(run *saga.Run) bool {
		if len(run.Steps) == 0 {
			return false
		}
		step := run.Steps[len(run.Steps)-1]
		return run.Status != saga.Running || step.State == saga.StepWaiting || time.Until(step.NextAt) > time.Minute
	}
	ctx, cancel := context.WithTimeout(r.ctx, stallLimit)
	defer cancel()
	for i := range runs {
		for err == nil && !resting(runs[i]) {
			time.Sleep(time.Millisecond)
			runs[i], err = r.worker.Get(ctx, runs[i].ID)
		}
	}
	return runs, err
}

func (r *wideRig) enqueue(def *saga.Definition[parcel], size int, change func(*parcel)) attempt {
	return func(w way) (time.Duration, error) {
		if w.enqueue == nil {
			return 0, errors.ErrUnsupported
		}
		p := newParcel(size)
		change(&p)
		plan, err := def.Plan()
		if err != nil {
			return 0, err
		}
		req, want := request(def, p), &p
		if p.Refuse {
			want = nil
		}
		return r.finish(want, len(plan.Nodes)-1, func() (string, error) { return w.enqueue(req) })
	}
}

// many times the enqueuing alone, of sagas that then must all complete.
func (r *wideRig) many(count int) attempt {
	return func(w way) (time.Duration, error) {
		if w.enqueueMany == nil {
			return 0, errors.ErrUnsupported
		}
		requests, refs := make([]saga.Request, count), make([]string, count)
		for i := range requests {
			requests[i] = request(r.short, newParcel(0))
			refs[i] = requests[i].Ref
		}
		began := time.Now()
		if err := w.enqueueMany(requests); err != nil {
			return 0, err
		}
		return time.Since(began), awaitSQL(r.ctx, r.pool, `
			SELECT CASE WHEN EXISTS (SELECT FROM oxbow.live) THEN false ELSE
				(SELECT count(*) FROM oxbow.sagas JOIN oxbow.ended USING (id) WHERE ref = ANY ($1) AND status = 'completed') = $2 END`, refs, count)
	}
}

// upon times an act on a saga that is at rest. The saga must then complete with want, or roll back.
func (r *wideRig) upon(has bool, def *saga.Definition[parcel], input parcel, want *parcel, act func(*saga.Run) error) (time.Duration, error) {
	if !has {
		return 0, errors.ErrUnsupported
	}
	runs, err := r.rest(def, input, 1)
	if err != nil {
		return 0, err
	}
	return r.finish(want, 1, func() (string, error) { return runs[0].ID, act(runs[0]) })
}

func (r *wideRig) cancel(w way) (time.Duration, error) {
	return r.upon(w.cancel != nil, r.awaiting, newParcel(0), nil, w.cancel)
}

func (r *wideRig) resolve(w way) (time.Duration, error) {
	p := newParcel(0)
	return r.upon(w.retry != nil, r.sticking, p, &p, w.retry)
}

func (r *wideRig) signal(size int) attempt {
	p := newParcel(size)
	payload, _ := json.Marshal(p) // a parcel always encodes
	return func(w way) (time.Duration, error) {
		return r.upon(w.signal != nil, r.awaiting, newParcel(0), &p, func(run *saga.Run) error { return w.signal(run.ID, "last", payload) })
	}
}

func (r *wideRig) settle(size int) attempt {
	p := newParcel(size)
	output, _ := json.Marshal(p) // a parcel always encodes
	return func(w way) (time.Duration, error) {
		return r.upon(w.settle != nil, r.pending, newParcel(0), &p, func(run *saga.Run) error { return w.settle(run.Steps[0].Key, output) })
	}
}

// finishAll returns the time since began at which no saga is left, and checks that runs delivered want.
func (r *wideRig) finishAll(began time.Time, runs []*saga.Run, want parcel) (time.Duration, error) {
	err := awaitSQL(r.ctx, r.pool, "SELECT NOT EXISTS (SELECT FROM oxbow.live)")
	took := time.Since(began)
	for i := 0; i < len(runs) && err == nil; i++ {
		if runs[i], err = r.worker.Get(r.ctx, runs[i].ID); err == nil {
			err = delivered(runs[i], want)
		}
	}
	return took, err
}

// hotKey is for the first way alone: once sagas are in line, how they came makes no difference.
func (r *wideRig) hotKey(count int) attempt {
	return func(w way) (time.Duration, error) {
		if w.name != "Go" {
			return 0, errors.ErrUnsupported
		}
		p, requests := newParcel(0), make([]saga.Request, count)
		for i := range requests {
			requests[i] = request(r.locking, p)
		}
		began := time.Now()
		runs, err := r.worker.EnqueueMany(r.ctx, requests)
		if err != nil {
			return 0, err
		}
		return r.finishAll(began, runs, p)
	}
}

func (r *wideRig) bulk(count int) attempt {
	return func(w way) (time.Duration, error) {
		if w.retryAll == nil {
			return 0, errors.ErrUnsupported
		}
		p := newParcel(0)
		runs, err := r.rest(r.sticking, p, count)
		began := time.Now()
		if err == nil {
			err = w.retryAll("sticking")
		}
		if err != nil {
			return 0, err
		}
		return r.finishAll(began, runs, p)
	}
}

// read times the showing of one finished saga.
func (r *wideRig) read(def *saga.Definition[parcel], size, items int) attempt {
	var run *saga.Run
	return func(w way) (_ time.Duration, err error) {
		if w.show == nil {
			return 0, errors.ErrUnsupported
		}
		if run == nil {
			p := newParcel(size)
			p.Items = items
			if run, err = complete(r.ctx, r.worker, request(def, p)); err != nil {
				return 0, err
			}
		}
		began := time.Now()
		reply, err := w.show(run.ID)
		took := time.Since(began)
		return took, errors.Join(err, holds(reply, run.Ref))
	}
}
