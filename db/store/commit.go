package store

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/saga"
)

// Write is one saga's change, ready to commit.
type Write struct {
	*machine.Change
	Queue string
	// Claimed says, for each of Jobs, whether to insert it already claimed.
	Claimed []bool
	Owner   admission.Owner
	// Stages says how urgent each of Jobs is, if a service holds any of them.
	Stages []admission.Stage
	// Children has one entry for each of Launches.
	Children []Child
	// Ending is set if the change ends a child.
	Ending *Ending

	id pgtype.UUID
}

// NewWrite prepares a change, none of whose jobs is claimed.
func NewWrite(change *machine.Change, queue string) *Write {
	return &Write{Change: change, Queue: queue, Claimed: make([]bool, len(change.Jobs)), id: ID(change.SagaID)}
}

// Size is about how many bytes the write sends.
func (w *Write) Size() (size int) {
	const perPart = 200
	for _, row := range w.Rows {
		size += perPart*(len(row.Entries)+len(row.Records)) + len(row.Output)
	}
	for _, child := range w.Children {
		size += perPart + len(child.Input)
	}
	if w.Snapshot != nil {
		size += perPart * len(w.Snapshot.Records)
	}
	return size
}

func (w *Write) last() *machine.Row { return &w.Rows[len(w.Rows)-1] }

// FinishesOrSticks reports whether the write leaves the saga finished or stuck.
func (w *Write) FinishesOrSticks() bool {
	return w.Summary.Status.Finished() || w.Summary.Status == saga.Stuck
}

// ifWon limits a section to the sagas whose compare-and-set matched. IS TRUE
// makes it a hashed lookup.
const ifWon = `(x.saga IN (SELECT id FROM won)) IS TRUE`

// Commit writes many sagas' changes in one transaction and one round trip. Each
// stands or falls by its own compare-and-set, and won says which stood. Claimed
// jobs belong to owner.
func (s *Store) Commit(ctx context.Context, owner string, writes []*Write) (won []bool, now machine.Instant, err error) {
	history, err := s.historySection(writes)
	if err != nil {
		return nil, 0, err
	}
	launches, err := s.launchSection(writes, owner)
	if err != nil {
		return nil, 0, err
	}
	sections := slices.Concat(
		compareAndSet(writes), jobSections(writes, owner), launches, endingSection(writes, owner), heardSection(writes),
		alertSections(writes), auditSection(writes), reopenSection(writes), supersededSection(writes), []section{history})
	statement, args := compose(sections, `SELECT ARRAY(SELECT n FROM won), clock_timestamp()`)

	var winners []int32
	var clock time.Time
	// The read that a change was decided on has looked at the copy, and one that fell back fails the compare-and-set.
	err = s.briefOnAnyCopy(ctx, func(batch *pgx.Batch) {
		batch.Queue(s.sql(statement), args...).QueryRow(func(row pgx.Row) error { return row.Scan(&winners, &clock) })
		s.queueUnlock(batch, writes)
		s.queueNotifications(batch, writes)
	})
	if err != nil {
		return nil, 0, withTakenRef(err)
	}
	won = make([]bool, len(writes))
	for _, n := range winners {
		won[n] = true
	}
	return won, machine.At(clock), nil
}

// summaries are the columns that the three kinds of compare-and-set share.
type summaries struct {
	n                           []int32
	id                          []pgtype.UUID
	from, to                    []int64
	status, step, code, message []string
}

func (c *summaries) reserve(size int) {
	c.n, c.id = make([]int32, 0, size), make([]pgtype.UUID, 0, size)
	c.from, c.to = make([]int64, 0, size), make([]int64, 0, size)
	c.status, c.step = make([]string, 0, size), make([]string, 0, size)
	c.code, c.message = make([]string, 0, size), make([]string, 0, size)
}

func (c *summaries) add(n int, w *Write) {
	var cause saga.Cause
	if w.Summary.Cause != nil {
		cause = *w.Summary.Cause
	}
	c.n, c.id, c.from, c.to = append(c.n, int32(n)), append(c.id, w.id), append(c.from, w.From), append(c.to, w.last().Revision)
	c.status, c.step = append(c.status, string(w.Summary.Status)), append(c.step, w.Summary.Step)
	c.code, c.message = append(c.code, cause.Code), append(c.message, cause.Message)
}

func (c *summaries) args(more ...any) []any {
	return append([]any{c.n, c.id, c.from, c.to, c.status, c.step, c.code, c.message}, more...)
}

const (
	summaryArrays  = `$1::integer[], $2::uuid[], $3::bigint[], $4::bigint[], $5::text[], $6::text[], $7::text[], $8::text[]`
	summaryColumns = `n, saga, was, revision, status, step, code, message`
	unchanged      = `t.id = x.saga AND t.revision = x.was AND x.saga NOT IN (SELECT saga FROM void)`

	moveSagas = `
	moved AS (
		UPDATE {{schema}}.live t SET revision = x.revision, status = x.status, step = x.step,
			code = nullif(x.code, ''), message = nullif(x.message, ''), since = x.since, wake_at = x.wake_at,
			waiting = x.flags & 1 > 0, retrying = x.flags & 2 > 0, overdue = x.flags & 4 > 0, jobs = x.jobs::bigint[]
		FROM unnest(` + summaryArrays + `, $9::timestamptz[], $10::timestamptz[], $11::integer[], $12::text[])
			AS x (` + summaryColumns + `, since, wake_at, flags, jobs)
		WHERE ` + unchanged + ` RETURNING t.id, x.n
	)`
	finishSagas = `
	finished AS (
		DELETE FROM {{schema}}.live t USING unnest(` + summaryArrays + `, $9::real[]) AS x (` + summaryColumns + `, seconds)
		WHERE ` + unchanged + ` RETURNING t.id, t.name, t.version, x.n, x.revision, x.status, x.step, x.code, x.message, x.seconds
	), endings AS (
		INSERT INTO {{schema}}.ended (id, revision, ended_at, version, name, status, step, code, message)
		SELECT id, revision, now(), version, name, status, step, nullif(code, ''), nullif(message, '') FROM finished
	), tallied AS (
		INSERT INTO {{schema}}.tally_log (ended_at, seconds, version, delta, name, status, step)
		SELECT now(), seconds, version, 1, name, status, step FROM finished
	)`
	amendSagas = `
	amended AS (
		UPDATE {{schema}}.ended t SET revision = x.revision FROM unnest(` + summaryArrays + `) AS x (` + summaryColumns + `)
		WHERE ` + unchanged + ` RETURNING t.id, x.n
	)`
)

// compareAndSet defines won: the sagas that were still at the revision read.
func compareAndSet(writes []*Write) []section {
	var moved, finished, amended summaries
	size := len(writes)
	moved.reserve(size)
	since, wake := make([]pgtype.Timestamptz, 0, size), make([]pgtype.Timestamptz, 0, size)
	flags, jobs := make([]int32, 0, size), make([]string, 0, size)
	var seconds []float32
	for n, w := range writes {
		switch sum := w.Summary; {
		case w.WasEnded:
			amended.add(n, w)
		case sum.Status.Finished():
			finished.add(n, w)
			seconds = append(seconds, float32(max(w.last().At.Sub(sum.StartAt), 0).Seconds()))
		default:
			moved.add(n, w)
			since, wake = append(since, timestamp(sum.Since)), append(wake, timestamp(sum.WakeAt))
			flags, jobs = append(flags, bits(sum.Waiting, sum.Retrying, sum.Overdue)), append(jobs, arrayText(sum.Jobs))
		}
	}
	sections := []section{voidSection(writes)}
	var sources []string
	add := func(name string, rows *summaries, sql string, more ...any) {
		if len(rows.n) > 0 {
			sections, sources = append(sections, section{sql, rows.args(more...)}), append(sources, "SELECT id, n FROM "+name)
		}
	}
	add("moved", &moved, moveSagas, since, wake, flags, jobs)
	add("finished", &finished, finishSagas, seconds)
	add("amended", &amended, amendSagas)
	return append(sections, section{sql: "\n\twon AS MATERIALIZED (" + strings.Join(sources, " UNION ALL ") + ")"})
}

func bits(flags ...bool) (packed int32) {
	for i, set := range flags {
		if set {
			packed |= 1 << i
		}
	}
	return packed
}

// arrayText lets each row carry an array of its own through unnest.
func arrayText(values []int64) string {
	text := append(make([]byte, 0, 24), '{')
	for i, value := range values {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, value, 10)
	}
	return string(append(text, '}'))
}
