package sagatest

import (
	"slices"

	"github.com/oxbow/oxbow/saga"
)

// lockTable lines up the sagas of one play for their locks, first come first served.
type lockTable struct {
	lines map[string][]*Player
	asked map[*Player][]string
}

// take puts p in line, once, and grants its locks if it is first for each.
func (t lockTable) take(p *Player, keys []string) (locks []saga.Lock) {
	if t.asked[p] == nil {
		t.asked[p] = slices.Compact(slices.Sorted(slices.Values(keys)))
		for _, key := range t.asked[p] {
			t.lines[key] = append(t.lines[key], p)
		}
	}
	token, expires := p.newID(), p.Now().Add(p.state.Plan.LockTTL)
	for _, key := range t.asked[p] {
		if t.lines[key][0] != p {
			return nil
		}
		locks = append(locks, saga.Lock{Key: key, Token: token, ExpiresAt: expires})
	}
	return locks
}

func (t lockTable) free(p *Player) {
	for _, key := range t.asked[p] {
		if t.lines[key] = slices.DeleteFunc(t.lines[key], func(other *Player) bool { return other == p }); len(t.lines[key]) > 0 {
			t.lines[key][0].nudge(saga.LocksStep)
		}
	}
	delete(t.asked, p)
}
