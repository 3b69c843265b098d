package console

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// ScheduleFilterNames are the parameters that [ParseScheduleFilter] reads.
var ScheduleFilterNames = []string{"prefix", "name", "state"}

// ParseScheduleFilter reads a filter of schedules. The prefix is taken exactly.
func ParseScheduleFilter(values url.Values) (jobs.ScheduleFilter, error) {
	state, err := OneOf("state", values.Get("state"), jobs.ScheduleStates())
	return jobs.ScheduleFilter{Prefix: values.Get("prefix"), Name: Trim(values.Get("name")), State: state}, err
}

// ParseMissed reads what becomes of a paused schedule's ticks, or nothing.
func ParseMissed(text string) (jobs.Missed, error) {
	return OneOf("choice for the missed ticks", text, []jobs.Missed{jobs.SkipMissed, jobs.StartMissed})
}

// ParseAnchor is [ParseFutureTime] without the forms that count from the present,
// with which sending a schedule again would move its ticks.
func ParseAnchor(text string) (time.Time, error) {
	now := time.Now()
	at, err := ParseFutureTime(text, now)
	if later, _ := ParseFutureTime(text, now.Add(2*day)); err == nil && !later.Equal(at) {
		return time.Time{}, invalid("the anchor %.60q would be another time if it were sent again; write it like 2030-01-31 14:05 +01:00", text)
	}
	return at, err
}

// Timing says when a schedule ticks, such as "30 2 * * * in Europe/Berlin".
func Timing(s jobs.ScheduleSummary) string {
	if s.Zone == "UTC" {
		return s.Cron
	}
	return s.Cron + " in " + s.Zone
}

// maskSchedule hides what is secret in the version that the input was written for, or in the one
// that its next tick would get. It hides all if it cannot tell, so that the schedule can still be seen to.
func maskSchedule(ctx context.Context, s *jobs.StoredSchedule, planOf func(context.Context, string, int) (*saga.Plan, error)) (*jobs.StoredSchedule, error) {
	masked, secrets := *s, new(payload.Scrubber)
	for _, version := range []int{s.InputVersion, s.Version} {
		shape := payload.Everything
		if plan, err := planOf(ctx, s.Name, version); err == nil {
			shape = plumbing.Unseal(plan.Input)
		} else if !errors.Is(err, jobs.ErrInvalid) {
			return nil, err
		}
		masked.Input = shape.Mask(masked.Input)
		secrets.Add(shape.Secrets(s.Input)...)
	}
	masked.PauseReason = redact(s.PauseReason, func() *payload.Scrubber { return secrets })
	return &masked, nil
}
