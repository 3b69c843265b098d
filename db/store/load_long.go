package store

import (
	"context"
	"errors"
	"math"

	"github.com/oxbow/oxbow/internal/machine"
)

// extent is the most that one statement reads of a saga.
type extent struct{ rows, snapshotBytes int64 }

var (
	unbounded = extent{math.MaxInt32, math.MaxInt32}
	// short is what a saga may add to a batch that others wait for.
	short = extent{2 * machine.SnapshotEvery, 64 << 10}
	page  = extent{1000, math.MaxInt32}
)

// LoadShort is Load for a shared batch. A saga with more to read than its share
// comes back marked Long, and is of no use: read it with [Store.LoadLong].
func (s *Store) LoadShort(ctx context.Context, reads []Read) ([]*Stored, machine.Instant, error) {
	return s.load(ctx, s.Brief(), reads, short)
}

var errFellBack = errors.New("the saga's history changed while it was being read; try again")

// LoadLong reads one saga a page at a time, so that no statement is long on a slow link.
func (s *Store) LoadLong(ctx context.Context, conn Conn, read Read) (*Stored, error) {
	var all *Stored
	for {
		loaded, _, err := s.load(ctx, conn, []Read{read}, page)
		if err != nil {
			return nil, err
		}
		switch next := loaded[0]; {
		case all == nil || next == nil:
			all = next
		case next.Revision < all.Revision || next.Restore != all.Restore:
			return nil, errFellBack
		default:
			all.extend(next)
		}
		if all == nil || !all.Long {
			return all, nil
		}
		read.Have = all.readTo
	}
}

func (stored *Stored) extend(next *Stored) {
	next.Origin, next.Snapshot, next.Rows = stored.Origin, stored.Snapshot, append(stored.Rows, next.Rows...)
	if stored.Damage != "" {
		next.Damage = stored.Damage
	}
	*stored = *next
}
