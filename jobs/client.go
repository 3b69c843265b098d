// Package jobs is the client that an application holds: it enqueues sagas, runs
// their steps as River jobs, and lets operators see and resolve them.
//
// Apply the schema with migrations.Up, make a [Client] with [NewClient], and call
// [Client.Start] in each process that should run steps. All else works without
// Start.
package jobs

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/internal/telemetry"
	"github.com/oxbow/oxbow/saga"
)

// Client is safe for concurrent use.
type Client struct {
	engine    *engine.Engine
	cfg       Config
	telemetry *telemetry.Telemetry
}

// NewClient checks cfg and every saga in it, and reports all mistakes at once.
// It does not touch the database.
func NewClient(pool *pgxpool.Pool, cfg Config) (*Client, error) {
	c := &Client{cfg: cfg}
	inner, mistakes := c.engineConfig()
	var err error
	if c.engine, err = engine.New(pool, inner); err != nil || mistakes != nil {
		return nil, errors.Join(mistakes, err)
	}
	return c, nil
}

// Start begins running steps, with recovery, repair and pruning. It refuses a
// saga that has changed unsafely under the same version.
//
// A started client opens up to seven connections of its own, configured like the pool's,
// so that a busy application cannot starve it. ctx bounds only the start, and
// lends its values to handlers; use [Client.Stop] to stop.
func (c *Client) Start(ctx context.Context) error { return c.engine.Start(ctx) }

// Stop lets calls finish until ctx ends. It then cancels them, hands their steps
// to any other worker at once, and returns ctx's error. It is safe to call
// twice, or on a client that was never started.
func (c *Client) Stop(ctx context.Context) error { return c.engine.Stop(ctx) }

// Get returns the saga with the given ID, or [ErrNotFound].
func (c *Client) Get(ctx context.Context, id string) (*saga.Run, error) { return c.engine.Get(ctx, id) }

// Find returns the saga with the given name and ref, or [ErrNotFound].
func (c *Client) Find(ctx context.Context, name, ref string) (*saga.Run, error) {
	return c.engine.Find(ctx, name, ref)
}

// Wait returns when the saga is finished or stuck, whichever process runs it.
// If ctx ends first it returns the latest run and ctx's error. A waiter holds
// no connection.
func (c *Client) Wait(ctx context.Context, id string) (*saga.Run, error) {
	return c.engine.Wait(ctx, id)
}

// Plan returns a saga's definition as data, with every field and secret mark of
// any build. Version 0 is the highest that is served.
func (c *Client) Plan(ctx context.Context, name string, version int) (*saga.Plan, error) {
	return c.engine.Plan(ctx, name, version)
}
