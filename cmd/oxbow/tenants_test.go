//go:build unix

package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestTenantsAreNamedByFlagsAndFilesAndSeenWaiting(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.run(0, "definitions", "pause", "pay", "-m", "to see the lines")
	require.Contains(t, r.run(0, "waiting"), "No jobs are waiting")
	first := decode[saga.Run](r.shell, 0, "enqueue", "pay", "a1", "{}", "--tenant", "acme", "--priority", "HIGH")[0]
	require.Contains(t, r.run(0, "show", first.ID), "Tenant: acme\nPriority: high\n")
	r.typing(`{"ref": "b1", "input": {}, "tenant": "bolt"}
{"ref": "b2", "input": {}, "tenant": "bolt", "priority": "Low"}
{"ref": "b3", "input": {}, "tenant": "bolt", "priority": 0}`).run(0, "enqueue", "pay", "--file", "-", "--priority", "-1")
	r.typing(`{"ref": "a2", "input": {}, "priority": 1}`).run(0, "enqueue", "pay", "--file", "-", "--tenant", "acme")
	require.Regexp(t, `acme +high +new +2 .* paused definition.*\n.*bolt +normal +new +1 .*\n.*bolt +low +new +2 `, r.run(0, "waiting"))
	require.Len(t, decode[jobs.WaitingLine](r.shell, 0, "waiting", "--tenant", "bolt"), 2)

	for _, refusal := range []string{
		r.run(exitRefused, "enqueue", "pay", "a1", "{}", "--tenant", "bolt", "--json"),
		r.typing(`{"ref": "a1", "input": {}, "tenant": "bolt"}`).run(exitRefused, "enqueue", "pay", "--file", "-"),
	} {
		require.Contains(t, refusal, "another tenant")
		require.NotContains(t, refusal, first.ID)
		require.NotContains(t, refusal, "acme")
	}
	require.Contains(t, r.run(exitUsage, "enqueue", "pay", "c", "{}", "--priority", "2"), "low, normal or high")
	require.Contains(t, r.run(exitUsage, "enqueue", "pay", "c", "{}", "--tenant", "acme "), "space at its ends")
	require.Contains(t, r.typing(`{"ref": "c", "input": {}, "priority": "soon"}`).run(exitUsage, "enqueue", "pay", "--file", "-"), "low, normal or high")
	require.Contains(t, r.typing(`{"ref": "c", "input": {}, "tenant": "bolt"}`).run(exitUsage, "enqueue", "pay", "--file", "-", "--tenant", "acme"), "in one place")

	require.Contains(t, r.run(0, "schedules", "set", "s", "@yearly", "pay", "{}", "--tenant", "acme", "--priority", "low", "-m", "new"), "Tenant: acme\nPriority: low\n")
}
