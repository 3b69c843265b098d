package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

func (s *server) list(c echo.Context) error {
	filter, err := console.ParseFilter(c.QueryParams(), time.Now())
	if err != nil {
		return err
	}
	return paged(c, func(p jobs.Paging) (*jobs.Page[jobs.Summary], error) { return s.client.List(ctxOf(c), filter, p) })
}

func (s *server) enqueue(c echo.Context, body Enqueue) error {
	startAt, err := console.ParseFutureTime(body.StartAt, time.Now())
	if err = cmp.Or(err, required("name", body.Name != ""), required("input", body.Input != nil)); err != nil {
		return err
	}
	run, err := s.client.Enqueue(ctxOf(c), saga.Request{
		Name: body.Name, Version: body.Version, Ref: string(body.Ref), Input: body.Input, StartAt: startAt,
		Tenant: string(body.Tenant), Priority: int(body.Priority),
	})
	return reply(run, err)(c)
}

func (s *server) saga(c echo.Context) error {
	return reply(s.client.Get(ctxOf(c), sagaID(c)))(c)
}

// told is a masked story with what a person needs beside it.
type told struct {
	*jobs.Story
	Account console.Account `json:"account"`
	jobs.Remarks
}

func tell(story *jobs.Story, remarks jobs.Remarks) told {
	return told{story, console.Explain(story), remarks}
}

func (s *server) story(c echo.Context) error {
	story, err := s.client.Story(ctxOf(c), sagaID(c))
	if err != nil {
		return err
	}
	remarks, err := s.client.Remarks(ctxOf(c), story.Run.ID)
	return reply(tell(story, remarks), err)(c)
}

const longestWait = 5 * time.Minute

func (s *server) wait(c echo.Context) error {
	timeout, err := console.ParseDuration(cmp.Or(c.QueryParam("timeout"), "30s"))
	if err != nil {
		return fmt.Errorf("timeout: %w", err)
	}
	if timeout > longestWait {
		return fmt.Errorf("%w: one request waits for up to %v; ask again for longer", jobs.ErrLimit, longestWait)
	}
	waiting, cancel := context.WithTimeout(ctxOf(c), timeout)
	defer cancel()
	run, err := s.client.Wait(waiting, sagaID(c))
	if err != nil && waiting.Err() != nil {
		return s.saga(c)
	}
	return reply(run, err)(c)
}

func (s *server) cancel(c echo.Context, body Cancel) (err error) {
	if err := required("reason", console.Trim(body.Reason) != ""); err != nil {
		return err
	}
	var result jobs.CancelResult
	if body.Revision == nil {
		result, err = s.client.Cancel(ctxOf(c), sagaID(c), body.Reason)
	} else {
		result, err = s.client.CancelSeen(ctxOf(c), sagaID(c), *body.Revision, body.Reason)
	}
	return reply(map[string]jobs.CancelResult{"result": result}, err)(c)
}

func (s *server) resolve(c echo.Context, body Resolution) error {
	action, err := console.ParseAction(body.Action)
	if err = cmp.Or(err, required("action", action != ""), required("revision", body.Revision != nil)); err != nil {
		return err
	}
	run, err := s.client.Resolve(ctxOf(c), sagaID(c), jobs.Resolution{
		Action: action, Step: console.Trim(body.Step), Revision: *body.Revision, Reason: body.Reason, Output: body.Output, Force: body.Force,
		AllowEmpty: body.AllowEmpty,
	})
	return reply(run, err)(c)
}

func (s *server) signal(c echo.Context, body Signal) error {
	if err := required("payload", body.Payload != nil); err != nil {
		return err
	}
	return done(c, s.client.Signal(ctxOf(c), sagaID(c), console.Trim(body.Name), body.Payload))
}

func (s *server) settle(c echo.Context, body Settlement) error {
	key, keyErr := console.ParseKey(body.Key)
	outcome, err := console.OneOf("outcome", body.Outcome, []saga.Outcome{saga.OutcomeDone, saga.OutcomeFailed})
	if err = cmp.Or(keyErr, err, required("outcome", outcome != "")); err != nil {
		return err
	}
	var failure error
	switch {
	case outcome == saga.OutcomeFailed && body.Output == nil:
		failure = saga.FailCode(cmp.Or(body.Code, saga.CodeRefused), errors.New(cmp.Or(body.Message, "the service refused")))
	case outcome == saga.OutcomeFailed || body.Code != "" || body.Message != "":
		return fmt.Errorf("%w: output goes with the outcome done, and code and message with failed; send one or the other", jobs.ErrInvalid)
	}
	if body.AllowEmpty {
		return done(c, s.client.Settle(ctxOf(c), key, jobs.AllowEmpty(body.Output), failure))
	}
	return done(c, s.client.Settle(ctxOf(c), key, body.Output, failure))
}

func (s *server) breakLock(c echo.Context, body BreakLock) error {
	return done(c, s.client.BreakLock(ctxOf(c), sagaID(c), string(body.Key), body.Reason))
}
