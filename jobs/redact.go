package jobs

import (
	"context"
	"maps"
	"slices"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/payload"
)

// redactRows scrubs one text in each row, with the secrets of the row's saga if
// it has one. What is stored may be from before a release or a mark that hides more.
func redactRows[Row any](ctx context.Context, c *Client, rows []Row, of func(*Row) (sagaID string, text *string)) error {
	bySaga := map[string][]*string{}
	for i := range rows {
		switch id, text := of(&rows[i]); {
		case *text == "":
		case store.ID(id).Valid:
			bySaga[id] = append(bySaga[id], text)
		default:
			*text = payload.Redact(*text)
		}
	}
	return c.engine.Scrubbers(ctx, slices.Collect(maps.Keys(bySaga)), func(id string, secrets *payload.Scrubber) {
		for _, text := range bySaga[id] {
			*text = secrets.Redact(*text)
		}
	})
}

// redactAbout scrubs what a person wrote about some sagas, which next lists a page at a time.
func (c *Client) redactAbout(ctx context.Context, text string, next func(after string) ([]string, error)) (string, error) {
	for after := ""; ; {
		ids, err := next(after)
		if err != nil || len(ids) == 0 {
			return text, err
		}
		if err := c.engine.Scrubbers(ctx, ids, func(_ string, secrets *payload.Scrubber) { text = secrets.Redact(text) }); err != nil {
			return "", err
		}
		after = ids[len(ids)-1]
	}
}

// redactNote scrubs a note on subject, a saga's ID or a group's.
func (c *Client) redactNote(ctx context.Context, db *store.Store, subject, text string) (string, error) {
	filter, err := GroupFilter(subject)
	if err != nil {
		err = redactRows(ctx, c, []*string{&text}, func(text **string) (string, *string) { return subject, *text })
		return text, err
	}
	return c.redactAbout(ctx, text, func(after string) (ids []string, _ error) {
		found, _, err := db.List(ctx, filter, after, true, maxPageSize)
		for _, summary := range found {
			ids = append(ids, summary.ID)
		}
		return ids, err
	})
}

// redactBulkReason scrubs the reason for a bulk action.
func (c *Client) redactBulkReason(ctx context.Context, db *store.Store, id int64, reason string) (string, error) {
	return c.redactAbout(ctx, reason, func(after string) (ids []string, _ error) {
		items, err := db.BulkItems(ctx, id, "", after, maxPageSize)
		for _, item := range items {
			ids = append(ids, item.SagaID)
		}
		return ids, err
	})
}

func (c *Client) redactAcknowledgement(ctx context.Context, db *store.Store, alertID int64, reason string) (string, error) {
	found, err := db.Alerts(ctx, AlertFilter{After: alertID - 1, Limit: 1, Cleared: true})
	if err != nil {
		return "", err
	}
	err = redactRows(ctx, c, found, func(a *Alert) (string, *string) { return a.SagaID, &reason })
	return reason, err
}
