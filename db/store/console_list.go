package store

import (
	"context"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/internal/filter"

	"github.com/google/uuid"

	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// stride is how many rows of a table one statement looks at for a filter that
// no index serves.
const stride = 20_000

// firstID is the lowest ID that new_id can make at t.
func firstID(t time.Time) (id uuid.UUID) {
	micros := uint64(min(max(t.Unix(), 0), 1<<38))*1e6 + uint64(t.Nanosecond()/1000)
	binary.BigEndian.PutUint64(id[:], micros/1000<<16|0x7000|micros%1000*4096/1000)
	return id
}

// IDTime is when the saga with an ID was created, to the millisecond.
func IDTime(id string) time.Time {
	parsed := ID(id)
	return time.UnixMilli(int64(binary.BigEndian.Uint64(parsed.Bytes[:]) >> 16)).UTC()
}

// liveIndex is the predicate of the narrowest index of live that holds every match.
func liveIndex(f jobtype.Filter) string {
	switch {
	case f.Status == saga.Stuck:
		return "status = 'stuck'"
	case f.Overdue:
		return "(status = 'stuck' OR overdue)"
	}
	return "true"
}

// endedIndexes are the predicates of indexes of ended that between them hold every match.
func endedIndexes(f jobtype.Filter, c conditions) []string {
	const compensated, abandoned = "status = 'compensated'", "status = 'abandoned'"
	switch hasCause := f.Step != "" || f.Code != ""; {
	case c[filter.Live] != "" || f.Status != "" && !f.Status.Finished() || f.Status == saga.Completed && hasCause:
		return nil
	case f.Code != "":
		// As a range it keeps its place in the ORDER BY, which rules out the primary key.
		return []string{"code BETWEEN @code AND @code"}
	case f.Status == saga.Compensated:
		return []string{compensated}
	case f.Status == saga.Abandoned:
		return []string{abandoned}
	case hasCause:
		return []string{compensated, abandoned}
	}
	return []string{"true"}
}

// listStatement walks each index that may hold matches for one stride. A walk
// that is cut short ends with a row that says where.
func listStatement(f jobtype.Filter, after string, oldestFirst bool, limit int) (string, pgx.NamedArgs) {
	c, args := conditionsOf(filter.Sagas, f)
	args["after"], args["limit"] = ID(after), limit
	order, beyond := "id DESC", " AND id < @after"
	if oldestFirst {
		order, beyond = "id", " AND id > @after"
	}
	if after != "" {
		c[filter.Ordered] += beyond
	}
	var walks []string
	walk := func(columns, table, indexed, rest string) {
		order := order
		if table == "ended" && f.Code != "" {
			order = strings.Replace(order, "id", "code", 1) + ", " + order
		}
		walks = append(walks, `(
			SELECT * FROM (
				SELECT *, (true`+rest+`) IS TRUE AS wanted, row_number() OVER (ROWS UNBOUNDED PRECEDING) = `+strconv.Itoa(stride)+` AS edge
				FROM (
					SELECT id, name, version, status, revision, step, code, message, `+columns+` FROM {{schema}}.`+table+`
					WHERE `+indexed+c[filter.Ordered]+` ORDER BY `+order+` LIMIT `+strconv.Itoa(stride)+`) stride
			) judged WHERE wanted OR edge LIMIT @limit)`)
	}
	if !f.Status.Finished() {
		walk("waiting, retrying, overdue, since, "+zeroTime+" AS ended_at", "live", liveIndex(f), c.live())
	}
	for _, indexed := range endedIndexes(f, c) {
		if f.Name != "" || f.Version != 0 || f.Step != "" {
			// No saga was created after it ended, so the walk starts at the last ending
			// that matches, and is skipped if none does. The second covers a batch's IDs.
			indexed += ` AND id < (
				SELECT {{schema}}.new_id((extract(epoch FROM max(ended_by)) * 1000000)::bigint + 1000000)
				FROM (` + keptTallies + `) kept WHERE true` + c[filter.Tallied] + ` HAVING sum(sagas) > 0)`
		}
		walk("false AS waiting, false AS retrying, false AS overdue, ended_at AS since, ended_at", "ended", indexed, c.ended())
	}
	if walks == nil {
		return "", nil
	}
	return `
		SELECT w.id::text, w.name, w.version, s.ref, w.status, w.revision, w.step, coalesce(w.code, ''), coalesce(w.message, ''),
			w.waiting, w.retrying, w.overdue, s.created_at, w.since, w.ended_at, w.wanted, w.edge
		FROM (` + strings.Join(walks, " UNION ALL ") + `) w, LATERAL (SELECT ref, created_at FROM {{schema}}.sagas WHERE id = w.id OFFSET 0) s`, args
}

// List returns up to limit matches beyond the ID after, as of one snapshot. If
// it gave up before finding that many, reached is the last ID that it looked at.
func (s *Store) List(ctx context.Context, f jobtype.Filter, after string, oldestFirst bool, limit int) (found []jobtype.Summary, reached string, err error) {
	statement, args := listStatement(f, after, oldestFirst, limit)
	if statement == "" {
		return nil, "", nil
	}
	type row struct {
		jobtype.Summary
		Wanted, Edge bool
	}
	rows, err := structs[row](ctx, s, statement, args)
	slices.SortFunc(rows, func(a, b row) int { return strings.Compare(a.ID, b.ID) })
	if !oldestFirst {
		slices.Reverse(rows)
	}
	for _, r := range rows {
		if r.Wanted {
			found = append(found, r.Summary)
		}
		if len(found) == limit {
			break
		}
		if r.Edge {
			return found, r.ID, err
		}
	}
	return found, "", err
}
