package pages

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

func bulkPath(b *jobs.Bulk) string { return "/bulk/" + strconv.FormatInt(b.ID, 10) }

func bulkLink(ctx context.Context, b *jobs.Bulk) string { return ui.Link(ctx, bulkPath(b)) }

func bulkTitle(b *jobs.Bulk) string { return ui.Words(b.Action) + ": " + ui.Count(b.Total, "saga") }

// previewBulk answers with the preview itself, whose findings are not stored.
func previewBulk(r *request) (string, error) {
	req, err := r.bulkRequest()
	if err != nil {
		return "", err
	}
	preview, err := r.client.PreviewBulk(r.ctx, req)
	if err != nil {
		return "", err
	}
	r.view.Path, r.view.Query, r.view.Done = bulkPath(preview.Bulk), nil, nil
	return "", r.show(http.StatusOK, func(*request) (templ.Component, error) { return previewPage(preview), nil })
}

func (r *request) bulkRequest() (req jobs.BulkRequest, err error) {
	if req.Action, err = console.ParseBulkAction(r.field("decision")); err != nil {
		return req, err
	}
	if req.Action == "" {
		return req, mistake("Choose what to do to the sagas.")
	}
	var f jobs.Filter
	switch r.word("scope") {
	case "group":
		f, err = jobs.GroupFilter(r.view.Query.Get("id"))
	case "filter":
		f, err = console.ParseFilter(r.view.Query, r.view.Now)
	default:
		req.Sagas, err = r.selection()
		return req, err
	}
	req.Filter = &f
	return req, err
}

// selection reads the ticked sagas, each with the revision that its row showed.
func (r *request) selection() (sagas []jobs.Seen, err error) {
	for _, value := range r.http.Request().PostForm["seen"] {
		id, digits, _ := strings.Cut(value, " ")
		revision, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return nil, garbled
		}
		sagas = append(sagas, jobs.Seen{ID: id, Revision: revision})
	}
	if len(sagas) == 0 {
		return nil, mistake("No saga is ticked. Tick some, or preview for all that match.")
	}
	return sagas, nil
}

func (r *request) bulkID() (int64, error) {
	id, err := console.ParseNumber(r.http.Param("id"))
	if err != nil {
		return 0, echo.ErrNotFound
	}
	return id, nil
}

func showBulks(r *request) (templ.Component, error) {
	page, err := r.client.Bulks(r.ctx, r.paging(rowsPerPage))
	return bulksPage(page), err
}

func showBulk(r *request) (templ.Component, error) {
	id, err := r.bulkID()
	if err != nil {
		return nil, err
	}
	bulk, err := r.client.Bulk(r.ctx, id)
	if err != nil {
		return nil, err
	}
	result, err := console.OneOf("result", r.param("result"), jobs.BulkResults())
	if err != nil {
		return nil, err
	}
	items, err := r.client.BulkItems(r.ctx, id, result, r.paging(rowsPerPage))
	return bulkPage(bulk, result, items), err
}

func startBulk(r *request, reason string) (string, error) {
	id, err := r.bulkID()
	if err != nil {
		return "", err
	}
	bulk, err := r.client.Bulk(r.ctx, id)
	if err != nil {
		return "", err
	}
	if isForced(bulk) && r.word("force") != "true" {
		return "", mistake("A forced retry can repeat an effect. Check with the service, then tick the box.")
	}
	start := jobs.BulkStart{Reason: reason, AllowEmpty: r.word("as_is") == "true"}
	if start.Rate, err = strconv.ParseFloat(r.field("rate"), 64); err != nil || start.Rate <= 0 {
		return "", mistake("Give the pace as a plain number above 0, such as 20 or 0.5, with no commas.")
	}
	if r.field("json") != "" {
		if start.Output, err = r.json(); err != nil {
			return "", err
		}
	}
	_, err = r.client.StartBulk(r.ctx, id, start)
	return ui.Here(r.ctx), err
}

func stopBulk(r *request, reason string) (string, error) {
	id, err := r.bulkID()
	if err == nil {
		_, err = r.client.StopBulk(r.ctx, id, reason)
	}
	return r.done("stopped", err)
}

func isForced(b *jobs.Bulk) bool {
	_, forced := machine.ActionNamed(b.Action)
	return forced
}

func takesOutput(b *jobs.Bulk) bool {
	action, _ := machine.ActionNamed(b.Action)
	return action.TakesOutput
}

func startForm(b *jobs.Bulk) ui.Form {
	f := ui.Form{Do: "start", Confirm: "Start on " + ui.Count(b.Total, "saga")}
	if action, forced := machine.ActionNamed(b.Action); forced || !action.Mild {
		f.Tone = ui.Danger
	}
	return f
}

var stopForm = ui.Form{
	Do: "stop", Label: "Stop", Confirm: "Stop now", Tone: ui.Danger,
	Effect: "Takes no more sagas. Those already acted on stay as they are.",
}

// timeFor is how long n sagas take at a rate.
func timeFor(n int, rate float64) string {
	return ui.Span(time.Duration(float64(n) / rate * float64(time.Second)))
}

// resultBadge says what became, or would become, of a saga in a bulk action.
func resultBadge(result string) (ui.Look, string) {
	switch result {
	case "stale":
		return ui.LookOf("skipped"), "Changed since"
	case "needs_force":
		return ui.LookOf("in_doubt"), "Needs force"
	}
	return ui.LookOf(result), ui.Words(result)
}
