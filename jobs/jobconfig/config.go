// Package jobconfig declares the settings of a jobs.Client. Package jobs has them
// under the same names, so a program need not import this one.
package jobconfig

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Config sets up a jobs.Client. The zero value suits a process that only enqueues
// and inspects sagas that others have defined.
type Config struct {
	// Sagas are the definitions that this process has code for. List an old
	// version for as long as it has unfinished sagas.
	Sagas []saga.Runnable
	// Schema is the Postgres schema. It defaults to "oxbow".
	Schema string
	// Logger defaults to slog.Default(). Each line about a saga has its saga_id.
	Logger *slog.Logger
	// Workers is how many steps of each definition this process runs at once. It
	// defaults to 1,600. More than four definitions share 6,400, with at least 100 each.
	Workers int
	// Memory is the bytes of sagas that this process holds: half for those that it
	// is working on, and half to remember long ones between their steps. With large
	// values it runs fewer steps at once than Workers. It defaults to 128 MiB.
	Memory int
	// Services sets limits on the services that steps name. By default each has a
	// circuit breaker and no limits.
	Services map[string]ServiceConfig
	// Middleware runs around every handler, the first outermost.
	Middleware []jobtype.Middleware
	// ListenPool says where to connect for LISTEN. It defaults to the client's
	// pool. Behind a pooler in transaction mode give a direct one, or Oxbow polls.
	ListenPool *pgxpool.Pool

	// Retention is how long a finished saga is kept, and its ref with it. It
	// defaults to 30 days. Unfinished sagas are kept for ever. It is stored with
	// each definition in Sagas, and holds for those alone. Where processes differ
	// the longest counts, until none has asked for it for a week.
	Retention time.Duration
	// AuditRetention is how long audit entries are kept. It defaults to 365 days.
	// A schema has one log, so the longest of any definition counts.
	AuditRetention time.Duration
	// OverdueAfter is how long one of Sagas may go without progress before it raises
	// an alert. It defaults to an hour.
	OverdueAfter time.Duration
	Limits       jobtype.Limits

	// OnAlert is told when an alert is raised and when it clears, at least once
	// each, so it should go by Alert.Key. It has 30 seconds, and is called again
	// with backoff until it returns nil. Only a started client calls it: for its own
	// Sagas, and for others only if no hook is closer to them. Alerts
	// are also logged as errors, which by default is all. See package webhook.
	OnAlert func(context.Context, jobtype.Alert) error
	// DashboardURL is where operators reach the dashboard, prefix included, for
	// the links in alerts. By default they have none.
	DashboardURL string
	// TracerProvider gets a span for each attempt. It defaults to otel's global.
	TracerProvider trace.TracerProvider
	// MeterProvider gets the metrics while the client is started. It defaults to
	// otel's global. The dashboard's /metrics works without it.
	MeterProvider metric.MeterProvider

	timing
}

type timing = plumbing.Hidden[plumbing.Timing]

// ServiceConfig sets up one service. Limits count the actions, probes and undos
// of all workers together. Where running workers disagree, the strictest holds.
type ServiceConfig struct {
	// Concurrency is the most calls in flight at once. By default there is no limit.
	Concurrency int
	// Rate is the most calls that start in any period of Per. They are spread
	// evenly. By default there is no limit.
	Rate int
	// TenantConcurrency and TenantRate are the same limits for each tenant's calls. Sagas
	// with no tenant count as one tenant. By default there is no limit.
	TenantConcurrency, TenantRate int
	// Per is the period of both rates. It defaults to a second, which is also the least.
	Per time.Duration
	// Failures is how many calls in a row, from at least three sagas, must fail in
	// one process to open the breaker. It defaults to 10, and may be up to 100.
	Failures int
}
