package pages

import (
	"context"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

const rowsPerPage = 50

func showSagas(r *request) (templ.Component, error) {
	f, err := console.ParseFilter(r.view.Query, r.view.Now)
	page, err := listed(r, err, func() (*jobs.Page[jobs.Summary], error) { return r.client.List(r.ctx, f, r.paging(rowsPerPage)) })
	var near []jobs.Summary
	if page != nil && len(page.Items) == 0 && f.Search != "" {
		near, err = console.Near(r.ctx, r.client, f.Search, f.Name)
	}
	return sagasPage(f, page, near), err
}

// find goes straight to the saga, and for a key to its step, if only one can be meant.
func find(r *request) (templ.Component, error) {
	text := r.view.Query.Get("q")
	next := ui.Link(r.ctx, "/sagas", "q", text)
	if text == "" {
		return nil, r.redirect(next)
	}
	byRef, byID, err := console.Lookup(r.ctx, r.client, text, r.param("name"))
	found := slices.Concat(byRef, byID)
	if id, notID := console.ParseID(text); err == nil && notID == nil && len(found) == 0 {
		// An ID that was pasted with space or quotes is still that ID, unless it is also some saga's ref.
		found, err = console.Near(r.ctx, r.client, text, r.param("name"))
		if len(found) == 1 && found[0].ID != id {
			found = nil
		}
	}
	if err != nil {
		return nil, err
	}
	if len(found) == 1 {
		id, step := found[0].ID, ""
		if key, err := console.ParseKey(text); err == nil && strings.HasPrefix(key, id) {
			step = strings.Split(key, ":")[1]
		}
		next = ui.Link(r.ctx, "/sagas/"+id, "step", step)
	}
	return nil, r.redirect(next)
}

// filterLink is the address of the sagas that match f.
func filterLink(ctx context.Context, f jobs.Filter) string {
	return strings.TrimSuffix(ui.Link(ctx, "/sagas")+"?"+console.FilterValues(f).Encode(), "?")
}

func anyUnfinished(page *jobs.Page[jobs.Summary]) bool {
	return slices.ContainsFunc(page.Items, func(s jobs.Summary) bool { return !s.Status.Finished() })
}

// ticked reports whether a box was ticked in a selection that was turned down.
func ticked(ctx context.Context, value string) bool {
	refusal := ui.ViewOf(ctx).Refused
	return refusal != nil && slices.Contains(refusal.Typed["seen"], value)
}
