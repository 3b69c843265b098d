//go:build unix

package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestAScheduleIsSetPausedResumedAndRemoved(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const input = `{"cents":900,"card":"` + secret + `"}`
	set := []string{"schedules", "set", "pay/ann", "@monthly", "pay", input, "--zone", "Europe/Berlin", "--anchor", "2090-01-31 09:00 +01:00", "-m", "with " + secret}
	require.Contains(t, r.run(0, set...), "Next:  2090-01-31 08:00:00Z")
	require.JSONEq(t, `{"cents":900,"card":"[hidden]"}`, string(decode[jobs.StoredSchedule](r.shell, 0, set...)[0].Input))
	require.Contains(t, r.run(exitUsage, "schedules", "set", "pay/ann ", "@monthly", "pay", input, "-m", "pasted"), "space at its ends")
	require.Contains(t, r.run(exitUsage, "schedules", "set", "pay/bob", "0 25 * * *", "pay", input, "-m", "typo"), "the hour goes up to 23")

	r.run(0, "schedules", "pause", "pay/ann", "-m", "disputed"+hostile)
	require.Regexp(t, `pay/ann +paused +pay +@monthly in Europe/Berlin .* ada: disputed`, r.run(0, "schedules", "--state", "paused", "--prefix", "pay/"))
	require.Contains(t, r.run(0, "schedules", "--name", "other"), "No schedules match")
	require.Contains(t, r.run(exitUsage, "schedules", "resume", "pay/ann", "-m", "settled"), "missed")
	r.run(0, "schedules", "resume", "pay/ann", "--missed", "skip", "-m", "settled")

	r.run(0, "schedules", "set", "pay/ann", "@every 1s", "pay", input, "-m", "faster")
	pgtest.Eventually(t, "a tick's saga has completed", func() bool { return r.count(saga.Completed) > 0 })
	require.Contains(t, r.run(0, "schedules", "show", "pay/ann"), ", saga ")
	r.run(0, "schedules", "remove", "pay/ann", "-m", "left")
	r.run(exitNotFound, "schedules", "show", "pay/ann")

	var audited []string
	for _, entry := range decode[jobs.AuditEntry](r.shell, 0, "audit", "--actor", "ada") {
		audited = append(audited, entry.Action)
	}
	require.Equal(t, []string{"unschedule", "schedule", "resume_schedule", "pause_schedule", "schedule"}, audited)
}
