package api

import (
	"cmp"
	"context"
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

func (s *server) needOutbox(next echo.HandlerFunc) echo.HandlerFunc {
	if s.Outbox != nil {
		return next
	}
	return func(echo.Context) error {
		return fmt.Errorf("%w: this server has no outbox; set web.Config.Outbox", jobs.ErrNotFound)
	}
}

func (s *server) outboxLag(c echo.Context) error { return reply(s.Outbox.Lag(ctxOf(c)))(c) }

func (s *server) outboxEvents(c echo.Context) error {
	parked, err := console.ParseBool(c.QueryParam("parked"))
	if err != nil {
		return err
	}
	read := s.Outbox.Held
	if parked {
		read = s.Outbox.Parked
	}
	return numbered(c, func(e outbox.HeldEvent) int64 { return e.Number }, func(after int64, limit int) ([]outbox.HeldEvent, error) {
		return read(ctxOf(c), outbox.Page{After: after, Limit: limit})
	})
}

func (s *server) outboxDecisions(c echo.Context) error {
	return numbered(c, func(d outbox.Decision) int64 { return d.Number }, func(after int64, limit int) ([]outbox.Decision, error) {
		return s.Outbox.Decisions(ctxOf(c), outbox.Page{After: after, Limit: limit})
	})
}

func (body Reason) by(c echo.Context) (outbox.By, error) {
	by := outbox.By{Actor: cmp.Or(jobs.ActorOf(ctxOf(c)), "application"), Reason: console.Trim(body.Reason)}
	return by, required("reason", by.Reason != "")
}

func (s *server) retryParked(c echo.Context, body Reason) error {
	by, err := body.by(c)
	if err != nil {
		return err
	}
	retried, err := s.Outbox.RetryParked(ctxOf(c), by)
	return reply(map[string]int{"retried": retried}, err)(c)
}

func decideEvent(decide func(context.Context, int64, outbox.By) error) func(echo.Context, Reason) error {
	return func(c echo.Context, body Reason) error {
		by, err := body.by(c)
		if err != nil {
			return err
		}
		return done(c, decide(ctxOf(c), number(c), by))
	}
}
