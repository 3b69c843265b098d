package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/cmd/oxbow/internal/view"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

var errRevisionWithoutSaga = usage("--revision is for one saga, and SAGA is missing")

func (a *app) resolve() *cobra.Command {
	var revision string
	var force bool
	d := newDecision()
	var cmd *cobra.Command
	cmd = a.command("resolve ACTION [SAGA]", "Decide about one saga, or many: "+strings.Join(actionWords(), ", "), func(ctx context.Context, args []string) error {
		name, actionErr := console.ParseAction(args[0])
		action, _ := machine.ActionNamed(name)
		seen, err := console.ParseNumber(revision)
		if err = cmp.Or(actionErr, err); err != nil {
			return err
		}
		switch misfit := action.Check(force, nil); {
		case misfit != nil:
			return exit{exitUsage, misfit}
		case len(args) == 1 && revision != "":
			return errRevisionWithoutSaga
		case len(args) == 1:
			return a.decideMany(ctx, jobs.BulkAction(action.Title(force)), d)
		}
		id, err := a.findOne(ctx, cmd, args[1], d, "revision", "force", "step", "output", "allow-empty", "max-payload")
		if err != nil {
			return err
		} else if revision == "" {
			return usage("--revision is missing; it makes sure that you act on what you saw. `oxbow show %s` prints the whole command", id)
		}
		output, err := a.payload(ctx, d.output)
		if err != nil {
			return err
		}
		run, err := a.client.Resolve(ctx, id, jobs.Resolution{
			Action: name, Step: console.Trim(url.Values(d.filter).Get("step")), Revision: seen, Reason: d.reason, Output: output, Force: force,
			AllowEmpty: d.allowEmpty,
		})
		if err != nil {
			return readAgain(err, id)
		}
		emit(a, run, view.Run)
		return nil
	})
	cmd.Long = cmd.Short + `.
"oxbow show SAGA" says what each would do, and prints the commands.

Without SAGA it acts on a group of the queue, a selection or a filter, which picks
stuck sagas unless it says otherwise or the action is cancel. It shows a preview and asks first.`
	cmd.Example = `  oxbow resolve retry order-123 --revision 7 --reason "the carrier is back"
  oxbow resolve retry --name checkout --step ship --rate 50 --reason "the carrier is back"`
	cmd.Flags().StringVar(&revision, "revision", "", "the revision that you saw (required for one saga)")
	cmd.Flags().BoolVar(&force, "force", false, "retry even if the service may have forgotten the key, which could repeat the effect")
	a.outputFlag(cmd, d)
	a.decisionFlags(cmd, d)
	cmd.Flags().Lookup("step").Usage = "the step to decide about, or only sagas at this step"
	return completeArgs(cmd, oneOf(actionWords()...), a.stuckSagas)
}

// actionWords spells the actions as they are typed.
func actionWords() (words []string) {
	for _, name := range machine.ActionNames() {
		words = append(words, view.ActionWord(name))
	}
	return words
}

// readAgain says where to look after a refusal that the saga's story explains.
func readAgain(err error, id string) error {
	if errors.Is(err, jobs.ErrStale) || errors.Is(err, jobs.ErrNeedsForce) {
		return fmt.Errorf("%w\nSee: oxbow show %s", err, id)
	}
	return err
}

func (a *app) cancel() *cobra.Command {
	var revision string
	d := newDecision()
	var cmd *cobra.Command
	cmd = a.command("cancel [SAGA]", "Roll one saga back, or many, unless it is too late", func(ctx context.Context, args []string) error {
		seen, err := console.ParseNumber(revision)
		switch {
		case err != nil:
			return err
		case len(args) == 0 && revision != "":
			return errRevisionWithoutSaga
		case len(args) == 0:
			return a.decideMany(ctx, jobs.BulkCancel, d)
		}
		id, err := a.findOne(ctx, cmd, args[0], d, "revision")
		if err != nil {
			return err
		}
		var result jobs.CancelResult
		if revision == "" {
			result, err = a.client.Cancel(ctx, id, d.reason)
		} else {
			result, err = a.client.CancelSeen(ctx, id, seen, d.reason)
		}
		if err != nil {
			return readAgain(err, id)
		}
		emit(a, map[string]jobs.CancelResult{"result": result}, func(p *term.Printer, _ map[string]jobs.CancelResult) {
			action, _ := machine.ActionNamed(jobs.Cancel)
			p.Lines(map[jobs.CancelResult]string{
				jobs.CancelAccepted: "Accepted: the saga is rolling back, or has.",
				jobs.CancelPending:  "Pending: " + action.IfPending,
			}[result])
		})
		if result == jobs.CancelTooLate {
			return failure(exitRefused, "too late: the saga is past its pivot, or has ended")
		}
		return nil
	})
	cmd.Example = "  oxbow cancel order-123 --reason \"the customer asked\"\n  oxbow cancel --name checkout --from 10m --reason \"a bad import\""
	cmd.Flags().StringVar(&revision, "revision", "", "cancel only if the saga stands as it did at this revision")
	a.decisionFlags(cmd, d)
	return cmd
}
