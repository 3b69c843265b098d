package store

import (
	"crypto/sha256"
	"fmt"
	"strconv"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/internal/machine"
)

// heldQueue is where a queue's jobs wait for a service. No worker claims from it.
func heldQueue(service, queue string) string {
	return fmt.Sprintf("held:%s:%.8x", service, sha256.Sum256([]byte(queue)))
}

// A job whose step has a deadline is held at priority 2, scheduled for that deadline. The
// others have priority 1, and are set back by a century for each stage that they are more
// urgent. So the stages can share the queue's own line, where release 0.1.0 looks for them.
const century = 100 * year

func setBack(stage admission.Stage) float64 { return float64(admission.New-stage) * century }

// heldLine returns the line for the i-th job, what its arguments gain, and its place there.
func (w *Write) heldLine(i int) (line, args string, at machine.Instant) {
	job, stage := w.Jobs[i], w.Stages[i]
	if args = `,"queue":"` + w.Queue + `","held":"` + job.Hold + `"`; job.Once {
		args += `,"once":true`
	}
	if w.Owner.Tenant != "" {
		args += `,"tenant_key":"` + admission.Key(w.Owner.Tenant) + `"` // for counting it while it is underway
	}
	switch {
	case job.HoldUntil != 0:
		return heldQueue(job.Hold, w.Queue) + w.Owner.Suffix(admission.Timed), args + `,"timed":true`, job.HoldUntil
	case job.Polls && stage == admission.New:
		at = job.Due
	case stage >= admission.Arriving:
		at = w.Summary.StartAt // from which its deadline counts
	default:
		at = machine.Instant(address.Micros(w.SagaID)) // the oldest saga first, even of those enqueued together
	}
	return heldQueue(job.Hold, w.Queue) + w.Owner.Suffix(stage), args, at - machine.Instant(setBack(stage)*1e6)
}

func heldSpan(service string, take admission.Take) span {
	line, ago := heldQueue(service, take.Queue)+take.Suffix, setBack(take.Stage)
	if take.Stage == admission.Timed {
		return span{line, 2, 10 * century, -10 * century}
	}
	return span{line, 1, ago + century*3/4, ago - century/4}.within(take, ago)
}

var (
	// heldLines defines lines: one job of each held queue, found by skipping through the index.
	heldLines = `
	lines AS (
		(SELECT ` + baseOf("queue") + ` AS queue, args FROM {{schema}}.river_job j WHERE state = 'pending' ORDER BY j.queue LIMIT 1)
		UNION ALL
		SELECT n.* FROM lines l, LATERAL (
			SELECT ` + baseOf("queue") + `, args FROM {{schema}}.river_job j
			WHERE state = 'pending' AND j.queue > l.queue || '` + admission.LastSuffix + `' ORDER BY j.queue LIMIT 1) n
	)`

	// heldInLine counts the jobs of line l.
	heldInLine = `(SELECT count(*) FROM {{schema}}.river_job WHERE state = 'pending' AND ` + inLinesOf("l.queue") + `)`
	// lineExpired is true if line l has a job past its step's deadline.
	lineExpired = `EXISTS (` + expiredIn("l.queue") + `)`

	// These select at most $2 jobs from the held queues $1.
	anyHeld = `
		SELECT j.id FROM unnest($1::text[]) AS q (base), LATERAL (
			SELECT id FROM {{schema}}.river_job WHERE state = 'pending' AND ` + inLinesOf("q.base") + ` ORDER BY queue LIMIT $2) j LIMIT $2`
	expiredHeld = `SELECT j.id FROM unnest($1::text[]) AS q (base), LATERAL (` + expiredIn("q.base") + `) j LIMIT $2`
)

func expiredIn(base string) string {
	const expired = `SELECT id FROM {{schema}}.river_job WHERE state = 'pending' AND priority = 2 AND scheduled_at <= now() AND `
	timed := "-" + strconv.Itoa(int(admission.Timed))
	return expired + `queue = ` + base + ` UNION ALL ` + expired +
		`queue > ` + base + ` || '` + timed + admission.FirstSuffix[2:] + `' AND queue < ` + base + ` || '` + timed + admission.LastSuffix[2:] + `'`
}

// heldInOwn is true if any of the held queues has a job in its own line.
func heldInOwn(queues string) string {
	return `EXISTS (SELECT FROM unnest(` + queues + `) AS q (line), LATERAL (
		SELECT FROM {{schema}}.river_job WHERE state = 'pending' AND queue = q.line ORDER BY priority, scheduled_at LIMIT 1) j)`
}

// tenantsOfJobs selects the tenant's key for each of some jobs that have been held.
func tenantsOfJobs(ids string) string {
	return `SELECT coalesce(j.args->>'tenant_key', '` + admission.Key("") + `') AS key
		FROM unnest(` + ids + `::bigint[]) AS x (id), LATERAL (SELECT args FROM {{schema}}.river_job WHERE id = x.id OFFSET 0) j`
}

// trialHeld selects at most $2 trials among the first and the latest in the lines $1. They include
// the youngest saga and the head of some line, so that sagas or tenants that always fail cannot
// hide a service's recovery. One call that cannot be repeated is added if the condition once holds.
func trialHeld(once string) string {
	end := func(order string) string {
		return `(SELECT id, args, priority, scheduled_at FROM {{schema}}.river_job
			WHERE state = 'pending' AND queue = q.queue AND priority = p.priority ORDER BY ` + order + ` LIMIT 1000)`
	}
	return `
		WITH seen AS (
			SELECT id, q.queue, args ? 'once' AS once, args->>'saga' AS saga, row_number() OVER (ORDER BY j.priority DESC, scheduled_at, id) AS place
			FROM unnest($1::text[]) AS q (queue), generate_series(1, 2) AS p (priority),
				LATERAL (` + end("scheduled_at, id") + ` UNION ` + end("scheduled_at DESC") + `) j
		), cheap AS (
			SELECT id FROM seen WHERE NOT once
			ORDER BY id = (SELECT id FROM seen WHERE NOT once ORDER BY saga DESC LIMIT 1) AND $2::bigint > 1 DESC,
				id = (SELECT id FROM (SELECT DISTINCT ON (queue) id FROM seen WHERE NOT once ORDER BY queue, place) heads ORDER BY random() LIMIT 1) AND $2 > 2 DESC,
				place LIMIT $2
		)
		TABLE cheap UNION ALL (SELECT id FROM seen WHERE once AND ` + once + ` ORDER BY place LIMIT 1)`
}

// releaseHeld defines released, which puts the selected jobs first in their queues
// with more added to their arguments, and woken, which must be read to wake their queues.
func releaseHeld(selection, more string) string {
	return `
	chosen AS MATERIALIZED (` + selection + `), released AS (
		UPDATE {{schema}}.river_job
		SET state = 'available', queue = args->>'queue', priority = 1, scheduled_at = now() - interval '100 years', args = args || '` + more + `'
		WHERE id = ANY (ARRAY(
			SELECT j.id FROM chosen x, LATERAL (SELECT id, state FROM {{schema}}.river_job WHERE id = x.id FOR UPDATE SKIP LOCKED) j
			WHERE j.state = 'pending'))
		RETURNING id, queue
	), woken AS (
		SELECT pg_notify('{{schema_name}}.river_insert', json_build_object('queue', queue)::text) FROM (SELECT DISTINCT queue FROM released) q
	)`
}

// stillUnderway selects those of service v's released jobs that a worker is yet
// to fetch, or has fetched too recently to have reported.
const stillUnderway = `ARRAY(
	SELECT j.id FROM unnest(v.underway) AS x (id), LATERAL (SELECT * FROM {{schema}}.river_job WHERE id = x.id OFFSET 0) j
	WHERE j.state = 'running' AND j.attempted_at > now() - interval '100 milliseconds'
		OR j.state = 'available' AND j.queue IN (SELECT unnest(queues) FROM {{schema}}.workers) AND j.queue <> ALL (` + pausedQueues + `))`
