package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// Queue is the sagas that need a person, in groups, oldest first.
type Queue struct {
	Stuck []Group `json:"stuck"`
	// Overdue sagas are still being worked on, but have made no progress for too long.
	Overdue []Group `json:"overdue"`
	// OverdueAtLeast means that only the oldest 100,000 overdue sagas were counted.
	OverdueAtLeast bool `json:"overdue_at_least,omitempty"`
	// MoreGroups is how many newer groups were left out, past 500 of each kind.
	MoreGroups int `json:"more_groups,omitempty"`
}

// Group is the sagas of one name that are stuck, or overdue, at the same step for the same cause.
type Group struct {
	// ID names the group to [Client.Assign], [Client.AddNote] and [GroupFilter].
	ID   string `json:"id"`
	Name string `json:"name"`
	// Step is "$saga" for sagas that are parked as a whole.
	Step string `json:"step"`
	Code string `json:"code,omitempty"`
	// Status is running or compensating in an overdue group.
	Status saga.Status `json:"status"`
	Count  int64       `json:"count"`
	// First and Latest are when its sagas stuck or, if they are overdue, came to the step.
	First  time.Time `json:"first"`
	Latest time.Time `json:"latest"`
	// Message is the cause's message in one of them.
	Message string `json:"message,omitempty"`
	Remarks
}

// Filter picks the group's sagas.
func (g Group) Filter() Filter {
	return Filter{Status: g.Status, Name: g.Name, Step: g.Step, Code: g.Code, Overdue: g.Status != saga.Stuck}
}

func groupID(g store.Group) string {
	return strings.Join([]string{string(g.Status), g.Name, g.Step, g.Code}, ":")
}

// GroupFilter picks the sagas of the group with an ID.
func GroupFilter(id string) (Filter, error) {
	parts := strings.SplitN(id, ":", 4)
	if len(parts) < 4 || parts[1] == "" || len(id) > 1000 || id != payload.Clean(id) ||
		!slices.Contains([]saga.Status{saga.Stuck, saga.Running, saga.Compensating}, saga.Status(parts[0])) {
		return Filter{}, fmt.Errorf("%w: %.100q is not a group's ID, which reads status:saga:step:code", ErrInvalid, id)
	}
	group := Group{Status: saga.Status(parts[0]), Name: parts[1], Step: parts[2], Code: parts[3]}
	// An empty part would match every step or cause, and a shell empties an unquoted $saga.
	if group.Step == "" || group.Status == saga.Stuck && group.Code == "" {
		return Filter{}, fmt.Errorf("%w: the group %.100q lacks its step or code; copy the whole ID, and in a shell put it in single quotes", ErrInvalid, id)
	}
	return group.Filter(), nil
}

// Queue returns the resolution queue.
func (c *Client) Queue(ctx context.Context) (*Queue, error) {
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	groups, err := c.redactedGroups(ctx, db)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(groups, func(a, b store.Group) int {
		return cmp.Or(a.First.Compare(b.First), cmp.Compare(groupID(a), groupID(b)))
	})
	queue := &Queue{Stuck: []Group{}, Overdue: []Group{}}
	var ids []string
	var overdue int64
	for _, g := range groups {
		kind := &queue.Stuck
		if g.Status != saga.Stuck {
			kind, overdue = &queue.Overdue, overdue+g.Sagas
		}
		if len(*kind) == maxPageSize {
			queue.MoreGroups++
			continue
		}
		ids = append(ids, groupID(g))
		*kind = append(*kind, Group{
			ID: groupID(g), Name: g.Name, Step: g.Step, Code: g.Code, Status: g.Status, Count: g.Sagas, First: g.First, Latest: g.Latest, Message: g.Message,
		})
	}
	queue.OverdueAtLeast = overdue >= store.CountLimit
	remarksOn, err := c.readRemarks(ctx, db, ids)
	for _, kind := range [][]Group{queue.Stuck, queue.Overdue} {
		for i := range kind {
			kind[i].Remarks = remarksOn(kind[i].ID)
		}
	}
	return queue, err
}

// QueueEntry is one saga with what people have said about it.
type QueueEntry struct {
	Story *Story `json:"story"`
	Remarks
}

// QueueEntries returns the stories of the sagas that match, oldest first. Pass
// a [Group.Filter], or a filter for all stuck sagas.
func (c *Client) QueueEntries(ctx context.Context, f Filter, p Paging) (*Page[QueueEntry], error) {
	listed, err := c.list(ctx, f, p, true)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(listed.Items))
	for i, summary := range listed.Items {
		ids[i] = summary.ID
	}
	stories, err := c.engine.Stories(ctx, ids...)
	if err != nil {
		return nil, err
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	remarksOn, err := c.readRemarks(ctx, db, ids)
	page := &Page[QueueEntry]{Items: []QueueEntry{}, Next: listed.Next, SearchedTo: listed.SearchedTo}
	for _, story := range stories {
		if story != nil {
			page.Items = append(page.Items, QueueEntry{storyOf(story), remarksOn(story.Run.ID)})
		}
	}
	return page, err
}
