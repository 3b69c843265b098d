package jobs

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/payload"
)

// Remarks are what people have said about a saga or a [Group]. They leave a
// saga's revision alone, and go when it does. A group's go when it is empty and
// they are a week old.
type Remarks struct {
	Owner string `json:"owner,omitempty"`
	// Notes are the latest 50, oldest first.
	Notes []Note `json:"notes"`
}

// Note is a word for the next person.
type Note struct {
	At    time.Time `json:"at"`
	Actor string    `json:"actor"`
	Text  string    `json:"text"`
}

const (
	notesShown                = 50
	maxNoteSize, maxOwnerSize = 2000, 200
	groupRemarksKept          = 7 * 24 * time.Hour
)

// Remarks returns the owner and notes of subject, a saga's ID or a group's.
func (c *Client) Remarks(ctx context.Context, subject string) (Remarks, error) {
	subject, err := normalSubject(subject)
	if err != nil {
		return Remarks{}, err
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return Remarks{}, err
	}
	remarksOn, err := c.readRemarks(ctx, db, []string{subject})
	return remarksOn(subject), err
}

// AddNote adds a note of up to 2,000 bytes to subject, a saga's ID or a group's.
func (c *Client) AddNote(ctx context.Context, subject, text string) error {
	switch text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")); {
	case text == "":
		return fmt.Errorf("%w: the note is empty; write what the next person should know", ErrInvalid)
	case len(text) > maxNoteSize:
		return fmt.Errorf("%w: the note is %d bytes and the limit is %d; split it in two", ErrLimit, len(text), maxNoteSize)
	}
	return c.remark(ctx, "note", subject, text, nil)
}

// Assign says who is looking after subject, a saga's ID or a group's. An empty
// owner means nobody.
func (c *Client) Assign(ctx context.Context, subject, owner string) error {
	if owner = payload.Clean(strings.TrimSpace(owner)); len(owner) > maxOwnerSize {
		return fmt.Errorf("%w: an owner's name may be up to %d bytes", ErrLimit, maxOwnerSize)
	}
	if owner = payload.Redact(owner); owner == "" {
		return c.remark(ctx, "assign", subject, "nobody owns it", &owner)
	}
	return c.remark(ctx, "assign", subject, owner+" owns it", &owner)
}

func (c *Client) remark(ctx context.Context, action, subject, text string, owner *string) error {
	subject, err := normalSubject(subject)
	if err != nil {
		return err
	}
	db, act, err := c.acting(ctx, text)
	if err != nil {
		return err
	}
	if owner == nil {
		if act.Reason, err = c.redactNote(ctx, db, subject, act.Reason); err != nil {
			return err
		}
	}
	added, err := db.AddRemark(ctx, act, action, subject, owner)
	if err == nil && !added {
		return fmt.Errorf("%w: no saga has the ID %s; check the ID, or it may have been pruned", ErrNotFound, subject)
	}
	return err
}

func normalSubject(subject string) (string, error) {
	if id := store.ID(subject); id.Valid {
		return id.String(), nil
	}
	if _, err := GroupFilter(subject); err != nil {
		return "", fmt.Errorf("%w: %.100q is neither a saga's ID nor a group's", ErrNotFound, subject)
	}
	return subject, nil
}

// readRemarks returns a way to look up the remarks on each of subjects.
func (c *Client) readRemarks(ctx context.Context, db *store.Store, subjects []string) (func(string) Remarks, error) {
	rows, err := db.Remarks(ctx, subjects, notesShown)
	if err == nil {
		err = redactRows(ctx, c, rows, func(r *store.Remark) (string, *string) { return r.Subject, &r.Text })
	}
	bySubject := map[string][]store.Remark{}
	for _, row := range rows {
		bySubject[row.Subject] = append(bySubject[row.Subject], row)
	}
	return func(subject string) Remarks {
		remarks := Remarks{Notes: []Note{}}
		for _, row := range bySubject[subject] {
			if row.Owner != nil {
				remarks.Owner = payload.Redact(*row.Owner)
			} else {
				remarks.Notes = append(remarks.Notes, Note{row.At, row.Actor, row.Text})
			}
		}
		return remarks
	}, err
}
