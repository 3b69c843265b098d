package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/schema"
	"github.com/oxbow/oxbow/jobs"
)

// problem is an error as RFC 9457 has it.
type problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Code is what a program should go by.
	Code string `json:"code"`
}

var (
	errMalformed = errors.New("malformed request")
	errMediaType = errors.New("unsupported media type")
)

// kinds are tried in order, so the narrower come first.
var kinds = []struct {
	err    error
	status int
	code   string
}{
	{errMalformed, http.StatusBadRequest, "malformed"},
	{errMediaType, http.StatusUnsupportedMediaType, "malformed"},
	{jobs.ErrNotFound, http.StatusNotFound, "not_found"},
	{outbox.ErrNotHeld, http.StatusNotFound, "not_found"},
	{jobs.ErrStale, http.StatusConflict, "stale"},
	{jobs.ErrConflict, http.StatusConflict, "conflict"},
	{jobs.ErrTooLate, http.StatusConflict, "too_late"},
	{jobs.ErrNeedsForce, http.StatusConflict, "needs_force"},
	{jobs.ErrUnknownSaga, http.StatusUnprocessableEntity, "unknown_saga"},
	{jobs.ErrUnknownSignal, http.StatusUnprocessableEntity, "unknown_signal"},
	{jobs.ErrEmptyOutput, http.StatusUnprocessableEntity, "empty_output"},
	{jobs.ErrShape, http.StatusUnprocessableEntity, "wrong_shape"},
	{jobs.ErrLimit, http.StatusUnprocessableEntity, "over_limit"},
	{jobs.ErrInvalid, http.StatusUnprocessableEntity, "invalid"},
	{schema.ErrMissing, http.StatusServiceUnavailable, "unavailable"},
	{schema.ErrOutdated, http.StatusServiceUnavailable, "unavailable"},
	{schema.ErrNewer, http.StatusServiceUnavailable, "unavailable"},
}

// problemOf keeps the text of an unexpected error, which may name hosts and roles, out of the reply.
func problemOf(err error) (p problem, expected bool) {
	for _, kind := range kinds {
		if errors.Is(err, kind.err) {
			return problem{Status: kind.status, Code: kind.code, Detail: err.Error()}, true
		}
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		detail := fmt.Sprintf("the body is over %d bytes; send less, or raise web.Config.MaxRequestBytes", tooLarge.Limit)
		return problem{Status: http.StatusRequestEntityTooLarge, Code: "over_limit", Detail: detail}, true
	}
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		return problem{Status: routing.Code, Code: "no_route", Detail: "no route has this method and path; they are listed in " + Base + "/openapi.yaml"}, true
	}
	if store.Transient(err) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return problem{Status: http.StatusServiceUnavailable, Code: "unavailable", Detail: "the database did not answer, so a change may or may not have been made; it is safe to try again"}, false
	}
	return problem{Status: http.StatusInternalServerError, Code: "internal", Detail: "something went wrong; the server's log has the cause"}, false
}

func (s *server) writeProblem(err error, c echo.Context) {
	p, expected := problemOf(err)
	if r := c.Request(); !expected && r.Context().Err() == nil {
		s.Logger.ErrorContext(r.Context(), "oxbow: an API request failed", "method", r.Method, "route", c.Path(), "error", err)
	}
	if c.Response().Committed {
		return
	}
	p.Type, p.Title, p.Detail = "about:blank", http.StatusText(p.Status), strings.ReplaceAll(p.Detail, "\n", "; ")
	c.Response().Header().Set(echo.HeaderContentType, "application/problem+json")
	_ = c.JSON(p.Status, p) // a failure means that the caller has gone
}
