package bulk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

const (
	// tick is how often a bulk action gets a turn, and idleTicks how many pass
	// between looks while there is none.
	tick      = 100 * time.Millisecond
	idleTicks = 5
	// hold is how long the sagas of a turn wait for a process that died with them.
	// Taking them again too soon is harmless: a decision makes its own revision stale.
	hold = 10 * time.Second
)

// Drive carries out every running bulk action until ctx ends. Any number of
// processes may: they share each action's pace.
func Drive(ctx context.Context, host *engine.Host) {
	rest := 0
	host.Every(ctx, tick, "carrying out bulk actions", func(ctx context.Context) error {
		if rest--; rest > 0 {
			return nil
		}
		running, err := host.Store.RunningBulks(ctx)
		if len(running) == 0 {
			rest = idleTicks
		}
		for _, id := range running {
			if ctx.Err() == nil {
				err = errors.Join(err, takeTurn(ctx, host, id))
			}
		}
		return err
	})
}

// takeTurn sees a turn through even if ctx ends, so that a restart leaves nothing held.
func takeTurn(ctx context.Context, host *engine.Host, id int64) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), hold)
	defer cancel()
	turn, err := host.Store.TakeBulkTurn(ctx, id, tick, hold)
	if turn == nil {
		return err
	}
	stories, err := host.Engine.Outlines(ctx, host.Store.Direct(), turn.SagaIDs)
	if err != nil {
		return err
	}
	ctx = engine.WithAuthor(ctx, machine.Author{Actor: turn.Actor, Via: fmt.Sprint("bulk ", id)})
	items, troubles := make([]jobtype.BulkItem, len(stories)), make([]error, len(stories))
	var acting sync.WaitGroup
	for i, story := range stories {
		acting.Go(func() {
			message, err := act(ctx, host.Engine, turn, story, turn.Revisions[i])
			if err != nil {
				message = payload.Clean(err.Error())
			}
			if items[i] = (jobtype.BulkItem{SagaID: turn.SagaIDs[i], Result: ResultOf(err), Message: message}); items[i].Result == "" {
				troubles[i] = err
			}
		})
	}
	acting.Wait()
	items = slices.DeleteFunc(items, func(item jobtype.BulkItem) bool { return item.Result == "" })
	return errors.Join(cmp.Or(troubles...), host.Store.RecordBulk(ctx, id, items))
}

func act(ctx context.Context, e *engine.Engine, turn *store.BulkTurn, story *engine.Story, revision int64) (remark string, err error) {
	choice, err := Judge(story, revision, turn.Action)
	if err != nil {
		return "", err
	}
	action, forced := machine.ActionNamed(turn.Action)
	decision := machine.Resolved{Action: choice.Action, Step: choice.Step, Revision: revision, Reason: turn.Reason, Force: forced}
	if choice.NeedsOutput {
		decision.Output = turn.Output
	}
	switch run, err := e.Decide(ctx, story.Run.ID, decision, true); { // StartBulk has had an empty output confirmed
	case err != nil:
		return "", err
	case run.CancelPending && action.IfPending != "":
		return action.IfPending, nil
	case run.Status == saga.Stuck:
		return fmt.Sprintf("That dealt with %s, but the saga is still stuck at %s.", cmp.Or(choice.Step, "the saga"), run.Cause.Step), nil
	}
	return "", nil
}

// Tidy completes the results of stopped actions, and prunes previews and actions
// that ended longer ago than every definition's retention.
func Tidy(ctx context.Context, db *store.Store) error {
	err := db.SettleStoppedBulks(ctx)
	for more := true; more && err == nil; {
		more, err = db.PruneBulks(ctx)
	}
	return err
}
