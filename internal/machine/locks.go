package machine

import (
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/saga"
)

// heldLocks returns the record of the saga's locks while it has them.
func (s *State) heldLocks() *Record {
	if s.Plan.LockTTL == 0 {
		return nil
	}
	if r := s.records[saga.LocksStep]; r != nil && r.Phase == Done && r.Expires != 0 {
		return r
	}
	return nil
}

// takeLocks starts the first step. With no keys there is nothing to lose.
func (m *move) takeLocks(r *Record, locks []saga.Lock) {
	m.close(r, Done)
	for _, lock := range locks {
		r.Keys, r.Token, r.Expires = append(r.Keys, lock.Key), lock.Token, At(lock.ExpiresAt)
	}
	m.enter(m.Plan.Root, "")
}

func (m *move) loseLocks(why, actor string) {
	r := m.edit(saga.LocksStep)
	r.Phase, r.Expires = Failed, min(r.Expires, m.Now)
	m.draft.unlock = true
	m.log(Entry{Kind: EntryLockLost, Message: why, Actor: actor})
	m.halt(saga.Cause{Code: saga.CodeLockLost, Message: why})
}

func (e LockBroken) apply(m *move) error {
	if r := m.heldLocks(); r == nil || m.ended() || !slices.Contains(r.Keys, e.Key) {
		return fmt.Errorf("%w: saga %s does not hold the lock %q", ErrNotFound, m.ID, e.Key)
	}
	m.audit(e.By, "break_lock", e.Key, e.Reason)
	m.loseLocks(fmt.Sprintf("the lock %q was broken: %s", e.Key, e.Reason), e.By.Actor)
	return nil
}
