package pages

import (
	"context"

	"github.com/a-h/templ"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

func showWaiting(r *request) (templ.Component, error) {
	filter := console.ParseWaitingFilter(r.view.Query)
	page, err := listed(r, nil, func() (*jobs.Page[jobs.WaitingLine], error) {
		return r.client.Waiting(r.ctx, filter, r.paging(rowsPerPage))
	})
	return waitingPage(filter, page), err
}

// remedyLink is the page on which to see to what a line waits for.
func remedyLink(ctx context.Context, line jobs.WaitingLine) string {
	switch line.For {
	case jobs.ForService:
		return ui.Link(ctx, "/services")
	case jobs.ForResume:
		return ui.Link(ctx, "/definitions")
	default:
		return ui.Link(ctx, "/workers")
	}
}

func jobsIn(line jobs.WaitingLine) string {
	if line.AtLeast {
		return ui.Number(line.Jobs) + "+"
	}
	return ui.Number(line.Jobs)
}

func cutShort(line jobs.WaitingLine) bool { return line.AtLeast }
