package jobs

import (
	"time"

	"github.com/oxbow/oxbow/internal/plumbing"
)

// WithTiming shortens the lease and the sweep, for tests that are not about the defaults.
func WithTiming(cfg Config, lease, sweep time.Duration) Config {
	timing := plumbing.Of(&cfg)
	timing.Lease, timing.Sweep = lease, sweep
	return cfg
}

// WithPoll sets how often a worker looks for jobs that nobody has announced.
func WithPoll(cfg Config, poll time.Duration) Config {
	plumbing.Of(&cfg).Poll = poll
	return cfg
}

// Kill stops a client as a crash would.
func (c *Client) Kill() { c.engine.Kill() }

// Stopping reports whether Stop has begun.
func (c *Client) Stopping() bool { return c.engine.Stopping() }
