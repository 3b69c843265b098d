package jobs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Filter picks the sagas that match every field that is set.
type Filter struct {
	// Search is a saga's ID, a step's key or a whole ref, in which every space counts.
	Search  string
	Name    string
	Version int
	Status  saga.Status
	// Step is the name of the step that a saga is at or, once it has ended, of the one in its cause.
	Step string
	// Code is the code of its cause.
	Code string
	// From and To bound when it was created. To is not included.
	From, To time.Time
	// Retrying picks sagas with a step whose last attempt went wrong and that will be tried again.
	Retrying bool
	Overdue  bool
}

// Statuses lists every status, the unfinished ones first.
func Statuses() []saga.Status {
	return []saga.Status{saga.Running, saga.Compensating, saga.Stuck, saga.Completed, saga.Compensated, saga.Abandoned}
}

// AlertKinds lists every kind of alert.
func AlertKinds() []AlertKind { return append(slices.Clone(alertKinds), AlertOutbox) }

func (f Filter) check() error {
	switch {
	case f.Status != "" && !slices.Contains(Statuses(), f.Status):
		return fmt.Errorf("%w: %.40q is not a status; use one of %v", ErrInvalid, f.Status, Statuses())
	case f.Version < 0:
		return fmt.Errorf("%w: versions start at 1; use 0 for any", ErrInvalid)
	}
	return checkRange(f.From, f.To)
}

func checkRange(from, to time.Time) error {
	if !to.IsZero() && to.Before(from) {
		return fmt.Errorf("%w: the time range ends before it starts; swap from and to", ErrInvalid)
	}
	return nil
}

// String describes the filter in words.
func (f Filter) String() string {
	var parts []string
	add := func(set bool, part string) {
		if set {
			parts = append(parts, part)
		}
	}
	add(f.Status != "", string(f.Status))
	add(f.Retrying, "retrying")
	add(f.Overdue, "overdue")
	add(f.Name != "", f.Name)
	add(f.Version != 0, fmt.Sprint("v", f.Version))
	add(true, "sagas")
	add(f.Search != "", fmt.Sprintf("matching %q", f.Search))
	add(f.Step != "", "at "+plan.StepTitle(f.Step))
	add(f.Code != "", "with cause "+f.Code)
	add(!f.From.IsZero(), "from "+f.From.UTC().Format(time.RFC3339))
	add(!f.To.IsZero(), "before "+f.To.UTC().Format(time.RFC3339))
	return strings.Join(parts, " ")
}

// Summary is a saga in one line: its ID, Name, Version, Ref, Status and Revision,
// the Step that it has been at Since, and the Code and Message of its cause.
type Summary = jobtype.Summary

// List returns the sagas that match, newest first.
func (c *Client) List(ctx context.Context, f Filter, p Paging) (*Page[Summary], error) {
	return c.list(ctx, f, p, false)
}

func (c *Client) list(ctx context.Context, f Filter, p Paging, oldestFirst bool) (*Page[Summary], error) {
	list := "sagas"
	if oldestFirst {
		list = "queue"
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	after, limit, err := p.openAtSaga(list)
	if err != nil {
		return nil, err
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	return searchPage(list, limit,
		func(s Summary) place { return place{text: s.ID} },
		func(s Summary) time.Time { return store.IDTime(s.ID) },
		func(want int) (found []Summary, reached *Summary, err error) {
			if found, after, err = db.List(ctx, store.Filter(f), after, oldestFirst, want); after != "" {
				reached = &Summary{ID: after}
			}
			if err == nil {
				err = redactRows(ctx, c, found, func(s *Summary) (string, *string) { return s.ID, &s.Message })
			}
			return found, reached, err
		})
}
