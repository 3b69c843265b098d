package api

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

func (s *server) stats(c echo.Context) error {
	window, err := console.ParseWindow(c.QueryParam("window"))
	if err != nil {
		return err
	}
	return reply(s.client.Stats(ctxOf(c), window))(c)
}

func (s *server) doctor(c echo.Context) error {
	checks := s.client.Doctor(ctxOf(c))
	for i, check := range checks {
		// The driver's error names the database's host and role.
		if check.Name == "connection" && check.Level != jobs.CheckOK {
			s.Logger.ErrorContext(ctxOf(c), "oxbow: Postgres does not answer", "error", check.Finding)
			checks[i].Finding = "Postgres does not answer. The server's log has the cause."
		}
	}
	return reply(jobs.Page[jobs.Check]{Items: checks}, nil)(c)
}

func switchDefinition(change func(ctx context.Context, name string, version int, reason string) error) func(echo.Context, DefinitionSwitch) error {
	return func(c echo.Context, body DefinitionSwitch) error {
		return done(c, change(ctxOf(c), console.Trim(body.Name), body.Version, body.Reason))
	}
}

func switchService(change func(ctx context.Context, name, reason string) error) func(echo.Context, ServiceSwitch) error {
	return func(c echo.Context, body ServiceSwitch) error {
		return done(c, change(ctxOf(c), console.Trim(body.Name), body.Reason))
	}
}

func (s *server) audit(c echo.Context) error {
	filter, err := console.ParseAuditFilter(c.QueryParams(), time.Now())
	if err != nil {
		return err
	}
	return paged(c, func(p jobs.Paging) (*jobs.Page[jobs.AuditEntry], error) { return s.client.Audit(ctxOf(c), filter, p) })
}

func (s *server) locks(c echo.Context) error {
	return paged(c, func(p jobs.Paging) (*jobs.Page[jobs.LockEntry], error) {
		return s.client.Locks(ctxOf(c), c.QueryParam("prefix"), p)
	})
}

func (s *server) alerts(c echo.Context) error {
	about, aboutErr := console.ParseAuditFilter(c.QueryParams(), time.Now())
	cleared, err := console.ParseBool(c.QueryParam("cleared"))
	if err = cmp.Or(aboutErr, err); err != nil {
		return err
	}
	kind := jobs.AlertKind(strings.ToLower(console.Trim(c.QueryParam("kind"))))
	return numbered(c, func(a jobs.Alert) int64 { return a.ID }, func(after int64, limit int) ([]jobs.Alert, error) {
		return s.client.Alerts(ctxOf(c), jobs.AlertFilter{SagaID: about.SagaID, Kind: kind, Cleared: cleared, After: after, Limit: limit})
	})
}

func (s *server) acknowledge(c echo.Context, body Reason) error {
	return done(c, s.client.AcknowledgeAlert(ctxOf(c), number(c), body.Reason))
}

func (s *server) waiting(c echo.Context) error {
	return paged(c, func(p jobs.Paging) (*jobs.Page[jobs.WaitingLine], error) {
		return s.client.Waiting(ctxOf(c), console.ParseWaitingFilter(c.QueryParams()), p)
	})
}
