package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/saga"
)

// WaitingRoom is the lines in which one version's jobs wait for the same thing.
type WaitingRoom struct {
	Name    string
	Version int
	Queue   string
	// Base is the name of its own line, which the others add a suffix to.
	Base           string
	Paused, Served bool
	// Lacking means that its jobs wait for another build.
	Lacking bool
	// Service holds its jobs, if any does, and has the stored ServiceState.
	Service      string
	ServiceState []byte
}

func (r *WaitingRoom) forWorker() bool { return r.Base == r.Queue }

// key orders rooms by definition, and within one has the room for a worker first.
func (r *WaitingRoom) key() string {
	base := r.Base
	if r.forWorker() {
		base = ""
	}
	return fmt.Sprintf("%s\x01%010d\x01%s", r.Name, r.Version, base)
}

// WaitingLine is the jobs of one room, band and tenant.
type WaitingLine struct {
	*WaitingRoom
	admission.Band
	Tenant string
	Jobs   int
	// AtLeast means that there are more than Jobs.
	AtLeast bool
	Since   time.Time

	suffix string
}

// position sorts as lines are listed.
func (l *WaitingLine) position() string {
	return l.key() + "\x00" + l.suffix + "\x00" + strconv.Itoa(int(l.Stage))
}

// WaitingQuery asks for the lines that follow the position After. An empty Name or Tenant matches all.
type WaitingQuery struct {
	Name, Tenant, After string
	Limit               int
	// Lease is how long a silent worker counts as alive.
	Lease time.Duration
}

// Waiting returns a page of the lines that hold jobs and, if more may follow, the position to go on
// from. Its cost follows the size of the page and the number of rooms, not of jobs or tenants.
func (s *Store) Waiting(ctx context.Context, q WaitingQuery) (page []WaitingLine, next string, err error) {
	rooms, err := structs[WaitingRoom](ctx, s, waitingRooms, storable(q.Name), q.Lease)
	if err != nil {
		return nil, "", err
	}
	lines, more, err := s.linesIn(ctx, rooms, q)
	if err != nil {
		return nil, "", err
	}
	if more {
		next = lines[len(lines)-1].position()
	}
	if page, err = s.countLines(ctx, lines, countCap(min(len(lines), q.Limit))); len(page) > q.Limit {
		page, next = page[:q.Limit], page[q.Limit-1].position()
	}
	return page, next, err
}

var waitingRooms = `
	WITH RECURSIVE ` + heldLines + `, rooms AS (
		SELECT queue, queue AS base, false AS lacking, '' AS service FROM {{schema}}.definitions
		UNION ALL
		SELECT args->>'queue', queue, args ? 'lack', coalesce(args->>'held', '') FROM lines
	)
	SELECT d.name, d.version, d.queue, r.base, d.queue = ANY (` + pausedQueues + `),
		d.queue IN (SELECT unnest(queues) FROM {{schema}}.workers WHERE beat_at > now() - $2::interval),
		r.lacking, r.service, coalesce((SELECT state FROM {{schema}}.services WHERE name = r.service), '{}')
	FROM rooms r JOIN {{schema}}.definitions d USING (queue) WHERE $1::text IN ('', d.name)`

func (r *WaitingRoom) jobState() string {
	if r.forWorker() {
		return "available"
	}
	return "pending"
}

// linesBy selects the first $4 lines of the rooms, in their order, each from its start. The
// subquery gives one room's lines, and Postgres runs it no further than the limit needs.
func linesBy(subquery string) string {
	return `
	SELECT r.n, substr(l.line, length(r.base) + 1)
	FROM unnest($1::text[], $2::text[], $3::text[]) WITH ORDINALITY AS r (base, state, start, n), LATERAL (` + subquery + `) l
	WHERE l.line IS NOT NULL LIMIT $4`
}

func firstLine(condition string) string {
	return `(SELECT queue FROM {{schema}}.river_job WHERE state = r.state::{{schema}}.river_job_state AND ` + condition + ` ORDER BY queue LIMIT 1)`
}

var (
	inRoom = ` AND queue < r.base || '` + admission.LastSuffix + `'`
	// everyLine skips through the index.
	everyLine = linesBy(`
		WITH RECURSIVE found (line) AS (
			SELECT ` + firstLine(`queue >= r.base || r.start`+inRoom) + `
			UNION ALL
			SELECT ` + firstLine(`queue > f.line`+inRoom) + ` FROM found f WHERE f.line IS NOT NULL
		) TABLE found`)
	// tenantsLines probes for each of the suffixes $5. It asks for a range, which only the index serves in order.
	tenantsLines = linesBy(`
		SELECT ` + firstLine(`queue >= r.base || x.suffix AND queue <= r.base || x.suffix`) + ` AS line
		FROM unnest($5::text[]) AS x (suffix) WHERE x.suffix >= r.start COLLATE "C" OFFSET 0`)
)

// linesIn lists, uncounted, enough lines to fill q's page, and reports whether it stopped short.
func (s *Store) linesIn(ctx context.Context, rooms []WaitingRoom, q WaitingQuery) (lines []WaitingLine, more bool, err error) {
	lastRoom, rest, _ := strings.Cut(q.After, "\x00")
	lastSuffix, _, _ := strings.Cut(rest, "\x00")
	rooms = slices.DeleteFunc(rooms, func(r WaitingRoom) bool { return r.key() < lastRoom })
	slices.SortFunc(rooms, func(a, b WaitingRoom) int { return cmp.Compare(a.key(), b.key()) })
	bases, states, starts := make([]string, len(rooms)), make([]string, len(rooms)), make([]string, len(rooms))
	for i, r := range rooms {
		if bases[i], states[i] = r.Base, r.jobState(); r.key() == lastRoom {
			starts[i] = storable(lastSuffix)
		}
	}
	most := q.Limit + 2 // the one that the last page ended in, and one to show that there are more
	statement, args := everyLine, []any{bases, states, starts, most}
	if q.Tenant != "" {
		statement, args = tenantsLines, append(args, suffixesOf(q.Tenant))
	}
	found, err := structs[struct {
		Room   int
		Suffix string
	}](ctx, s, statement, args...)
	for _, f := range found {
		room := &rooms[f.Room-1]
		for _, band := range room.bandsOf(f.Suffix) {
			if line := (WaitingLine{WaitingRoom: room, Band: band, suffix: f.Suffix}); line.position() > q.After {
				lines = append(lines, line)
			}
		}
	}
	return lines, len(found) == most && len(lines) > 0, err
}

// suffixesOf lists all that a tenant's lines can have, in order.
func suffixesOf(tenant string) (suffixes []string) {
	for _, stage := range admission.Stages() {
		for priority := saga.High; priority >= saga.Low; priority-- {
			suffixes = append(suffixes, admission.Owner{Tenant: tenant, Priority: priority}.Suffix(stage))
		}
	}
	return suffixes
}

// bandsOf returns the band that a suffix names, or all of those that share the room's own line.
func (r *WaitingRoom) bandsOf(suffix string) (bands []admission.Band) {
	if line, known := admission.LineOf(r.Queue, suffix); known {
		return []admission.Band{line.Band}
	} else if suffix != "" {
		return nil
	}
	sharing := admission.Stages()
	if r.forWorker() {
		sharing = []admission.Stage{admission.Begun, admission.New}
	} else if r.Lacking {
		sharing = []admission.Stage{admission.Timed, admission.Begun}
	}
	for _, stage := range sharing {
		bands = append(bands, admission.Band{Stage: stage})
	}
	return bands
}

func (l *WaitingLine) span() span {
	switch {
	case l.forWorker():
		return span{l.Queue + l.suffix, riverPriority(l.Stage), 10 * century, 0}
	case !l.Lacking:
		return heldSpan(l.Service, admission.Take{Line: admission.Line{Queue: l.Queue, Band: l.Band, Suffix: l.suffix}})
	case l.Stage == admission.Timed:
		return span{l.Base, 2, 10 * century, -10 * century}
	}
	return span{l.Base, 1, 10 * century, -10 * century}
}

// countCap is the round number at which counting stops, so that a page reads about 50,000 jobs at most.
func countCap(lines int) int {
	most := 10_000
	for most*lines > 50_000 {
		most /= 10
	}
	return most
}

// A held job's scheduled_at is its place in line and no time, so its wait counts from its creation.
// A line is named after a hash, so its tenant is read from the saga of one of its jobs.
const countLines = `
	SELECT l.n, c.jobs, c.since, coalesce((
		SELECT tenant FROM {{schema}}.sagas WHERE id = (SELECT (args->>'saga')::uuid FROM {{schema}}.river_job WHERE id = c.job)), '')
	FROM unnest($1::text[], $2::integer[], $3::float8[], $4::float8[], $5::text[]) WITH ORDINALITY AS l (queue, priority, before, after, state, n), LATERAL (
		SELECT count(*) AS jobs, min(id) AS job, min(CASE WHEN l.state = 'available' THEN greatest(created_at, scheduled_at) ELSE created_at END) AS since FROM (
			SELECT id, created_at, scheduled_at FROM {{schema}}.river_job
			WHERE state = l.state::{{schema}}.river_job_state AND queue = l.queue AND priority = l.priority
				AND scheduled_at > now() - make_interval(secs => l.before) AND scheduled_at <= now() - make_interval(secs => l.after)
			ORDER BY scheduled_at LIMIT $6) j) c
	WHERE c.jobs > 0`

// countLines counts up to most jobs in each line, and leaves out those that have none.
func (s *Store) countLines(ctx context.Context, lines []WaitingLine, most int) (counted []WaitingLine, err error) {
	var spans takes
	var states []string
	for _, l := range lines {
		spans.add(admission.Take{}, l.span())
		states = append(states, l.jobState())
	}
	counts, err := structs[struct {
		Line, Jobs int
		Since      time.Time
		Tenant     string
	}](ctx, s, countLines, spans.queues, spans.priorities, spans.before, spans.after, states, most+1)
	for _, c := range counts {
		l := lines[c.Line-1]
		l.Jobs, l.AtLeast, l.Since = min(c.Jobs, most), c.Jobs > most, c.Since.UTC()
		if l.suffix != "" { // a room's own line also has the calls of any tenant that a service has let go
			l.Tenant = c.Tenant
		}
		counted = append(counted, l)
	}
	return counted, err
}
