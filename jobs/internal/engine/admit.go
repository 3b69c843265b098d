package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/tracing"
	"github.com/oxbow/oxbow/saga"
)

// insertion is a checked request.
type insertion struct {
	store.NewSaga
	def *definition
}

// Admit checks a request as Enqueue would, for a caller that stores it itself,
// and fills in its version. It reads definitions through conn.
func (e *Engine) Admit(ctx context.Context, db *store.Store, conn store.Conn, req saga.Request) (saga.Request, error) {
	in, err := e.checkRequest(ctx, db, conn, req)
	return in.Request, err
}

func (e *Engine) checkRequest(ctx context.Context, db *store.Store, conn store.Conn, req saga.Request) (insertion, error) {
	def, err := e.catalog.find(ctx, db, conn, req.Name, req.Version)
	if err != nil {
		return insertion{}, err
	}
	in, refusal := def.admit(ctx, req)
	if refusal == nil {
		return in, nil
	}
	// Another build may just have added the field, or raised the limit.
	if def, err = e.catalog.latest(ctx, db, conn, req.Name, def.plan.Version); err != nil {
		return insertion{}, err
	}
	return def.admit(ctx, req)
}

const maxTenant = 255

func (def *definition) admit(ctx context.Context, req saga.Request) (insertion, error) {
	limits := def.limits
	switch {
	case len(req.Ref) > limits.Ref:
		return insertion{}, fmt.Errorf("%w: the ref is %d bytes and Limits.Ref is %d; use a shorter one", ErrLimit, len(req.Ref), limits.Ref)
	case !payload.Printable(req.Ref, limits.Ref):
		return insertion{}, fmt.Errorf("%w: the ref %q is empty or not printable UTF-8; use something like an order number", machine.ErrInvalid, req.Ref)
	case req.Tenant != "" && !payload.Printable(req.Tenant, maxTenant):
		return insertion{}, fmt.Errorf("%w: the tenant %.300q is not up to %d bytes of printable UTF-8; use something like an account's ID", machine.ErrInvalid, req.Tenant, maxTenant)
	case req.Priority < saga.Low || req.Priority > saga.High:
		return insertion{}, fmt.Errorf("%w: the priority is %d; use -1 for low, 0 for normal or 1 for high", machine.ErrInvalid, req.Priority)
	case req.StartAt.After(time.Now().AddDate(100, 0, 0)):
		return insertion{}, fmt.Errorf("%w: the start time is more than 100 years away; pass an earlier one", machine.ErrInvalid)
	case req.StartAt.Before(time.Unix(1, 0)):
		req.StartAt = time.Time{}
	}
	if err := withinSize("input", len(req.Input), limits.Input, "Input"); err != nil {
		return insertion{}, err
	}
	if err := cmp.Or(plan.CheckInput(def.plan.Plan, req), payload.CheckUnmasked(def.plan.Input, req.Input)); err != nil {
		return insertion{}, fmt.Errorf("%w: the input does not fit saga %q v%d: %w", ErrShape, def.plan.Name, def.plan.Version, err)
	}
	req.Version = def.plan.Version
	return insertion{NewSaga: store.NewSaga{Request: req, Trace: tracing.Of(ctx), By: AuthorOf(ctx)}, def: def}, nil
}
