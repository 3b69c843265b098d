package machine

import (
	"encoding/json"
	"fmt"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// begin is the first job of a saga that does not open with a plain call.
func (m *move) begin(start *Record) {
	m.close(start, Done)
	if m.Plan.LockTTL > 0 {
		m.arm(m.activate(saga.LocksStep), Locking, m.Now)
		return
	}
	m.enter(m.Plan.Root, "")
}

func (m *move) activate(id address.Step) *Record {
	if m.records[id] != nil {
		panic("step " + string(id) + " was reached twice")
	}
	r := m.edit(id)
	r.Phase, r.Since = Active, m.Now
	m.track(r)
	return r
}

// enter starts n for the item that path names. It always leaves a job behind,
// so a group never finishes while it is being entered.
func (m *move) enter(n *plan.Node, path address.Path) {
	switch {
	case n.Form == plan.Sequence:
		m.enter(n.Children[0], path)
	case n.Form == plan.Part || n.Form == plan.Loop:
		if n.AfterPivot { // the retriable step that stood for the pivot may have been skipped
			m.passPivot(m.partAround(n, path))
		}
		m.beginRound(m.edit(n.On(path)))
	case n.Form == plan.Parallel:
		group := m.edit(n.On(path))
		group.Phase, group.Members, group.Started = Open, len(n.Children), len(n.Children)
		for _, branch := range n.Children {
			m.enter(branch, path)
		}
	case n.Form == plan.FanOut:
		m.arm(m.activate(n.On(path)), Listing, m.Now)
	case n.When || n.Form == plan.Choice:
		m.arm(m.activate(n.On(path)), Deciding, m.Now)
	default:
		m.ready(m.activate(n.On(path)))
	}
}

// ready takes a step whose condition holds on to its time.
func (m *move) ready(r *Record) {
	switch n := m.node(r); {
	case r.Waited:
		m.start(r, m.Now)
	case n.NotBefore:
		r.Effort = Effort{Since: m.Now}
		m.arm(r, Timing, m.Now)
	default:
		m.delay(r, 0)
	}
}

// delay holds a step for its Delay and until notBefore. A condition is asked again afterwards.
func (m *move) delay(r *Record, notBefore Instant) {
	n := m.node(r)
	if due := max(m.Now.Add(n.Delay), notBefore); n.When && due > m.Now {
		r.Stage, r.Effort = Deciding, Effort{Since: due, Waited: true, FromTurn: r.Turn}
		m.schedule(r, due)
	} else {
		m.start(r, due)
	}
}

// start schedules the action of a step that is going to run.
func (m *move) start(r *Record, due Instant) {
	n := m.node(r)
	r.Effort = Effort{Since: due}
	if r.Stage = Sending; n.Form == plan.Wait {
		r.Stage, r.Expires = Listening, r.Since.Add(n.Within)
	}
	if m.schedule(r, r.Since); r.Stage == Listening && r.Stuck == nil {
		m.setReminders(r)
	}
}

// leave goes on from n, which has finished.
func (m *move) leave(n *plan.Node, path address.Path) {
	if !m.goesForward(m.partAround(n, path)) {
		return
	}
	parent := n.Parent
	switch {
	case parent == nil && m.mayBeUndone():
		m.pause(m.edit(plan.EndStep), m.Now)
	case parent == nil:
		m.conclude(saga.Completed)
	case parent.Form == plan.Wait: // n is a reminder
	case parent.Form == plan.Sequence && n.Position+1 < len(parent.Children):
		m.enter(parent.Children[n.Position+1], path)
	case parent.Form == plan.Sequence || parent.Form == plan.Choice || parent.Form == plan.Part && n.Position > 0:
		m.leave(parent, path)
	case parent.Form == plan.Part:
		m.finishPart(m.records[parent.On(path)])
	case parent.Form == plan.Loop:
		loop := m.records[parent.On(path)]
		m.reactivate(loop, Deciding, m.Now)
		m.arm(loop, Deciding, m.Now)
	default:
		group := m.edit(parent.On(path))
		group.Finished++
		m.fill(group)
	}
}

// fill starts as many of a group's members as may run, and goes on when all
// have finished.
func (m *move) fill(group *Record) {
	n, path := m.node(group), group.ID.Path()
	for group.Started < group.Members && group.Started-group.Finished < n.Concurrency {
		group.Started++
		m.enter(n.Children[0], path.Item(group.Started-1))
	}
	if group.Finished == group.Members {
		group.Phase = Done
		m.leave(n, path)
	}
}

// fanOut stores a fan-out's list and starts its first items. Nested lists are asked
// for together, so only here is it known how many items they come to.
func (m *move) fanOut(r *Record, list json.RawMessage, most int) {
	items := splitList(list)
	if total := m.head.Items + len(items); most > 0 && total > most {
		m.stick(r, saga.CodeBroken, fmt.Sprintf("over a limit: the saga would have %d fan-out items and Limits.Items is %d; split the work or raise the limit", total, most))
		return
	}
	m.close(r, Open)
	m.row.OutputOf, m.row.Output = r.ID, list
	r.Members = len(items)
	m.head.Items += len(items)
	m.fill(r)
}

func splitList(list json.RawMessage) []json.RawMessage {
	var items []json.RawMessage
	if err := json.Unmarshal(list, &items); err != nil {
		panic("a fan-out's list is not a JSON array")
	}
	return items
}

// succeed settles r's action as done.
func (m *move) succeed(r *Record, output json.RawMessage) {
	n := m.node(r)
	m.close(r, Done)
	if r.ID == saga.FinallyStep {
		m.end()
		return
	}
	m.row.OutputOf, m.row.Output = r.ID, output
	switch n.Role {
	case plan.Undoable:
		m.owe(r)
	case plan.Pivot, plan.Onward:
		if m.head.Cancel != nil && m.Plan.Deadline > 0 && m.head.Deadline == 0 {
			m.markLate() // the deadline passed while the pivot was unanswered
		}
		m.passPivot(m.partOf(r))
		m.head.Cancel = nil
	default:
	}
	m.leave(n, r.ID.Path())
}

// conclude decides the ending, which is reported once Finally has run.
func (m *move) conclude(ending saga.Status) {
	m.head.Ending, m.changed = ending, true
	if m.Plan.Finally == nil {
		m.end()
		return
	}
	m.arm(m.activate(saga.FinallyStep), Sending, m.Now)
}

func (m *move) end() {
	m.head.EndedAt, m.head.Cancel = m.Now, nil
	m.head.Late, m.head.Stalled, m.head.Deadline = false, 0, 0
	m.draft.unlock = m.Plan.LockTTL > 0
	m.log(Entry{Kind: EntryEnded, Code: string(m.head.Ending)})
}
