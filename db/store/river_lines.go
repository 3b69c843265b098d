package store

import (
	"encoding/json"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/internal/admission"
)

// A line's jobs are those with its name in River's queue column, so River's own index
// serves each line and lists the lines too. A job that is not due yet waits in its
// definition's queue, with the suffix of its line among its arguments.

// withSuffix is true of a row that is in one of the lines of the queue base, other than its own.
func withSuffix(base string) string {
	return `queue > ` + base + ` || '` + admission.FirstSuffix + `' AND queue < ` + base + ` || '` + admission.LastSuffix + `'`
}

// nextLine selects the first line in state $4 that meets a condition.
func nextLine(condition string) string {
	return `(SELECT queue FROM {{schema}}.river_job WHERE state = $4::{{schema}}.river_job_state AND ` + condition + ` ORDER BY queue LIMIT 1)`
}

var (
	keyDigits = strconv.Itoa(admission.KeyDigits)
	// pastBand sorts after every line in the band of b.first.
	pastBand = `left(b.first, -` + keyDigits + `) || repeat('9', ` + keyDigits + `)`

	// surveyLines skips through the index, from band to band and then from line to line.
	surveyLines = `
	WITH RECURSIVE bands AS (
		SELECT q.n, q.base, q.most, q.cursors, ` + nextLine(withSuffix("q.base")) + ` AS first
		FROM unnest($1::text[], $2::integer[], $3::text[]) WITH ORDINALITY AS q (base, most, cursors, n)
		UNION ALL
		SELECT b.n, b.base, b.most, b.cursors, ` + nextLine(`queue > `+pastBand+` AND queue < b.base || '`+admission.LastSuffix+`'`) + `
		FROM bands b WHERE b.first IS NOT NULL
	), lines AS (
		SELECT b.n, b.base, b.most, b.first, 1 AS place, l.line, l.line AS start FROM bands b, LATERAL (
			SELECT coalesce(` + nextLine(`queue > b.base || (b.cursors::jsonb ->> substr(b.first, length(b.base) + 1, 3)) AND queue < `+pastBand) + `, b.first) OFFSET 0) l (line)
		WHERE b.first IS NOT NULL
		UNION ALL
		SELECT b.n, b.base, b.most, b.first, b.place + 1, l.line, b.start FROM lines b, LATERAL (
			SELECT coalesce(` + nextLine(`queue > b.line AND queue < `+pastBand) + `, b.first) OFFSET 0) l (line)
		WHERE b.place < b.most AND l.line <> b.start
	)
	SELECT n, substr(line, length(base) + 1) FROM lines ORDER BY n, first, place`
)

// queueSurvey adds surveys of the jobs in a state to a batch, which fills in each one's
// lines. base names a queue's own line.
func (s *Store) queueSurvey(batch *pgx.Batch, state string, base func(queue string) string, surveys []admission.Survey, found [][]admission.Line) {
	var bases, queues, cursors []string
	var most []int32
	var asker []int
	for i, survey := range surveys {
		for _, q := range survey.Queues {
			encoded, _ := json.Marshal(survey.Cursors[q.Name]) // plain data
			bases, queues, cursors = append(bases, base(q.Name)), append(queues, q.Name), append(cursors, string(encoded))
			most, asker = append(most, int32(survey.Most)), append(asker, i)
		}
	}
	batch.Queue(s.sql(surveyLines), bases, most, cursors, state).Query(func(rows pgx.Rows) error {
		var n int
		var suffix string
		return forEach(rows, []any{&n, &suffix}, func() error {
			if line, known := admission.LineOf(queues[n-1], suffix); known {
				found[asker[n-1]] = append(found[asker[n-1]], line)
			}
			return nil
		})
	})
}

// span is the part of a line that a take reads: a priority in River's sense, and the
// jobs whose scheduled_at is more than after seconds ago and less than before.
type span struct {
	queue         string
	priority      int32
	before, after float64
}

const year = 365 * 24 * 3600.0

// within narrows the span to a take's side of its patience, for times that are set back by ago seconds.
func (p span) within(take admission.Take, ago float64) span {
	edge := ago + min(take.Patience.Seconds(), 10*year)
	switch {
	case take.Patience == 0:
	case take.Late:
		p.after = edge
	default:
		p.before = edge
	}
	return p
}

// takes is a plan as the arguments of takeJobs.
type takes struct {
	queues                    []string
	priorities, skips, limits []int32
	before, after             []float64
}

func (t *takes) add(take admission.Take, p span) {
	t.queues, t.priorities = append(t.queues, p.queue), append(t.priorities, p.priority)
	t.before, t.after = append(t.before, p.before), append(t.after, p.after)
	t.skips, t.limits = append(t.skips, int32(take.Skip)), append(t.limits, int32(take.Limit))
}

func (t *takes) args(more ...any) []any {
	return append([]any{t.queues, t.priorities, t.before, t.after, t.skips, t.limits}, more...)
}

// takeJobs selects and locks (id, take) for the takes in a slice of $1 to $6, in their
// order. Postgres stops at the limit, so it never looks at the lines of later takes.
func takeJobs(state, slice, limit string) string {
	arrays := ""
	for i, kind := range []string{"text", "integer", "float8", "float8", "integer", "integer"} {
		arrays += `, ($` + strconv.Itoa(i+1) + `::` + kind + `[])` + slice
	}
	return `
		SELECT j.id, t.take FROM unnest(` + arrays[2:] + `) WITH ORDINALITY AS t (queue, priority, before, after, skip, most, take), LATERAL (
			SELECT id FROM {{schema}}.river_job
			WHERE state = '` + state + `' AND queue = t.queue AND priority = t.priority
				AND scheduled_at > now() - make_interval(secs => t.before) AND scheduled_at <= now() - make_interval(secs => t.after)
			ORDER BY scheduled_at, id OFFSET t.skip LIMIT t.most FOR UPDATE SKIP LOCKED) j
		LIMIT ` + limit
}

// baseOf is the name of a line without its suffix.
func baseOf(line string) string {
	return `regexp_replace(` + line + `, '-[0-9]{` + strconv.Itoa(len(admission.LastSuffix)-1) + `}$', '')`
}

// inLinesOf is true of a row in any line of the queue base.
func inLinesOf(base string) string {
	return `queue >= ` + base + ` AND queue < ` + base + ` || '` + admission.LastSuffix + `'`
}
