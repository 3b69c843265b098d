package machine_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

var epoch = machine.At(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))

// rig stands in for the store: one saga, its job table and its open alerts.
type rig struct {
	t   require.TestingT
	now machine.Instant
	// state decides. peer is another process, which knows only the stored rows.
	state, peer *machine.State
	summary     machine.Summary
	jobs        map[int64]*job
	lastJob     int64
	// history holds each stored row.
	history []machine.Row
	alerts  map[machine.Alert]bool
}

type job struct {
	machine.Job
	claimed machine.Instant
}

func newRig(t require.TestingT, described *saga.Plan, startAt machine.Instant) *rig {
	indexed := plan.New(described)
	origin := machine.Origin{ID: "s", Ref: "ref", Input: json.RawMessage(`{}`), CreatedAt: epoch, StartAt: startAt, FirstJob: 1}
	r := &rig{
		t: t, now: epoch, state: machine.New(indexed, origin), peer: machine.New(indexed, origin),
		lastJob: 1, alerts: map[machine.Alert]bool{},
	}
	r.jobs = map[int64]*job{1: {Job: machine.Job{ID: 1, Step: r.state.Image().Active[0], Due: startAt}}}
	return r
}

// step returns a node with the defaults of a definition, but a string result.
func step(kind saga.Kind, name string) saga.PlanNode {
	policy := saga.Policy{MaxAttempts: 20, Initial: 500 * time.Millisecond, Max: 5 * time.Minute}
	return saga.PlanNode{
		Kind: kind, Name: name, Output: plumbing.Seal[saga.Shape](&payload.Shape{Type: payload.ShapeString}),
		Timeout: 30 * time.Second, KeyTTL: 23 * time.Hour, Retry: policy, UndoRetry: policy,
	}
}

func (r *rig) sortedJobs() []*job {
	var jobs []*job
	for _, id := range slices.Sorted(maps.Keys(r.jobs)) {
		jobs = append(jobs, r.jobs[id])
	}
	return jobs
}

// apply applies one event, and holds a refusal to changing nothing.
func (r *rig) apply(event machine.Event) (machine.Reply, error) {
	world := machine.World{Now: r.now}
	if r.state.NeedsClaims(event) {
		world.Unclaimed = map[int64]bool{}
		for id, j := range r.jobs {
			world.Unclaimed[id] = j.claimed == 0
		}
	}
	var before machine.Image
	refusable := false
	switch event.(type) {
	case machine.Resolved, machine.Settled, machine.Cancelled, machine.LockBroken:
		before, refusable = r.state.Image(), true
	}
	reply, err := r.state.Apply(event, world)
	if err != nil {
		require.True(r.t, refusable, "%T was refused: %v", event, err)
		require.NotErrorAs(r.t, err, new(*machine.BrokenError))
		r.same(before, r.state.Image(), "a refused event changed the state")
	}
	return reply, err
}

func (r *rig) seal() (change *machine.Change, jobs []machine.Job) {
	change = r.state.Seal(func() int64 { r.lastJob++; return r.lastJob })
	return change, change.Jobs
}

// commit stores a change, and checks that the peer reads back the same state.
func (r *rig) commit(c *machine.Change, jobs []machine.Job) {
	require.Equal(r.t, r.peer.Revision, c.From)
	for _, id := range c.Withdrawn {
		require.True(r.t, r.jobs[id] != nil && r.jobs[id].claimed == 0, "job %d was withdrawn after a claim", id)
		require.Contains(r.t, c.Dropped, id)
	}
	for _, id := range c.Dropped {
		delete(r.jobs, id)
	}
	for _, j := range jobs {
		r.jobs[j.ID] = &job{Job: j}
	}
	for _, alert := range c.Cleared {
		require.True(r.t, r.alerts[alert], "%v was cleared but not open", alert)
		delete(r.alerts, alert)
	}
	for _, alert := range c.Raised {
		open := machine.Alert{Kind: alert.Kind}
		if alert.Kind == jobtype.AlertStuck {
			open.Step = alert.Step
		}
		if alert.Kind != jobtype.AlertContradicted {
			require.False(r.t, r.alerts[open], "%v was raised twice", alert)
			r.alerts[open] = true
		}
	}
	for _, row := range c.Rows {
		data, err := json.Marshal(row)
		require.NoError(r.t, err)
		stored := machine.Row{Revision: row.Revision, Output: row.Output}
		require.NoError(r.t, json.Unmarshal(data, &stored))
		r.peer.Fold(stored)
		r.history = append(r.history, stored)
	}
	r.state.Commit()
	r.summary = c.Summary
	r.same(r.state.Image(), r.peer.Image(), "the stored rows give another state")
	if c.Snapshot != nil {
		r.peer = r.resume(c.Snapshot)
		r.same(r.state.Image(), r.peer.Image(), "the snapshot gives another state")
	}
}

// resume reads the saga cold, from a stored snapshot.
func (r *rig) resume(snap *machine.Snapshot) *machine.State {
	data, err := json.Marshal(snap)
	require.NoError(r.t, err)
	stored := &machine.Snapshot{Revision: snap.Revision}
	require.NoError(r.t, json.Unmarshal(data, stored))
	state := machine.New(r.state.Plan, r.state.Origin)
	state.Resume(stored)
	for _, ref := range state.AllUnloaded() {
		state.Fill(ref, r.history[ref.Revision-1].Output)
	}
	state.Restore = r.state.Restore
	return state
}

func (r *rig) same(want, got machine.Image, problem string) {
	if !reflect.DeepEqual(want, got) {
		require.Equal(r.t, want, got, problem)
	}
}
