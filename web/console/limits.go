package console

import (
	"time"

	"github.com/oxbow/oxbow/jobs"
)

// Limits spells each limit in force on a service, in a door's own numbers and spans.
func Limits(s jobs.Service, number func(int) string, span func(time.Duration) string) (limits []string) {
	add := func(concurrency, rate int, per time.Duration, whose string) {
		if concurrency > 0 {
			limits = append(limits, number(concurrency)+" at once"+whose)
		}
		if rate > 0 {
			limits = append(limits, number(rate)+" per "+span(per)+whose)
		}
	}
	add(s.Concurrency, s.Rate, s.Per, "")
	add(s.TenantConcurrency, s.TenantRate, s.TenantPer, " for each tenant")
	return limits
}
