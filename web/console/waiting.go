package console

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/oxbow/oxbow/jobs"
)

// WaitingFilterNames are the parameters that [ParseWaitingFilter] reads.
var WaitingFilterNames = []string{"name", "tenant"}

// ParseWaitingFilter reads a filter of lines. The tenant is taken exactly.
func ParseWaitingFilter(values url.Values) jobs.WaitingFilter {
	return jobs.WaitingFilter{Name: Trim(values.Get("name")), Tenant: values.Get("tenant")}
}

// WaitsFor says what keeps a line's jobs from starting.
func WaitsFor(line jobs.WaitingLine) string {
	var words string
	switch line.For {
	case jobs.ForService:
		return holding(line.Service)
	case jobs.ForFreeWorker:
		words = "a free worker"
	case jobs.ForAnyWorker:
		words = "a worker: none serves this version"
	case jobs.ForResume:
		words = "its paused definition to be resumed"
	case jobs.ForBuild:
		words = "a build that can run the step"
	}
	if line.Service != nil {
		words += ", and " + holding(line.Service)
	}
	return words
}

func holding(s *jobs.HoldingService) string {
	var why []string
	switch s.State {
	case jobs.ServiceOpen:
		return "service " + s.Name + ": breaker open"
	case jobs.ServicePaused:
		return "service " + s.Name + ": paused"
	case jobs.ServiceRecovering:
		why = append(why, "recovering")
	case jobs.ServiceHealthy:
	}
	for _, limit := range Limits(jobs.Service{
		Concurrency: s.Concurrency, Rate: s.Rate, Per: s.Per, TenantConcurrency: s.TenantConcurrency, TenantRate: s.TenantRate, TenantPer: s.TenantPer,
	}, strconv.Itoa, time.Duration.String) {
		why = append(why, "limit of "+limit)
	}
	if len(why) == 0 {
		return "service " + s.Name
	}
	return "service " + s.Name + ": " + strings.Join(why, ", ")
}
