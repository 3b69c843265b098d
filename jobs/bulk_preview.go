package jobs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/filter"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/jobs/internal/bulk"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// BulkAction is what a bulk action does to each saga. Where several steps of a
// saga are stuck, it acts on the one in the saga's cause.
type BulkAction string

// The bulk actions.
const (
	BulkRetry       = BulkAction(Retry)
	BulkForceRetry  = BulkAction("force_retry")
	BulkMarkDone    = BulkAction(MarkDone)
	BulkMarkNotDone = BulkAction(MarkNotDone)
	BulkAbandon     = BulkAction(Abandon)
	BulkCancel      = BulkAction(Cancel)
)

// BulkActions lists the bulk actions.
func BulkActions() []BulkAction {
	var names []BulkAction
	for _, action := range machine.Actions() {
		if names = append(names, BulkAction(action.Name)); action.Forced != "" {
			names = append(names, BulkAction(action.Forced))
		}
	}
	return names
}

// Seen is a saga's ID with the Revision that an operator saw.
// Its fields are those of [jobtype.Seen].
type Seen = jobtype.Seen

// BulkRequest chooses sagas in one of two ways.
type BulkRequest struct {
	Action BulkAction
	// Sagas is a selection.
	Sagas []Seen
	// Filter picks all unfinished sagas that match now.
	Filter *Filter
}

// BulkPreview says what starting a bulk action would do.
type BulkPreview struct {
	// Bulk has the ID to start it by, and the Total.
	Bulk *Bulk `json:"bulk"`
	// More means that the filter matches more than the oldest 50,000, which is
	// what one bulk action takes.
	More bool `json:"more,omitempty"`
	// Checked is how many of the sagas were looked at closely: all, or 200 spread
	// evenly. It is the sum of the four counts after it.
	Checked    int `json:"checked"`
	Ready      int `json:"ready"`
	Stale      int `json:"stale"`
	NeedsForce int `json:"needs_force"`
	Refused    int `json:"refused"`
	// Output is the shape of the output that [BulkMarkDone] needs, if NeedsOutput.
	NeedsOutput bool        `json:"needs_output,omitempty"`
	Output      *saga.Shape `json:"output,omitempty"`
	// Sample has up to five sagas for each Result that is expected. The Message of
	// one that would be done says what will happen.
	Sample []BulkItem `json:"sample"`

	maxOutput int
}

const maxBulk, bulkChecked, bulkSampled = 50_000, 200, 5

// PreviewBulk fixes which sagas a bulk action covers, and at which revisions, and
// changes none of them. Pass the preview's ID to [Client.StartBulk] within an hour.
func (c *Client) PreviewBulk(ctx context.Context, req BulkRequest) (*BulkPreview, error) {
	if !slices.Contains(BulkActions(), req.Action) {
		return nil, fmt.Errorf("%w: %.40q is not a bulk action; use one of %v", ErrInvalid, req.Action, BulkActions())
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	sagas, scope, err := req.choose(ctx, db)
	if err != nil {
		return nil, err
	}
	more := len(sagas) > maxBulk
	sagas = sagas[:min(len(sagas), maxBulk)]
	preview, err := c.foresee(ctx, string(req.Action), sagas)
	if err != nil {
		return nil, err
	}
	id, err := db.DraftBulk(ctx, string(req.Action), payload.Clean(scope), engine.Named(ctx).Actor, sagas)
	if err != nil {
		return nil, err
	}
	preview.More = more
	preview.Bulk, err = c.Bulk(ctx, id)
	return preview, err
}

func (req BulkRequest) choose(ctx context.Context, db *store.Store) (sagas []Seen, scope string, err error) {
	switch {
	case (req.Filter == nil) == (len(req.Sagas) == 0):
		return nil, "", fmt.Errorf("%w: choose sagas either by selecting some or by a filter", ErrInvalid)
	case len(req.Sagas) > maxBulk:
		return nil, "", fmt.Errorf("%w: a bulk action takes up to %d sagas; split the selection", ErrLimit, maxBulk)
	case req.Filter != nil:
		if err = filter.Sagas.Check(*req.Filter); err == nil {
			err = checkSearch(ctx, db, *req.Filter)
		}
		if err == nil {
			sagas, err = db.Unfinished(ctx, *req.Filter, maxBulk+1)
		}
		return sagas, req.Filter.String(), err
	}
	named := map[string]bool{}
	for _, seen := range req.Sagas {
		id := store.ID(seen.ID)
		if !id.Valid {
			return nil, "", fmt.Errorf("%w: %.60q is not a saga's ID", ErrInvalid, seen.ID)
		}
		if seen.ID = id.String(); !named[seen.ID] {
			sagas, named[seen.ID] = append(sagas, seen), true
		}
	}
	return sagas, "a selection", nil
}

// checkSearch refuses to act on a search that could mean either of two sagas, or that only resembles an ID.
func checkSearch(ctx context.Context, db *store.Store, f Filter) error {
	if f.Search == "" {
		return nil
	}
	found, _, err := db.List(ctx, Filter{Search: f.Search, Name: f.Name}, "", false, maxPageSize)
	for _, s := range found {
		if s.Ref != f.Search && (len(found) > 1 || !strings.EqualFold(s.ID, f.Search)) {
			return fmt.Errorf("%w: %.300q could mean saga %s or be another saga's ref; select the one that you mean", ErrInvalid, f.Search, s.ID)
		}
	}
	return err
}

func (c *Client) foresee(ctx context.Context, action string, sagas []Seen) (*BulkPreview, error) {
	p := &BulkPreview{Checked: min(len(sagas), bulkChecked), Sample: []BulkItem{}}
	ids, revisions := make([]string, p.Checked), make([]int64, p.Checked)
	for i := range p.Checked {
		seen := sagas[i*len(sagas)/p.Checked]
		ids[i], revisions[i] = seen.ID, seen.Revision
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	stories, err := c.engine.Outlines(ctx, db.Direct(), ids)
	if err != nil {
		return nil, err
	}
	counts := map[string]*int{bulk.Done: &p.Ready, bulk.Stale: &p.Stale, bulk.NeedsForce: &p.NeedsForce, bulk.Refused: &p.Refused}
	for i, story := range stories {
		choice, refusal := bulk.Judge(story, revisions[i], action)
		item := BulkItem{SagaID: ids[i], Revision: revisions[i], Result: bulk.ResultOf(refusal), Message: choice.Effect}
		if story != nil {
			item.Ref = story.Run.Ref
		}
		if refusal != nil {
			item.Message = refusal.Error()
		} else if choice.NeedsOutput {
			p.maxOutput = c.engine.KnownLimits(story.Plan).Output
			p.NeedsOutput, p.Output = true, story.Plan.Step(address.Name(choice.Step)).Output
		}
		if *counts[item.Result]++; *counts[item.Result] <= bulkSampled {
			p.Sample = append(p.Sample, item)
		}
	}
	return p, nil
}
