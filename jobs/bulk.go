package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/bulk"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Bulk is one Action on many sagas. Its State is one of the four below, and its
// Total is the sum of Done, Stale, NeedsForce, Refused and Remaining.
// Its fields are those of [jobtype.Bulk].
type Bulk = jobtype.Bulk

// The states of a [Bulk].
const (
	BulkPreviewed = "previewed"
	BulkRunning   = "running"
	BulkStopped   = "stopped"
	BulkDone      = "done"
)

// BulkItem is what became of one saga: its Result is one of [BulkResults], and
// its Message says why.
// Its fields are those of [jobtype.BulkItem].
type BulkItem = jobtype.BulkItem

// BulkResults lists what can become of a saga in a bulk action. One that has
// changed since it was seen is stale, and is left alone.
func BulkResults() []string {
	return []string{"pending", bulk.Done, bulk.Stale, bulk.NeedsForce, bulk.Refused, "skipped"}
}

// DefaultBulkRate is how many sagas a second a bulk action takes unless told otherwise.
const DefaultBulkRate = 20

// BulkStart is how to carry a preview out.
type BulkStart struct {
	// Reason is required.
	Reason string
	// Rate is sagas a second over all processes, from 0.01 to 1,000. It defaults to 20.
	Rate float64
	// Output is the result that [BulkMarkDone] gives every saga. For several sagas, one
	// that has an ID or is bare text is [ErrInvalid], since it names a single effect.
	Output json.RawMessage
	// AllowEmpty confirms an Output that would be [ErrEmptyOutput].
	AllowEmpty bool
}

// StartBulk sets a preview going and returns at once. Any started client carries
// it out, as does [Client.DriveBulks], across restarts and acting on each saga
// at most once. Starting it a second time is [ErrConflict].
func (c *Client) StartBulk(ctx context.Context, id int64, start BulkStart) (*Bulk, error) {
	rate := cmp.Or(start.Rate, DefaultBulkRate)
	if math.IsNaN(rate) || rate < 0.01 || rate > 1000 {
		return nil, fmt.Errorf("%w: the rate must be from 0.01 to 1,000 sagas a second, not %v", ErrLimit, rate)
	}
	db, act, err := c.acting(ctx, start.Reason)
	if err != nil {
		return nil, err
	}
	draft, err := c.Bulk(ctx, id)
	if err != nil {
		return nil, err
	}
	var shape *payload.Shape
	switch action, forced := machine.ActionNamed(draft.Action); {
	case draft.Total == 0:
		err = fmt.Errorf("%w: the preview holds no sagas; change the filter and preview again", ErrInvalid)
	case action.TakesOutput:
		shape, err = c.checkBulkOutput(ctx, db, draft, start)
	default:
		err = action.Check(forced, start.Output)
	}
	if err != nil {
		return nil, err
	}
	if act.Reason, err = c.redactBulkReason(ctx, db, id, payload.Redact(act.Reason, shape.Secrets(start.Output)...)); err != nil {
		return nil, err
	}
	started, err := db.StartBulk(ctx, act, id, rate, start.Output)
	if err != nil {
		return nil, err
	}
	if !started {
		return nil, fmt.Errorf("%w: bulk action %d has already been started; preview again for a new one", ErrConflict, id)
	}
	return c.Bulk(ctx, id)
}

// checkBulkOutput refuses at the door what would be refused for every saga, and returns the output's shape.
func (c *Client) checkBulkOutput(ctx context.Context, db *store.Store, draft *Bulk, start BulkStart) (*payload.Shape, error) {
	id, output := draft.ID, start.Output
	items, err := db.BulkItems(ctx, id, "", "", bulkChecked)
	if err != nil {
		return nil, err
	}
	sagas := make([]Seen, len(items))
	for i, item := range items {
		sagas[i] = Seen{ID: item.SagaID, Revision: item.Revision}
	}
	preview, err := c.foresee(ctx, draft.Action, sagas)
	switch {
	case err != nil:
		return nil, err
	case len(output) == 0 && preview.NeedsOutput:
		return nil, fmt.Errorf("%w: marking these done needs the step's output, as JSON", ErrInvalid)
	case len(output) == 0:
		return nil, nil
	}
	if limit := cmp.Or(preview.maxOutput, c.engine.Config().Limits.Output); len(output) > limit {
		return nil, fmt.Errorf("%w: the output is %d bytes and Limits.Output is %d", ErrLimit, len(output), limit)
	}
	steps, err := db.BulkSteps(ctx, id)
	if err != nil {
		return nil, err
	}
	if len(steps) > 1 {
		return nil, fmt.Errorf("%w: one output cannot stand for both %s; take one step at a time", ErrInvalid, strings.Join(steps, " and "))
	}
	shape := plumbing.Unseal(preview.Output)
	if err := cmp.Or(shape.Check(output), payload.CheckUnmasked(shape, output)); err != nil {
		return nil, fmt.Errorf("%w: the output does not fit the step: %w", ErrShape, err)
	}
	if (preview.Ready > 1 || draft.Total > preview.Checked) && shape.NamesOne(output) {
		return nil, fmt.Errorf("%w: the output names one effect, which the undos and later steps of all %d sagas would take for their own; mark each done with its own output", ErrInvalid, draft.Total)
	}
	return shape, engine.CheckFilled(shape, output, start.AllowEmpty)
}

// StopBulk lets a bulk action take no more sagas. Those of the last tenth of a
// second may still be acted on. One that is not running is left as it is.
func (c *Client) StopBulk(ctx context.Context, id int64, reason string) (*Bulk, error) {
	db, act, err := c.acting(ctx, reason)
	if err == nil {
		act.Reason, err = c.redactBulkReason(ctx, db, id, act.Reason)
	}
	if err == nil {
		err = db.StopBulk(ctx, act, id)
	}
	if err != nil {
		return nil, err
	}
	return c.Bulk(ctx, id)
}

// Bulk returns a bulk action's progress, or [ErrNotFound]. It is kept for
// Config.Retention after it ends.
func (c *Client) Bulk(ctx context.Context, id int64) (*Bulk, error) {
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	found, err := db.Bulk(ctx, id)
	if err == nil && found == nil {
		err = fmt.Errorf("%w: there is no bulk action %d; a preview lasts an hour, so you may need to preview again", ErrNotFound, id)
	} else if err == nil {
		found.Reason = payload.Redact(found.Reason)
	}
	return found, err
}

// Bulks lists the bulk actions that were started, newest first.
func (c *Client) Bulks(ctx context.Context, p Paging) (*Page[Bulk], error) {
	before, limit, err := p.open("bulks")
	if err != nil {
		return nil, err
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	found, err := db.Bulks(ctx, cmp.Or(before.number, math.MaxInt64), limit+1)
	if err != nil {
		return nil, err
	}
	for i := range found {
		found[i].Reason = payload.Redact(found[i].Reason)
	}
	return pageOf("bulks", found, limit, func(b Bulk) place { return place{number: b.ID} }), nil
}

// BulkItems lists a bulk action's sagas in the order that it takes them, oldest
// first. A result that is not empty picks only those that have it.
func (c *Client) BulkItems(ctx context.Context, id int64, result string, p Paging) (*Page[BulkItem], error) {
	if result != "" && !slices.Contains(BulkResults(), result) {
		return nil, fmt.Errorf("%w: %.40q is not a result; use one of %v", ErrInvalid, result, BulkResults())
	}
	after, limit, err := p.openAtSaga("items")
	if err != nil {
		return nil, err
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	items, err := db.BulkItems(ctx, id, result, after, limit+1)
	if err == nil && len(items) == 0 {
		_, err = c.Bulk(ctx, id)
	}
	if err != nil {
		return nil, err
	}
	return pageOf("items", items, limit, func(item BulkItem) place { return place{text: item.SagaID} }), nil
}

// DriveBulks carries out bulk actions until ctx ends, and then returns nil. It is
// for a process that is not started, and rides out the database's outages once
// it has checked the schema.
func (c *Client) DriveBulks(ctx context.Context) error {
	db, err := c.engine.Store(ctx)
	if err != nil {
		return err
	}
	bulk.Drive(ctx, &engine.Host{Engine: c.engine, Store: db, Logger: c.engine.Config().Logger})
	return nil
}
