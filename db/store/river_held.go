package store

import (
	"crypto/sha256"
	"fmt"
)

// heldQueue is where a queue's jobs wait for a service. Nothing fetches from it.
// A job whose step has a deadline waits at priority 2, scheduled for that deadline.
func heldQueue(service, queue string) string {
	return fmt.Sprintf("held:%s:%.8x", service, sha256.Sum256([]byte(queue)))
}

// heldLines defines lines: one job of each held queue, found by skipping through the index.
const heldLines = `
	lines AS (
		(SELECT queue, args FROM {{schema}}.river_job WHERE state = 'pending' ORDER BY queue LIMIT 1)
		UNION ALL
		SELECT n.* FROM lines l, LATERAL (
			SELECT queue, args FROM {{schema}}.river_job WHERE state = 'pending' AND queue > l.queue ORDER BY queue LIMIT 1) n
	)`

const (
	// heldInLine counts the jobs of line l.
	heldInLine = `(SELECT count(*) FROM {{schema}}.river_job WHERE state = 'pending' AND queue = l.queue)`
	// lineExpired is true if line l has a job past its step's deadline.
	lineExpired = `EXISTS (
		SELECT FROM {{schema}}.river_job WHERE state = 'pending' AND queue = l.queue AND priority = 2 AND scheduled_at <= now())`
)

// Each of these selects held jobs from the held queues $1, at most $2.
const (
	// nextHeld puts the nearest deadlines first, and then those held longest.
	nextHeld = `
		SELECT j.id FROM unnest($1::text[]) AS q (queue), generate_series(1, 2) AS p (priority), LATERAL (
			SELECT id, scheduled_at FROM {{schema}}.river_job WHERE state = 'pending' AND queue = q.queue AND priority = p.priority
			ORDER BY scheduled_at, id LIMIT $2) j
		ORDER BY p.priority DESC, j.scheduled_at, j.id LIMIT $2`
	expiredHeld = `
		SELECT id FROM {{schema}}.river_job
		WHERE state = 'pending' AND queue = ANY ($1::text[]) AND priority = 2 AND scheduled_at <= now() LIMIT $2`
)

// trialHeld selects trials among the first and the latest to be held. They include
// the youngest saga, so that a line of sagas that always fail cannot hide a service's
// recovery. One call that cannot be repeated is added if the condition once holds.
func trialHeld(once string) string {
	end := func(order string) string {
		return `(SELECT id, args, priority, scheduled_at FROM {{schema}}.river_job
			WHERE state = 'pending' AND queue = q.queue AND priority = p.priority ORDER BY ` + order + ` LIMIT 1000)`
	}
	return `
		WITH seen AS (
			SELECT id, args ? 'once' AS once, args->>'saga' AS saga, row_number() OVER (ORDER BY j.priority DESC, scheduled_at, id) AS place
			FROM unnest($1::text[]) AS q (queue), generate_series(1, 2) AS p (priority),
				LATERAL (` + end("scheduled_at, id") + ` UNION ` + end("scheduled_at DESC") + `) j
		), cheap AS (
			SELECT id FROM seen WHERE NOT once
			ORDER BY id = (SELECT id FROM seen WHERE NOT once ORDER BY saga DESC LIMIT 1) AND $2::bigint > 1 DESC, place LIMIT $2
		)
		TABLE cheap UNION ALL (SELECT id FROM seen WHERE once AND ` + once + ` ORDER BY place LIMIT 1)`
}

// releaseHeld defines released, which lets the selected jobs be fetched again
// with more added to their arguments, and woken, which must be read to wake their queues.
func releaseHeld(selection, more string) string {
	return `
	released AS (
		UPDATE {{schema}}.river_job
		SET state = 'available', queue = args->>'queue', priority = 1, scheduled_at = least(scheduled_at, now()), args = args || '` + more + `'
		WHERE id = ANY (ARRAY(
			SELECT j.id FROM (` + selection + `) x,
				LATERAL (SELECT id, state FROM {{schema}}.river_job WHERE id = x.id FOR UPDATE SKIP LOCKED) j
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
