package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/internal/batch"
)

// Builds of one version may differ in their fields and handlers. A worker calls
// nothing for a saga that it cannot read whole: it adds its build to those that
// the job names, and any other may take it. So each build tries a job once.

// build is what a lane knows of being one build among others.
type build struct {
	id string
	// reads lets calls that fail together share a look at the stored definition.
	reads batch.Group[struct{}, *definition]
}

func (w *worker) newBuild(def *definition) *build {
	b := &build{id: buildID(def.own)}
	b.reads.Run = func(asks []struct{}) ([]*definition, error) {
		ctx, cancel := context.WithTimeout(w.alive, storedFor)
		defer cancel()
		latest, err := w.Engine.catalog.latest(ctx, w.Store, w.Store.Direct(), def.own.Name, def.own.Version)
		return slices.Repeat([]*definition{latest}, len(asks)), err
	}
	return b
}

// whole returns l's plan with the fields and secret marks of every build, even
// one that started during the call. In an outage it is the last one known.
func (w *worker) whole(l *lane) *plan.Plan {
	if latest, err := l.build.reads.Do(struct{}{}, 0); err == nil {
		return latest.plan
	}
	return w.Engine.catalog.widened(l.own)
}

// reading is what has been found out about one state's values.
type reading struct {
	state *machine.State
	lacks string
	// unchecked are the steps whose results have yet to be looked at.
	unchecked []address.Step
}

// checkedTogether bounds the results that are loaded at once only to be checked.
const checkedTogether = 32

// lacks says what h's saga holds that this build would drop, or else names results
// that must be loaded to tell. It runs in the saga's turn, with the input loaded.
func (h *handle) lacks() (_ string, missing []machine.OutputRef) {
	def, r := h.def, &h.reading
	if def.own == nil {
		return "", nil
	}
	if r.state != h.state {
		*r = reading{state: h.state}
		r.lacks = lacksField(def.own.Input, def.plan.Input, h.state.Input, "the input")
		if h.unchecked {
			r.lacks = "" // no build would do, so checkInput sticks it
		}
	}
	if r.lacks != "" || !def.wider {
		return r.lacks, nil
	}
	for r.unchecked = append(r.unchecked, h.state.TakeArrivals()...); len(r.unchecked) > 0 && r.lacks == ""; r.unchecked = r.unchecked[1:] {
		id := r.unchecked[0]
		output, name := h.state.Outputs()[string(id)], address.Name(id)
		if output == nil {
			return "", h.state.Unloaded(r.unchecked[:min(len(r.unchecked), checkedTogether)]...)
		}
		if own := def.own.Named(name); own != nil {
			r.lacks = lacksField(own.Output, def.plan.Named(name).Output, output, "the result of step "+name)
		}
		h.outputs.Lock()
		h.state.Spare(id, h.keep)
		h.outputs.Unlock()
	}
	return r.lacks, nil
}

func lacksField(own, whole *payload.Shape, value []byte, what string) string {
	if field := own.Lacks(whole, value); field != "" {
		return payload.Clean("the field " + field + " in " + what)
	}
	return ""
}

// findLack sets c.lacks if this build may not carry out c. It runs in the saga's turn.
func (c *claim) findLack(h *handle, now machine.Instant) {
	c.lacks = h.state.LacksHandler(c.job, now)
	c.lacksHandler = c.lacks != ""
	c.takeStock(h)
}

// signalLacks is lacks for a signal, which may be newer than all that the saga's state knows.
func (w *worker) signalLacks(l *lane, step string, signal []byte) string {
	own, what := l.own.Named(step).Output, "the signal "+step
	if own.Lacks(nil, signal) == "" && len(own.Opaque()) == 0 {
		return ""
	}
	return lacksField(own, w.whole(l).Named(step).Output, signal, what)
}

// leave returns the event that leaves c to another build.
func (w *worker) leave(l *lane, c *claim, woken string) machine.Event {
	if c.lacksHandler && c.forsaken {
		// Unlike a field's value, a handler's work can be done by a person.
		return machine.Declined{Job: c.job, Broken: fmt.Sprintf(
			"no worker has had %s for %v; deploy a build that has it and retry, or find out what happened and decide by hand", c.lacks, w.cfg.OverdueAfter)}
	}
	builds := append(slices.Clone(c.triedBy), l.build.id)
	slices.Sort(builds)
	return machine.Lacking{Job: c.job, Woken: address.Step(woken), Lack: machine.Lack{
		Why: "this saga needs " + c.lacks, Builds: slices.Compact(builds), Handler: c.lacksHandler, ReleasedBy: c.heldBy, Trial: c.trial,
	}}
}

// unservedAfter is how long sagas may go without a worker that can run them before that is an alert.
func (c Config) unservedAfter() time.Duration { return c.Timing.Sweep * 3 / 2 }

// takeLeft claims the jobs that other builds have left, and those whose handler
// has been waited for long enough.
func (w *worker) takeLeft(ctx context.Context) error {
	if len(w.lanes) == 0 {
		return nil
	}
	lines, err := w.Store.LackLines(ctx, w.cfg.unservedAfter())
	for _, line := range lines {
		switch l := w.lanes[line.Queue]; {
		case l == nil || l.paused.Load():
		case !slices.Contains(line.Lack.Builds, l.build.id):
			err = errors.Join(err, w.takeFrom(ctx, l, line, 0))
		case line.Forsaken && line.Lack.Handler:
			err = errors.Join(err, w.takeFrom(ctx, l, line, w.cfg.OverdueAfter))
		}
	}
	return err
}

func (w *worker) takeFrom(ctx context.Context, l *lane, line store.LackLine, waited time.Duration) error {
	if !w.lease.sound() || !w.enter() {
		return nil
	}
	defer w.busy.Done()
	// It waits for one slot, or a worker with a backlog would never get to them.
	select {
	case l.slots <- struct{}{}:
	case <-time.After(2 * w.cfg.Timing.Poll):
		return nil
	}
	room := 1 + l.take(w.memoryRoom(l)/2)
	jobs, err := w.Store.ClaimLacking(ctx, line.Name, w.ID, waited, room)
	for range room - len(jobs) {
		w.vacate(l)
	}
	for _, job := range jobs {
		if !w.held.add(job.ID) {
			w.vacate(l)
			continue
		}
		c := &claim{job: job.ID, at: machine.At(job.Claimed), heldBy: job.Lack.ReleasedBy, trial: job.Lack.Trial}
		c.triedBy, c.forsaken = job.Lack.Builds, waited > 0
		w.busy.Go(func() {
			defer w.vacate(l)
			w.runQueued(l, job.Saga, c, nil)
		})
	}
	return err
}

// stateBuilds repeats which builds this worker runs, and how long it wants their records kept.
func (w *worker) stateBuilds(ctx context.Context, fresh time.Duration) error {
	if len(w.lanes) == 0 {
		return nil
	}
	builds := make([]string, len(w.queues))
	for i, queue := range w.queues {
		builds[i] = w.lanes[queue].build.id
	}
	return errors.Join(w.Store.SeeBuilds(ctx, w.queues, builds, fresh),
		w.Store.AskRetention(ctx, w.Store.Brief(), w.Engine.catalog.registration(w.cfg, true), fresh))
}

// lacking is a claim's part in this.
type lacking struct {
	// lacks is what this build is missing, if anything.
	lacks        string
	lacksHandler bool
	// triedBy are the builds that have left the job, and forsaken means that no other has come.
	triedBy  []string
	forsaken bool
}
