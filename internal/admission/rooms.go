package admission

import "slices"

// Rooms says, by key, how many jobs of each tenant may go. Nil sets no bound.
type Rooms map[string]int

// Full reports whether none of a line's jobs may go.
func (r Rooms) Full(l Line) bool { return r != nil && r[l.Key()] <= 0 }

// PlanWithin is [Order.Plan] for tenants that have limits. No line gives more than its
// tenant's room; whoever carries out the takes must hold their sum to it too.
func (o *Order) PlanWithin(rooms Rooms, survey Survey, found []Line, room int) []Take {
	if rooms == nil {
		return o.Plan(survey, found, room)
	}
	takes := o.Plan(survey, slices.DeleteFunc(slices.Clone(found), rooms.Full), room)
	for i, t := range takes {
		takes[i].Limit = min(t.Limit, rooms[t.Key()]-t.Skip)
	}
	return slices.DeleteFunc(takes, func(t Take) bool { return t.Limit <= 0 })
}

// PassOver moves each round past the full lines at its head, so that the next survey
// reaches those behind them. It comes before [Order.Served].
func (o *Order) PassOver(rooms Rooms, found []Line) {
	o.begin()
	stopped := map[Line]bool{}
	for _, l := range found {
		round := Line{Queue: l.Queue, Band: l.Band}
		if stopped[round] = stopped[round] || !rooms.Full(l); !stopped[round] {
			o.cursors[l.Queue][l.Prefix()] = l.Suffix
		}
	}
}
