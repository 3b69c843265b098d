package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// errLost means that another writer changed the saga first, or that a job the
// change counted on withdrawing was claimed.
var errLost = errors.New("the saga kept changing; try again")

// maxLosses bounds how often one turn loses before its callers are told.
const maxLosses = 50

// turn applies the requests' events and commits them as one change, reading the
// saga again and starting over when it loses the compare-and-set.
func (wr *writer) turn(h *handle, reqs []*request) {
	fresh := slices.ContainsFunc(reqs, func(r *request) bool { return r.fresh })
	looks := !slices.ContainsFunc(reqs, func(r *request) bool { return !r.outside || r.event != nil })
	if s := reqs[0].seed; s != nil && h.def == nil {
		h.state, h.def, h.era = s.state, s.def, s.era
	}
	err := errLost
	for losses := 0; errors.Is(err, errLost) && losses < maxLosses; losses++ {
		if err = wr.read(h, fresh || losses > 0); err == nil {
			err = wr.apply(h, reqs)
		} else if errors.Is(err, store.ErrReadOnly) {
			// What a standby says may be shown, but never acted on.
			defer func() { h.state = nil }()
			if looks {
				err = wr.fillFor(h, reqs)
			}
		}
		if losses > 3 {
			pause(wr.ctx, time.Duration(losses)*time.Millisecond)
		}
	}
	if _, broken := errors.AsType[*machine.BrokenError](err); broken || store.Unwritable(err) {
		wr.engine.cfg.Logger.Error("parking a saga that cannot go on", "saga_id", h.id, "error", err)
		park := &request{event: machine.Parked{Message: payload.Clean(err.Error())}}
		if wr.read(h, true) == nil && wr.apply(h, []*request{park}) == nil {
			// The events meet a parked saga, which keeps answers and refuses the rest.
			err = wr.apply(h, reqs)
		}
	}
	wr.weigh(h)
	for _, req := range reqs {
		switch {
		case errors.Is(err, machine.ErrNotFound):
			req.refusal = err
		case err != nil:
			req.err = err
		case req.then != nil && req.refusal == nil:
			req.then(h)
		}
	}
}

// read makes sure that h has a state and, if fresh, that it is the latest.
func (wr *writer) read(h *handle, fresh bool) error {
	era := wr.worker.era()
	if h.era != era {
		// The connection was lost since, perhaps to a failover.
		h.state = nil
	}
	if h.state != nil && !fresh {
		return nil
	}
	read := store.Read{ID: h.id, Have: store.FromStart}
	if h.state != nil && !h.state.Damaged() {
		read.Have = h.state.Revision
	}
	stored, err := wr.load(read)
	switch {
	case err != nil:
		return err
	case stored == nil || stored.Revision < 0:
		h.state = nil
		return notFound(h.id)
	case stored.Revision < read.Have, read.Have != store.FromStart && stored.DefinitionRevision != h.def.revision:
		h.state = nil
		return wr.read(h, true)
	case read.Have == store.FromStart:
		def, err := wr.definitionOf(stored)
		if err != nil {
			return err
		}
		h.state, h.def, h.unchecked, h.era = machine.New(def.plan, stored.Origin), def, !stored.Checked, era
	}
	h.outputs.Lock()
	stored.FoldInto(h.state)
	h.outputs.Unlock()
	if h.replicated = stored.Replicated; stored.ReadOnly {
		return store.ErrReadOnly
	}
	h.note(h.state.Status())
	return nil
}

func (h *handle) note(status saga.Status) {
	h.going.Store(!status.Finished() && status != saga.Stuck)
	if h.state.Revision > largeSaga {
		h.large.Store(true)
	}
}

func (wr *writer) apply(h *handle, reqs []*request) error {
	if err := wr.fillFor(h, reqs); err != nil {
		return err
	}
	state := h.state
	var world machine.World
	if slices.ContainsFunc(reqs, func(r *request) bool { return r.event != nil && state.NeedsClaims(r.event) }) {
		var err error
		if world.Unclaimed, err = wr.db.Unclaimed(wr.ctx, state.Jobs()); err != nil {
			return err
		}
	}
	world.Now = wr.engine.clock.now()
	for _, req := range reqs {
		if req.from != nil {
			world.Now = max(world.Now, req.from.at)
		}
	}
	for _, req := range reqs {
		req.next = nil
		if req.event == nil {
			continue
		}
		req.reply, req.refusal = state.Apply(req.event, world)
		if _, broken := errors.AsType[*machine.BrokenError](req.refusal); broken {
			h.state = nil
			return req.refusal
		}
	}
	switch {
	case state.Pending():
		return wr.commit(h, reqs, world.Now)
	case slices.ContainsFunc(reqs, func(r *request) bool { return r.outside && r.event != nil && r.refusal == nil }):
		return wr.db.Flush(wr.ctx, wr.db.Brief())
	}
	return nil
}

func (wr *writer) commit(h *handle, reqs []*request, now machine.Instant) error {
	state := h.state
	var idErr error
	change := state.Seal(func() (id int64) {
		if idErr == nil {
			id, idErr = wr.newJobID()
		}
		return id
	})
	if idErr != nil {
		state.Revert()
		return fmt.Errorf("reserving job IDs: %w", idErr)
	}

	write := store.NewWrite(change, h.def.queue)
	write.Owner = state.Owner
	if slices.ContainsFunc(change.Jobs, func(job machine.Job) bool { return job.Hold != "" }) {
		for _, job := range change.Jobs {
			write.Stages = append(write.Stages, state.Standing(job.Step))
		}
	}
	kin, err := wr.addKin(h, write, now)
	stood := false
	defer func() { wr.worker.releaseKin(kin, stood) }()
	if err != nil {
		state.Revert()
		return fmt.Errorf("reserving job IDs: %w", err)
	}
	for _, req := range reqs {
		if req.from != nil && req.from.nudge != 0 {
			write.Dropped = append(write.Dropped, req.from.nudge)
		}
	}
	claims := wr.worker.claimAtInsert(h, write, reqs, now)
	h.concluding.Store(write.FinishesOrSticks())
	defer h.concluding.Store(false)
	sent := uptime()
	won, err := bySize(&wr.commits, &wr.bulky.commits, write, write.Size())
	if wr.dropJobIDs(err) {
		err = nil
	}
	if err != nil || !won {
		wr.worker.unclaim(claims, reqs)
		if state.Revert(); err != nil && !store.Refused(err) {
			// It may have committed. Jobs that it claimed are found again as strays.
			h.state = nil
		}
		return cmp.Or(err, errLost)
	}
	stood = true
	for _, req := range reqs {
		if req.from != nil {
			req.from.nudge = 0
		}
	}
	h.outputs.Lock()
	state.Commit()
	h.spare(change.Rows)
	h.outputs.Unlock()
	wr.weigh(h) // before its next jobs start
	h.note(change.Summary.Status)
	if write.FinishesOrSticks() {
		if !state.Loaded() {
			sent = 0 // waiters must read it themselves
		}
		wr.engine.watcher.hand(h.id, state.Run, sent)
	}
	wr.worker.dispatch(h, write, claims, now)
	wr.recall(change.Recalls)
	return nil
}

// definitionOf lets the sagas that find their definition changed share one read of it.
func (wr *writer) definitionOf(stored *store.Stored) (*definition, error) {
	catalog := wr.engine.catalog
	if def := catalog.known(versionKey{stored.Name, stored.Version}); def == nil || def.revision != stored.DefinitionRevision {
		wr.defining.Lock()
		defer wr.defining.Unlock()
	}
	return catalog.of(wr.ctx, wr.db, wr.db.Brief(), stored)
}
