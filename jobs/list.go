package jobs

import (
	"context"
	"slices"
	"time"

	"github.com/oxbow/oxbow/internal/filter"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Filter picks the sagas that match every field that is set.
// Its fields are those of [jobtype.Filter].
type Filter = jobtype.Filter

// Statuses lists every status, the unfinished ones first.
func Statuses() []saga.Status { return filter.Statuses() }

// AlertKinds lists every kind of alert.
func AlertKinds() []AlertKind { return append(slices.Clone(alertKinds), AlertOutbox) }

// Summary is a saga in one line: its ID, Name, Version, Ref, Status and Revision,
// the Step that it has been at Since, and the Code and Message of its cause.
// Its fields are those of [jobtype.Summary].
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
	if err := filter.Sagas.Check(f); err != nil {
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
			if found, after, err = db.List(ctx, f, after, oldestFirst, want); after != "" {
				reached = &Summary{ID: after}
			}
			if err == nil {
				err = redactCauses(ctx, c, found, func(s *Summary) (string, *string, *string) { return s.ID, &s.Code, &s.Message })
			}
			return found, reached, err
		})
}
