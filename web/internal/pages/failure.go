package pages

import (
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/web/internal/ui"
)

// explain gives the status and the words for an error. The text of one that it
// does not know may name hosts and roles, and is never shown.
func explain(err error) (status int, why string) {
	if slip, ok := errors.AsType[mistake](err); ok {
		return http.StatusUnprocessableEntity, string(slip)
	}
	if tooBig, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return http.StatusRequestEntityTooLarge, "The form is over " + ui.Count(tooBig.Limit, "byte") + ". Go back and send less."
	}
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		return routing.Code, "There is no such page. Check the address, or pick a section."
	}
	switch {
	case errors.Is(err, jobs.ErrStale):
		return http.StatusConflict, "The saga changed after you opened the page. This is how it stands now: read it again, then decide."
	case errors.Is(err, outbox.ErrNotHeld):
		return http.StatusConflict, "That event has been published or discarded meanwhile."
	case errors.Is(err, jobs.ErrNotFound):
		return http.StatusNotFound, sentence(err)
	case errors.Is(err, jobs.ErrConflict), errors.Is(err, jobs.ErrTooLate), errors.Is(err, jobs.ErrNeedsForce):
		return http.StatusConflict, sentence(err)
	case errors.Is(err, jobs.ErrInvalid):
		return http.StatusUnprocessableEntity, sentence(err)
	case errors.Is(err, migrations.ErrMissing), errors.Is(err, migrations.ErrOutdated), errors.Is(err, migrations.ErrNewer):
		return http.StatusServiceUnavailable, sentence(err)
	}
	return http.StatusInternalServerError, "Oxbow could not reach or read its database. The application's log has the error, and oxbow doctor checks the set-up."
}

// sentence drops the name of an error's kind, which is for programs.
func sentence(err error) string {
	text := err.Error()
	for _, kind := range []error{
		jobs.ErrNotFound, jobs.ErrConflict, jobs.ErrTooLate, jobs.ErrNeedsForce, jobs.ErrInvalid,
		jobs.ErrUnknownSaga, jobs.ErrUnknownSignal, jobs.ErrShape, jobs.ErrLimit, jobs.ErrEmptyOutput,
	} {
		if errors.Is(err, kind) {
			text = strings.ReplaceAll(text, kind.Error()+": ", "")
		}
	}
	return ui.Capital(strings.TrimSuffix(strings.ReplaceAll(text, "\n", "; "), ".")) + "."
}

func (s *site) fail(err error, c echo.Context) {
	r := s.request(c)
	status, why := explain(err)
	if status == http.StatusInternalServerError && r.ctx.Err() == nil {
		s.Logger.ErrorContext(r.ctx, "oxbow: the dashboard could not answer", "route", c.Path(), "error", err)
	}
	if c.Response().Committed {
		return
	}
	r.view.Done = nil
	_ = r.render(status, failurePage(status, why, c.Request().Method == http.MethodPost, c.Request().PostForm)) // a failure means that the browser has gone
}
