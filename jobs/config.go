package jobs

import (
	"errors"

	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/internal/ticker"
	"github.com/oxbow/oxbow/jobs/jobconfig"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Config sets up a [Client]. The zero value suits a process that only enqueues
// and inspects sagas that others have defined. Its fields are in [jobconfig.Config].
type Config = jobconfig.Config

// Limits bound what a saga may hold. Past one, the error is [ErrLimit] and names it.
// Its fields are those of [jobtype.Limits].
type Limits = jobtype.Limits

// Middleware runs around every handler, as tenancy and error reporting need. See [jobtype.Middleware].
type Middleware = jobtype.Middleware

// HandlerCall tells a [Middleware] what is being called. Its fields are those of [jobtype.HandlerCall].
type HandlerCall = jobtype.HandlerCall

// engineConfig joins the engine and the parts that run beside it.
func (c *Client) engineConfig() (engine.Config, error) {
	cfg := engine.Config{Config: c.cfg, Timing: plumbing.Get(c.cfg)}
	cfg.Extensions = append(cfg.Extensions, consoleExtensions()...)
	alerting, err := c.alerting()
	cfg.Extensions = append(cfg.Extensions, alerting)
	cfg.Extensions = append(cfg.Extensions, ticker.Extensions()...)
	servicesErr := c.addServices(&cfg)
	telemetryErr := c.addTelemetry(&cfg)
	return cfg, errors.Join(err, telemetryErr, servicesErr)
}
