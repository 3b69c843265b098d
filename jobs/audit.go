package jobs

import (
	"context"
	"strconv"
	"time"

	"github.com/oxbow/oxbow/internal/filter"

	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// AuditFilter picks the entries that match every field that is set.
// Its fields are those of [jobtype.AuditFilter].
type AuditFilter = jobtype.AuditFilter

// AuditEntry says which Actor took which Action At what time, Via what interface,
// on which SagaID and Subject, and for what Reason.
// Its fields are those of [jobtype.AuditEntry].
type AuditEntry = jobtype.AuditEntry

// Audit lists who did what and why, newest first.
func (c *Client) Audit(ctx context.Context, f AuditFilter, p Paging) (*Page[AuditEntry], error) {
	if err := filter.Audit.Check(f); err != nil {
		return nil, err
	}
	start, limit, err := p.open("audit")
	if err != nil {
		return nil, err
	}
	var before *AuditEntry
	if p.Cursor != "" {
		before = &AuditEntry{At: time.UnixMicro(start.number)}
		if before.ID, err = strconv.ParseInt(start.text, 10, 64); err != nil {
			return nil, errCursor
		}
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	return searchPage("audit", limit,
		func(e AuditEntry) place { return place{e.At.UnixMicro(), strconv.FormatInt(e.ID, 10)} },
		func(e AuditEntry) time.Time { return e.At },
		func(want int) (found []AuditEntry, _ *AuditEntry, err error) {
			found, before, err = db.Audit(ctx, f, before, want)
			for i := range found {
				found[i].Subject = redactSubject(found[i].Subject)
			}
			if err == nil {
				err = redactRows(ctx, c, found, func(e *AuditEntry) (string, *string) { return e.SagaID, &e.Reason })
			}
			return found, before, err
		})
}

// ActorOf returns the name that [WithActor] put in ctx, or "".
func ActorOf(ctx context.Context) string { return engine.AuthorOf(ctx).Actor }
