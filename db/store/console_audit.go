package store

import (
	"context"
	"strconv"

	"github.com/oxbow/oxbow/internal/filter"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Audit returns up to limit matches older than before, which may be nil. If it
// gave up before finding that many, reached is the last entry that it looked at.
func (s *Store) Audit(ctx context.Context, f jobtype.AuditFilter, before *jobtype.AuditEntry, limit int) (found []jobtype.AuditEntry, reached *jobtype.AuditEntry, err error) {
	c, args := conditionsOf(filter.Audit, f)
	args["limit"] = limit
	source, indexed := "{{schema}}.audit", c[filter.Ordered]
	if c[filter.Few] != "" {
		source = "(SELECT * FROM {{schema}}.audit WHERE true" + c[filter.Few] + " OFFSET 0) one"
	}
	if before != nil {
		indexed += " AND (at, id) < (@before_at, @before_id)"
		args["before_at"], args["before_id"] = before.At, before.ID
	}
	statement := `
		SELECT * FROM (
			SELECT id, at, actor, via, action, coalesce(saga_id::text, ''), subject, reason,
				true` + c[filter.Row] + ` AS wanted,
				row_number() OVER (ROWS UNBOUNDED PRECEDING) = ` + strconv.Itoa(stride) + ` AS edge
			FROM (SELECT * FROM ` + source + ` WHERE true` + indexed + ` ORDER BY at DESC, id DESC LIMIT ` + strconv.Itoa(stride) + `) stride
		) judged WHERE wanted OR edge LIMIT @limit`
	type row struct {
		jobtype.AuditEntry
		Wanted, Edge bool
	}
	rows, err := structs[row](ctx, s, statement, args)
	for _, r := range rows {
		if r.Wanted {
			found = append(found, r.AuditEntry)
		}
		if r.Edge && len(found) < limit {
			reached = &r.AuditEntry
		}
	}
	return found, reached, err
}
