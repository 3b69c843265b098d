package store

import (
	"context"
	"strconv"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Audit returns up to limit matches older than before, which may be nil. If it
// gave up before finding that many, reached is the last entry that it looked at.
func (s *Store) Audit(ctx context.Context, f jobtype.AuditFilter, before *jobtype.AuditEntry, limit int) (found []jobtype.AuditEntry, reached *jobtype.AuditEntry, err error) {
	var args arguments
	source, indexed := "{{schema}}.audit", ""
	if f.SagaID != "" {
		source = "(SELECT * FROM {{schema}}.audit WHERE saga_id = " + args.add(ID(f.SagaID)) + " OFFSET 0) one"
	}
	if !f.From.IsZero() {
		indexed += " AND at >= " + args.add(f.From)
	}
	if !f.To.IsZero() {
		indexed += " AND at < " + args.add(f.To)
	}
	if before != nil {
		indexed += " AND (at, id) < (" + args.add(before.At) + ", " + args.add(before.ID) + ")"
	}
	statement := `
		SELECT * FROM (
			SELECT id, at, actor, via, action, coalesce(saga_id::text, ''), subject, reason,
				true` + args.equal("actor", f.Actor) + args.equal("via", f.Via) + args.equal("action", f.Action) + ` AS wanted,
				row_number() OVER (ROWS UNBOUNDED PRECEDING) = ` + strconv.Itoa(stride) + ` AS edge
			FROM (SELECT * FROM ` + source + ` WHERE true` + indexed + ` ORDER BY at DESC, id DESC LIMIT ` + strconv.Itoa(stride) + `) stride
		) judged WHERE wanted OR edge LIMIT ` + args.add(limit)
	type row struct {
		jobtype.AuditEntry
		Wanted, Edge bool
	}
	rows, err := structs[row](ctx, s, statement, args...)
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
