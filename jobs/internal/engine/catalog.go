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
	"github.com/oxbow/oxbow/saga"
)

// definition is one version of a saga, with its code if this process has it.
type definition struct {
	plan  *plan.Plan
	queue string
	code  saga.Runnable

	readAt                time.Duration // for a stored plan
	lastEnqueue, lastWake atomic.Int64
}

type versionKey struct {
	name    string
	version int
}

// catalog finds definitions: this process's own first, then stored ones.
type catalog struct {
	own    map[versionKey]*definition
	sorted []*definition
	stored sync.Map
}

// storedFor is how long a stored plan is trusted. A deploy may change its policies.
const storedFor = 2 * time.Second

func newCatalog(sagas []saga.Runnable, limits Limits) (*catalog, error) {
	c := &catalog{own: map[versionKey]*definition{}}
	var mistakes []error
	for i, code := range sagas {
		if code == nil {
			mistakes = append(mistakes, fmt.Errorf("Config.Sagas[%d] is nil; make it with saga.Define", i))
			continue
		}
		plan, err := code.Plan()
		if err != nil {
			mistakes = append(mistakes, err)
			continue
		}
		key := versionKey{plan.Name, plan.Version}
		if c.own[key] != nil {
			mistakes = append(mistakes, fmt.Errorf("saga %q v%d is in Config.Sagas twice; give each definition its own name or version", plan.Name, plan.Version))
		}
		if steps := len(slices.Collect(plan.Steps())); steps > limits.Steps {
			mistakes = append(mistakes, fmt.Errorf("%w: saga %q v%d has %d steps and Limits.Steps is %d; use ForEach, split the saga or raise the limit",
				ErrLimit, plan.Name, plan.Version, steps, limits.Steps))
		}
		c.own[key] = newDefinition(plan, code)
		c.sorted = append(c.sorted, c.own[key])
	}
	slices.SortFunc(c.sorted, func(a, b *definition) int {
		return cmp.Or(strings.Compare(a.plan.Name, b.plan.Name), a.plan.Version-b.plan.Version)
	})
	return c, errors.Join(mistakes...)
}

func newDefinition(p *saga.Plan, code saga.Runnable) *definition {
	return &definition{plan: plan.New(p), queue: store.QueueName(p.Name, p.Version), code: code, readAt: uptime()}
}

// register stores this process's plans, refusing any that changed unsafely.
func (c *catalog) register(ctx context.Context, db *store.Store, limits Limits, replace bool) error {
	plans := make([]store.Registration, len(c.sorted))
	for i, def := range c.sorted {
		plans[i] = store.Registration{Plan: def.plan, MaxInput: limits.Input, MaxRef: limits.Ref}
	}
	return db.Register(ctx, plans, replace, func(p, stored *saga.Plan) error {
		breaks := plan.New(p).Breaks(plan.New(stored))
		if len(breaks) == 0 {
			return nil
		}
		return fmt.Errorf("%w: saga %q v%d differs from the stored v%d:\n  - %s\nGive the changed saga a new version, and keep v%d as it was until its sagas have finished",
			machine.ErrConflict, p.Name, p.Version, p.Version, strings.Join(breaks, "\n  - "), p.Version)
	})
}

// find returns a definition. Version 0 is the highest stored.
func (c *catalog) find(ctx context.Context, db *store.Store, conn store.Conn, name string, version int) (*definition, error) {
	if def := c.own[versionKey{name, version}]; def != nil {
		return def, nil
	}
	def, err := c.findStored(ctx, db, conn, name, version)
	if err != nil {
		return nil, err
	}
	return cmp.Or(c.own[versionKey{name, def.plan.Version}], def), nil
}

func (c *catalog) findStored(ctx context.Context, db *store.Store, conn store.Conn, name string, version int) (*definition, error) {
	key := versionKey{name, version}
	if cached, ok := c.stored.Load(key); ok && uptime()-cached.(*definition).readAt < storedFor {
		return cached.(*definition), nil
	}
	plan, err := db.Plan(ctx, conn, payload.Clean(name), version)
	if err != nil {
		return nil, err
	}
	if plan == nil {
		known, err := db.Known(ctx, conn)
		if err != nil {
			return nil, err
		}
		asked := fmt.Sprintf("%.100q", name)
		if version != 0 {
			asked += fmt.Sprintf(" v%d", version)
		}
		return nil, fmt.Errorf("%w: %s; add it to Config.Sagas, or start a worker that has it (known: %s)",
			ErrUnknownSaga, asked, cmp.Or(strings.Join(known, ", "), "none"))
	}
	def := newDefinition(plan, nil)
	c.stored.Store(key, def)
	return def, nil
}
