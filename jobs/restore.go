package jobs

import (
	"context"
	"fmt"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Restore is a time when Oxbow woke on a copy of the database that may have lost writes.
// Its fields are those of [jobtype.Restore].
type Restore = jobtype.Restore

// Restore returns the latest restore that still needs attention, or nil. One does
// until it is confirmed, or its alert is acknowledged and its sagas have ended.
func (c *Client) Restore(ctx context.Context) (*Restore, error) {
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	return db.OpenRestore(ctx)
}

// ConfirmNothingLost says that the copy has every write of the original. The
// restore's sagas are then trusted again, and those that it made stuck go on by
// themselves. It needs a reason, and is audited. A repeat changes nothing.
func (c *Client) ConfirmNothingLost(ctx context.Context, restoreID int64, reason string) error {
	db, act, err := c.acting(ctx, reason)
	if err != nil {
		return err
	}
	found, err := db.ConfirmRestore(ctx, restoreID, act)
	if err == nil && !found {
		err = fmt.Errorf("%w: no restore has the ID %d; check the ID", ErrNotFound, restoreID)
	}
	return err
}

// DeclareRestore opens a [Restore] for a copy that Postgres cannot tell from the
// original, such as a disk snapshot. Call it before starting workers on the copy.
func (c *Client) DeclareRestore(ctx context.Context, reason string) error {
	db, act, err := c.acting(ctx, reason)
	if err != nil {
		return err
	}
	return db.DeclareRestore(ctx, act)
}
