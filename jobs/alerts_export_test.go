package jobs

import (
	"time"

	"github.com/oxbow/oxbow/internal/plumbing"
)

// WithQuickAlerts shortens the waits of alert delivery, and gives the hook limit to return.
func WithQuickAlerts(cfg Config, limit time.Duration) Config {
	plumbing.Of(&cfg).Alerts = plumbing.AlertTiming{Poll: 25 * time.Millisecond, Hook: limit, Retry: 20 * time.Millisecond, Update: 200 * time.Millisecond}
	return cfg
}
