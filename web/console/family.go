package console

import (
	"context"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// Family is the sagas that one is bound up with right now.
type Family struct {
	// Parent is nil for a saga that is no child, or whose parent is no longer kept.
	Parent *Relative
	// Children are the first few that a step waits for, or is stuck or in doubt on. More counts the rest.
	Children []Relative
	More     int
}

// Relative is a parent or a child.
type Relative struct {
	jobs.Summary
	// Via is the parent's step that started the child, and Undo is set if its undo did.
	Via  string
	Undo bool
}

// FamilyOf looks up a saga's relatives. It reads their summaries, since a parent's story may be long.
func FamilyOf(ctx context.Context, client *Client, run *saga.Run) (family Family, err error) {
	if run.Parent != "" {
		id, step, undo := address.SplitKey(run.Parent)
		if family.Parent, err = findRelative(ctx, client, id, string(step), undo); err != nil {
			return Family{}, err
		}
	}
	asked := 0
	for _, stuck := range []bool{true, false} {
		for _, step := range run.Steps {
			open := ChildOf(step) != "" && (underWay(step) || step.State == saga.StepUnknown)
			if !open || (step.State == saga.StepStuck) != stuck {
				continue
			}
			if asked++; asked > namesShown {
				family.More++
			} else if child, err := findRelative(ctx, client, ChildOf(step), step.ID, step.Undo); err != nil {
				return Family{}, err
			} else if child != nil {
				family.Children = append(family.Children, *child)
			}
		}
	}
	return family, nil
}

func findRelative(ctx context.Context, client *Client, id, via string, undo bool) (*Relative, error) {
	page, err := client.List(ctx, jobs.Filter{Search: id}, everyName)
	if err != nil {
		return nil, err
	}
	for _, found := range page.Items {
		if found.ID == id {
			return &Relative{found, via, undo}, nil
		}
	}
	return nil, nil
}

// Call names what the child does for its parent.
func (r Relative) Call() string {
	if r.Undo {
		return "the undo of " + r.Via
	}
	return r.Via
}
