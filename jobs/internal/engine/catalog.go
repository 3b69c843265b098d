package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// definition is one version of a saga, with its code if this process has it.
type definition struct {
	// plan has every field and secret mark of any build, as of revision.
	plan     *plan.Plan
	revision int64
	queue    string
	// limits are this process's if it has the code, and otherwise the workers'.
	limits jobtype.Limits
	code   saga.Runnable
	// own is the plan as the code has it, and wider means that a saga may hold fields that it lacks.
	own   *plan.Plan
	wider bool
	// unreadable, if set, says why there is no plan.
	unreadable error

	readAt                time.Duration
	lastEnqueue, lastWake atomic.Int64
}

// unread is the revision of a definition that is known from its code alone.
const unread = -1

type versionKey struct {
	name    string
	version int
}

// catalog finds definitions: this process's own first, then stored ones.
type catalog struct {
	own    map[versionKey]*definition
	sorted []*definition
	limits jobtype.Limits
	stored sync.Map
	// only holds the sole version of each saga that has no other.
	only sync.Map
	// adopted holds the children that this process has stored and does not serve.
	adopted sync.Map
}

// storedFor is how long a stored plan is trusted. A deploy may change its policies.
const storedFor = 2 * time.Second

func newCatalog(sagas []saga.Runnable, limits jobtype.Limits) (*catalog, error) {
	c := &catalog{own: map[versionKey]*definition{}, limits: limits}
	var mistakes []error
	for i, code := range sagas {
		if code == nil {
			mistakes = append(mistakes, fmt.Errorf("Config.Sagas[%d] is nil; make it with saga.Define", i))
			continue
		}
		compiled, err := code.Plan()
		if err != nil {
			mistakes = append(mistakes, err)
			continue
		}
		plan := plan.New(compiled)
		key := versionKey{plan.Name, plan.Version}
		if c.own[key] != nil {
			mistakes = append(mistakes, fmt.Errorf("saga %q v%d is in Config.Sagas twice; give each definition its own name or version", plan.Name, plan.Version))
		}
		if steps := len(slices.Collect(plan.Steps())); steps > limits.Steps {
			mistakes = append(mistakes, fmt.Errorf("%w: saga %q v%d has %d steps and Limits.Steps is %d; use ForEach, split the saga or raise the limit",
				ErrLimit, plan.Name, plan.Version, steps, limits.Steps))
		}
		c.own[key] = &definition{plan: plan, own: plan, revision: unread, queue: store.QueueName(plan.Name, plan.Version), limits: limits, code: code}
		c.sorted = append(c.sorted, c.own[key])
	}
	slices.SortFunc(c.sorted, func(a, b *definition) int {
		return cmp.Or(strings.Compare(a.plan.Name, b.plan.Name), a.plan.Version-b.plan.Version)
	})
	return c, errors.Join(mistakes...)
}

// registration is what cfg says of this process's definitions.
func (c *catalog) registration(cfg Config, serving bool) store.Registration {
	l := cfg.Limits
	r := store.Registration{
		Settings:  store.Settings{MaxInput: l.Input, MaxRef: l.Ref, MaxOutput: l.Output, MaxSignal: l.Signal, OverdueAfter: cfg.OverdueAfter},
		Retention: cfg.retention(), Serving: serving,
	}
	for _, def := range c.sorted {
		r.Plans = append(r.Plans, def.own)
	}
	return r
}

// register stores this process's plans, refusing any that changed unsafely.
func (c *catalog) register(ctx context.Context, db *store.Store, cfg Config, serving bool) error {
	return db.Register(ctx, c.registration(cfg, serving), func(p *plan.Plan, stored *store.Definition) error {
		if stored.Unreadable != nil {
			return fmt.Errorf("%w: %w", machine.ErrConflict, stored.Unreadable)
		}
		breaks := p.Breaks(plan.New(stored.Plan), stored.Shapes)
		if len(breaks) == 0 {
			return nil
		}
		return fmt.Errorf("%w: saga %q v%d differs from the stored v%d:\n  - %s\nGive the changed saga a new version, and keep v%d as it was until its sagas have finished",
			machine.ErrConflict, p.Name, p.Version, p.Version, strings.Join(breaks, "\n  - "), p.Version)
	})
}

// known returns what this process last learned of a definition, or nil.
func (c *catalog) known(key versionKey) *definition {
	if cached, ok := c.stored.Load(key); ok {
		return cached.(*definition)
	}
	return c.own[key]
}

// widened returns p with the fields and secret marks of every build that this process has learned of.
func (c *catalog) widened(p *plan.Plan) *plan.Plan {
	return c.known(versionKey{p.Name, p.Version}).plan
}

// find returns a definition that may lack what another build has added lately.
// Version 0 is the highest that is served.
func (c *catalog) find(ctx context.Context, db *store.Store, conn store.Conn, name string, version int) (def *definition, err error) {
	if version, err = c.choose(ctx, db, conn, name, version); err != nil {
		return nil, err
	}
	key := versionKey{name, version}
	if def := c.known(key); def != nil && (def.code != nil || uptime()-def.readAt < storedFor) {
		return def, def.unreadable
	}
	return c.read(ctx, db, conn, key)
}

// latest is find for a definition as it is stored now.
func (c *catalog) latest(ctx context.Context, db *store.Store, conn store.Conn, name string, version int) (def *definition, err error) {
	if version, err = c.choose(ctx, db, conn, name, version); err != nil {
		return nil, err
	}
	revision, err := db.DefinitionRevision(ctx, conn, payload.Clean(name), version)
	if err != nil {
		return nil, err
	}
	return c.at(ctx, db, conn, versionKey{name, version}, revision)
}

// of returns a saga's definition, with all that it had when the saga was read.
func (c *catalog) of(ctx context.Context, db *store.Store, conn store.Conn, stored *store.Stored) (*definition, error) {
	return c.at(ctx, db, conn, versionKey{stored.Name, stored.Version}, stored.DefinitionRevision)
}

func (c *catalog) at(ctx context.Context, db *store.Store, conn store.Conn, key versionKey, revision int64) (*definition, error) {
	// A damaged row may be put right without a new revision.
	if def := c.known(key); def != nil && def.revision == revision && (def.unreadable == nil || uptime()-def.readAt < storedFor) {
		return def, def.unreadable
	}
	return c.read(ctx, db, conn, key)
}

type soleVersion struct {
	version int
	readAt  time.Duration
}

// choose turns version 0 into a version. Among several it asks every time: a saga
// given to one that was rolled back a moment ago would wait for good.
func (c *catalog) choose(ctx context.Context, db *store.Store, conn store.Conn, name string, version int) (int, error) {
	if version != 0 {
		return version, nil
	}
	if sole, ok := c.only.Load(name); ok && uptime()-sole.(soleVersion).readAt < storedFor {
		return sole.(soleVersion).version, nil
	}
	version, others, err := db.DefaultVersion(ctx, conn, payload.Clean(name))
	if err == nil && version != 0 && !others {
		c.only.Store(name, soleVersion{version, uptime()})
	}
	return version, err
}

func (c *catalog) read(ctx context.Context, db *store.Store, conn store.Conn, key versionKey) (*definition, error) {
	row, err := db.Definition(ctx, conn, payload.Clean(key.name), key.version)
	own := c.own[key]
	switch {
	case err != nil:
		return nil, err
	case row == nil && own != nil: // the caller's snapshot is older than the row
		return c.known(key), nil
	case row == nil:
		return nil, unknownSaga(ctx, db, conn, key)
	}
	def := &definition{revision: row.Revision, queue: store.QueueName(key.name, key.version), limits: c.limits, readAt: uptime()}
	switch {
	case own != nil:
		// The steps and policies are the code's, whatever is stored.
		def.code, def.own = own.code, own.own
		def.plan = plan.New(row.Shapes.Widen(own.own.Plan, cmp.Or(row.Plan, c.known(key).plan.Plan)))
		def.wider = len(own.own.Breaks(def.plan, nil)) > 0 || len(opaqueOutputs(own.own)) > 0
	case row.Unreadable != nil:
		def.unreadable = fmt.Errorf("%w: %w", machine.ErrInvalid, row.Unreadable)
	default:
		l := &def.limits
		def.plan, l.Input, l.Ref = plan.New(row.Plan), row.MaxInput, row.MaxRef
		l.Output, l.Signal = cmp.Or(row.MaxOutput, l.Output), cmp.Or(row.MaxSignal, l.Signal)
	}
	c.stored.Store(key, def)
	return def, def.unreadable
}

func unknownSaga(ctx context.Context, db *store.Store, conn store.Conn, key versionKey) error {
	known, err := db.Known(ctx, conn)
	if err != nil {
		return err
	}
	asked := fmt.Sprintf("%.100q", key.name)
	if key.version != 0 {
		asked += fmt.Sprintf(" v%d", key.version)
	}
	return fmt.Errorf("%w: %s; add it to Config.Sagas, or start a worker that has it (known: %s)",
		ErrUnknownSaga, asked, cmp.Or(strings.Join(known, ", "), "none"))
}

// KnownLimits returns the limits on the sagas of a plan that this engine has given out.
func (e *Engine) KnownLimits(p *saga.Plan) jobtype.Limits {
	return e.catalog.known(versionKey{p.Name, p.Version}).limits
}
