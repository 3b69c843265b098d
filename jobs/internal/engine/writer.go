package engine

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs/internal/batch"
)

// writer is the one way in which a saga changes, for workers, operators, timers
// and recovery alike.
type writer struct {
	ctx    context.Context
	engine *Engine
	db     *store.Store
	worker *worker // nil unless the engine is started
	owner  string

	loads   batch.Group[store.Read, *store.Stored]
	commits batch.Group[*store.Write, bool]
	inserts batch.Group[insertion, machine.Origin]
	bulky   bulky

	mu      sync.Mutex
	handles map[string]*handle
	cache   cache
	// granted is the memory that the sagas in hand have been given.
	granted atomic.Int64

	defining sync.Mutex

	idsMu  sync.Mutex
	jobIDs []int64
	idRun  int
}

func newWriter(ctx context.Context, e *Engine, db *store.Store, w *worker) *writer {
	wr := &writer{ctx: ctx, engine: e, db: db, worker: w, handles: map[string]*handle{}, idRun: 8}
	if w != nil {
		wr.owner, wr.commits.Linger = w.ID, w.linger
	}
	wr.loads.Run = timed(wr, db.LoadShort)
	wr.commits.Run = timed(wr, func(ctx context.Context, writes []*store.Write) ([]bool, machine.Instant, error) {
		return db.Commit(ctx, wr.owner, writes)
	})
	wr.inserts.Run = timed(wr, wr.insertBatch)
	wr.commits.Split = func(err error) bool { return store.Blocked(err) || store.Unwritable(err) }
	wr.inserts.Split = store.Unwritable // when blocked, each caller goes on alone
	wr.bulky.init(wr)
	return wr
}

// timed sets the clock by each of a batch's round trips.
func timed[Req, Res any](wr *writer, run func(context.Context, []Req) ([]Res, machine.Instant, error)) func([]Req) ([]Res, error) {
	return func(reqs []Req) ([]Res, error) {
		sent := uptime()
		results, now, err := run(wr.ctx, reqs)
		wr.engine.clock.observe(now, sent)
		return results, err
	}
}

// newJobID hands out IDs that it reserves in ever larger runs.
func (wr *writer) newJobID() (int64, error) {
	wr.idsMu.Lock()
	defer wr.idsMu.Unlock()
	if len(wr.jobIDs) == 0 {
		wr.idRun = min(wr.idRun*4, 4096)
		reserved, err := wr.db.NewJobIDs(wr.ctx, wr.idRun)
		if err != nil {
			return 0, err
		}
		wr.jobIDs = reserved
	}
	id := wr.jobIDs[0]
	wr.jobIDs = wr.jobIDs[1:]
	return id, nil
}

// dropJobIDs forgets the reserved IDs if err shows that the database has, as after a failover.
func (wr *writer) dropJobIDs(err error) bool {
	if !store.JobIDTaken(err) {
		return false
	}
	wr.idsMu.Lock()
	defer wr.idsMu.Unlock()
	wr.jobIDs = nil
	return true
}

// handle is a saga that this process is busy with. One goroutine at a time has
// its turn, and serves every request that has queued.
type handle struct {
	id string
	// keep is how many bytes of results stay loaded without being asked for.
	keep int64
	// These are guarded by the writer.
	refs   int
	cached cached
	grant  grant

	mu    sync.Mutex
	queue []*request
	busy  bool

	// These belong to whoever has the turn.
	state     *machine.State
	def       *definition
	unchecked bool
	reading   reading
	era       int64
	// replicated means that the last read found commits waiting for a standby.
	replicated bool

	// outputs lets handlers read results while the turn adds to them.
	outputs sync.RWMutex
	// going is set while the saga was last seen neither finished nor stuck.
	going atomic.Bool
	// concluding is set while a change that finishes or sticks it is being written.
	concluding atomic.Bool
	large      atomic.Bool
	// footprint is the memory that the state takes, and weight what work on it needs.
	footprint, weight atomic.Int64
	taught            taught
}

func (wr *writer) acquire(id string) *handle {
	wr.mu.Lock()
	defer wr.mu.Unlock()
	h := wr.handles[id]
	if h == nil {
		h = &handle{id: id, keep: wr.engine.cfg.keptBytes()}
		wr.handles[id] = h
	}
	h.refs++
	wr.cache.take(h)
	return h
}

func (wr *writer) release(h *handle) {
	wr.mu.Lock()
	defer wr.mu.Unlock()
	if h.refs--; h.refs > 0 {
		return
	}
	if wr.endGrant(h); h.going.Load() && h.large.Load() {
		wr.keep(h)
	} else {
		delete(wr.handles, h.id)
	}
}

// going reports whether this process has just seen the saga under way.
func (wr *writer) going(id string) bool {
	wr.mu.Lock()
	defer wr.mu.Unlock()
	h := wr.handles[id]
	return h != nil && h.refs > 0 && h.going.Load()
}

// committing reports whether this process is writing the saga's end right now.
func (wr *writer) committing(id string) bool {
	wr.mu.Lock()
	defer wr.mu.Unlock()
	h := wr.handles[id]
	return h != nil && h.concluding.Load()
}

// request is one use of a saga's turn.
type request struct {
	// fresh asks that the saga be read again first.
	fresh bool
	// seed is the state of a saga that was just inserted.
	seed *seed
	// event is applied and committed. It may be nil.
	event machine.Event
	// outside marks a caller's request. Its event is acknowledged only once durable,
	// even if it changed nothing. With no event, a read-only server may answer it.
	outside bool
	// outputs names results that then will use. They are loaded first, as values are.
	outputs []address.Step
	values  []machine.OutputRef
	// from is the claim that event gives up. Its slot can take the next job.
	from *claim
	// yields keeps it from doing so.
	yields bool
	// then runs once all is committed, still in the turn.
	then func(*handle)

	reply machine.Reply
	// refusal is the saga's answer, and err is trouble in reaching it.
	refusal, err error
	next         *claim
	served       chan struct{}
}

type seed struct {
	state *machine.State
	def   *definition
	era   int64
}

// do serves req, and returns when it has been.
func (wr *writer) do(h *handle, req *request) {
	req.refusal, req.err = nil, nil
	h.mu.Lock()
	if h.busy {
		req.served = make(chan struct{})
		h.queue = append(h.queue, req)
		h.mu.Unlock()
		<-req.served
		return
	}
	h.busy = true
	h.mu.Unlock()

	wr.turn(h, []*request{req})
	if waiting := h.takeQueue(); len(waiting) > 0 {
		go func() {
			for ; len(waiting) > 0; waiting = h.takeQueue() {
				wr.turn(h, waiting)
				for _, req := range waiting {
					close(req.served)
				}
			}
		}()
	}
}

func (h *handle) takeQueue() []*request {
	h.mu.Lock()
	defer h.mu.Unlock()
	waiting := h.queue
	h.queue, h.busy = nil, len(waiting) > 0
	return waiting
}

// send serves one request for a saga that the caller has no handle on.
func (wr *writer) send(id string, req *request) {
	h := wr.acquire(id)
	defer wr.release(h)
	wr.do(h, req)
}
