package store

import (
	"context"
	"strconv"
	"time"
)

// AuditFilter is jobs.AuditFilter.
type AuditFilter struct {
	SagaID, Actor, Via, Action string
	From, To                   time.Time
}

// AuditEntry is one thing that somebody did.
type AuditEntry struct {
	ID    int64     `json:"id"`
	At    time.Time `json:"at"`
	Actor string    `json:"actor"`
	// Via is the interface used, such as "dashboard", or "bulk 12" for a bulk action.
	Via    string `json:"via"`
	Action string `json:"action"`
	SagaID string `json:"saga_id,omitempty"`
	// Subject is the step, group, definition, service, lock or bulk action acted on.
	Subject string `json:"subject,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// Audit returns up to limit matches older than before, which may be nil. If it
// gave up before finding that many, reached is the last entry that it looked at.
func (s *Store) Audit(ctx context.Context, f AuditFilter, before *AuditEntry, limit int) (found []AuditEntry, reached *AuditEntry, err error) {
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
		AuditEntry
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
