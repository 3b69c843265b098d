package jobs

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
)

// redactRows scrubs one text in each row, with the secrets of the row's saga if
// it has one. What is stored may be from before a release or a mark that hides more.
func redactRows[Row any](ctx context.Context, c *Client, rows []Row, of func(*Row) (sagaID string, text *string)) error {
	return redactCauses(ctx, c, rows, func(row *Row) (string, *string, *string) {
		id, text := of(row)
		return id, new(string), text
	})
}

// redactCauses is redactRows for a code and its message.
func redactCauses[Row any](ctx context.Context, c *Client, rows []Row, of func(*Row) (sagaID string, code, message *string)) error {
	type cause struct{ code, message *string }
	redact := func(c cause, secrets *payload.Scrubber) {
		*c.code, *c.message = plan.RedactCode(secrets, *c.code), secrets.Redact(*c.message)
	}
	bySaga := map[string][]cause{}
	for i := range rows {
		switch id, code, message := of(&rows[i]); {
		case *code == "" && *message == "":
		case store.ID(id).Valid:
			bySaga[id] = append(bySaga[id], cause{code, message})
		default:
			redact(cause{code, message}, nil)
		}
	}
	return c.engine.Scrubbers(ctx, slices.Collect(maps.Keys(bySaga)), func(id string, secrets *payload.Scrubber) {
		for _, cause := range bySaga[id] {
			redact(cause, secrets)
		}
	})
}

// redactedGroups reads the queue's groups. A group is picked by its code, so one whose
// stored code holds a secret is given the scrubbed code in the database too.
func (c *Client) redactedGroups(ctx context.Context, db *store.Store) ([]store.Group, error) {
	for reread := false; ; reread = true {
		stored, err := db.Groups(ctx)
		if err != nil {
			return nil, err
		}
		shown := slices.Clone(stored)
		if err := redactCauses(ctx, c, shown, func(g *store.Group) (string, *string, *string) { return g.Sample, &g.Code, &g.Message }); err != nil {
			return nil, err
		}
		recoded := false
		for i, group := range stored {
			if reread || group.Code == shown[i].Code {
				continue
			}
			if err := db.RecodeGroup(ctx, group, shown[i].Code, groupID(group), groupID(shown[i])); err != nil {
				// The queue must still show on a server that has become read-only.
				c.engine.Config().Logger.WarnContext(ctx, "cannot store a group's scrubbed code, so the group will not open", "group", groupID(shown[i]), "error", err)
				break
			}
			recoded = true
		}
		if !recoded {
			return shown, nil
		}
	}
}

// redactSubject scrubs the code in an audit entry's subject, if that is a group.
func redactSubject(subject string) string {
	group, err := GroupFilter(subject)
	if err != nil {
		return subject
	}
	return strings.TrimSuffix(subject, group.Code) + payload.RedactCode(group.Code)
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
