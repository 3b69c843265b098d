package pages

import (
	"context"
	"slices"

	"github.com/a-h/templ"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

const (
	groupsPerPage  = 10
	entriesPerPage = 10
)

// groupView is a group with its oldest sagas, masked.
type groupView struct {
	jobs.Group
	Entries *jobs.Page[jobs.QueueEntry]
}

// readQueue reads the queue once for each request.
func (r *request) readQueue() (_ *jobs.Queue, err error) {
	if r.queue == nil {
		r.queue, err = r.client.Queue(r.ctx)
	}
	return r.queue, err
}

func sagasIn(groups []jobs.Group) (n int64) {
	for _, group := range groups {
		n += group.Count
	}
	return n
}

func (r *request) openGroup(group jobs.Group, paging jobs.Paging) (groupView, error) {
	entries, err := r.client.QueueEntries(r.ctx, group.Filter(), paging)
	return groupView{group, entries}, err
}

func showQueue(r *request) (templ.Component, error) {
	queue, err := r.readQueue()
	if err != nil {
		return nil, err
	}
	groups := windowOf(slices.Concat(queue.Stuck, queue.Overdue), r.position("groups"), groupsPerPage)
	views := make([]groupView, len(groups.Items))
	for i, group := range groups.Items {
		if views[i], err = r.openGroup(group, jobs.Paging{Limit: 1}); err != nil {
			return nil, err
		}
	}
	return queuePage(queue, groups, views), nil
}

// showGroup also shows a group that has emptied, which is where resolving its last saga leads.
func showGroup(r *request) (templ.Component, error) {
	id := r.view.Query.Get("id")
	f, err := jobs.GroupFilter(id)
	if err != nil {
		return nil, err
	}
	queue, err := r.readQueue()
	if err != nil {
		return nil, err
	}
	group := jobs.Group{ID: id, Name: f.Name, Step: f.Step, Code: f.Code, Status: f.Status}
	if found := keeping(slices.Concat(queue.Stuck, queue.Overdue), func(g jobs.Group) bool { return g.ID == id }); len(found) > 0 {
		group = found[0]
	} else if group.Remarks, err = r.client.Remarks(r.ctx, id); err != nil {
		return nil, err
	}
	view, err := r.openGroup(group, r.paging(entriesPerPage))
	return groupPage(view), err
}

func groupLink(ctx context.Context, g jobs.Group) string {
	return ui.Link(ctx, "/queue/group", "id", g.ID)
}

func groupState(g jobs.Group) string {
	if g.Status == saga.Stuck {
		return "stuck"
	}
	return "overdue"
}

func groupTitle(g jobs.Group) string {
	if g.Step == "" {
		return g.Name
	}
	return g.Name + " at " + console.StepTitle(g.Step)
}

func groupCause(g jobs.Group) string {
	if g.Status == saga.Stuck {
		return ui.Capital(console.Why(g.Code)) + "."
	}
	return "Still " + string(g.Status) + ", but for too long."
}

// bulkActionsFor leaves out what is legal for none of the sagas shown.
func bulkActionsFor(entries []jobs.QueueEntry) []jobs.BulkAction {
	legal := map[jobs.BulkAction]bool{}
	for _, entry := range entries {
		for _, choice := range entry.Story.Choices {
			action, _ := machine.ActionNamed(choice.Action)
			legal[jobs.BulkAction(action.Name)], legal[jobs.BulkAction(action.Title(choice.NeedsForce))] = true, true
		}
	}
	return keeping(jobs.BulkActions(), func(action jobs.BulkAction) bool { return legal[action] })
}

func addNote(r *request) (string, error) {
	return r.done("note", r.client.AddNote(r.ctx, r.exact("subject"), r.field("note")))
}

func assign(r *request) (string, error) {
	return r.done("owner", r.client.Assign(r.ctx, r.exact("subject"), r.field("owner")))
}
