package api

import (
	"cmp"
	"context"

	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

// A schedule's ID is never part of a path, since it may hold slashes and proxies rewrite those.

func (s *server) schedules(c echo.Context) error {
	filter, err := console.ParseScheduleFilter(c.QueryParams())
	if err != nil {
		return err
	}
	return paged(c, func(p jobs.Paging) (*jobs.Page[jobs.ScheduleSummary], error) {
		return s.client.Schedules(ctxOf(c), filter, p)
	})
}

func (s *server) oneSchedule(c echo.Context) error {
	return reply(s.client.GetSchedule(ctxOf(c), c.QueryParam("id")))(c)
}

func (s *server) schedule(c echo.Context, body NewSchedule) error {
	anchor, err := console.ParseAnchor(body.Anchor)
	err = cmp.Or(err, required("name", body.Name != ""), required("input", body.Input != nil), required("reason", console.Trim(body.Reason) != ""))
	if err != nil {
		return err
	}
	return done(c, s.client.Schedule(ctxOf(c), jobs.Schedule{
		ID: string(body.ID), Cron: body.Cron, Zone: console.Trim(body.Zone), Anchor: anchor, LatestOnly: body.LatestOnly, Reason: body.Reason,
		Request: saga.Request{Name: body.Name, Version: body.Version, Input: body.Input, Tenant: string(body.Tenant), Priority: int(body.Priority)},
	}))
}

func switchSchedule(change func(ctx context.Context, id, reason string) error) func(echo.Context, ScheduleSwitch) error {
	return func(c echo.Context, body ScheduleSwitch) error {
		return done(c, change(ctxOf(c), string(body.ID), body.Reason))
	}
}

func (s *server) resumeSchedule(c echo.Context, body ScheduleResumption) error {
	missed, err := console.ParseMissed(body.Missed)
	if err != nil {
		return err
	}
	return done(c, s.client.ResumeSchedule(ctxOf(c), string(body.ID), missed, body.Reason))
}
