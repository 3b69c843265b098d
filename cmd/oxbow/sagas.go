package main

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/cmd/oxbow/internal/view"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

func (a *app) list() *cobra.Command {
	q := query{}
	now := time.Now()
	cmd := listCommand(a, "list [SAGA]", "List sagas, newest first", view.Sagas, func(ctx context.Context, args []string, p jobs.Paging) (*jobs.Page[jobs.Summary], error) {
		q["q"] = args
		filter, err := console.ParseFilter(url.Values(q), now)
		if err != nil {
			return nil, err
		}
		page, err := a.client.List(ctx, filter, p)
		if err != nil || len(page.Items) > 0 || filter.Search == "" || p.Cursor != "" {
			return page, err
		}
		near, err := console.Near(ctx, a.client, filter.Search, filter.Name)
		if len(near) > 0 {
			a.errs.Lines("Near matches:" + offered(near))
		}
		return page, err
	})
	cmd.Aliases = []string{"ls"}
	cmd.Example = "  oxbow list --status stuck\n  oxbow list --name checkout --from 2h --all --json"
	a.filterFlags(cmd, q)
	return cmd
}

func (a *app) show() *cobra.Command {
	type told struct {
		*jobs.Story
		Account console.Account `json:"account"`
		jobs.Remarks
	}
	var all bool
	cmd := a.sagaCommand("show SAGA", "Show a saga's steps and history, and what can be done about it", func(ctx context.Context, args []string) error {
		story, err := a.client.Story(ctx, args[0])
		if err != nil {
			return err
		}
		remarks, err := a.client.Remarks(ctx, args[0])
		if err != nil {
			return err
		}
		family, err := console.FamilyOf(ctx, a.client, story.Run)
		if err != nil {
			return err
		}
		emit(a, told{story, console.Explain(story), remarks}, func(p *term.Printer, t told) {
			view.Story{Story: t.Story, Account: t.Account, Remarks: t.Remarks, Family: family, All: all}.Print(p)
		})
		return nil
	})
	cmd.Flags().BoolVar(&all, "all", false, "print every step, event and action of a large saga, as --json does")
	return completeArgs(cmd, a.stuckSagas)
}

func (a *app) wait() *cobra.Command {
	var timeout string
	cmd := a.sagaCommand("wait SAGA", "Wait until a saga is finished or stuck; exit 0 only if it completed", func(ctx context.Context, args []string) error {
		limit, err := parseTimeout(timeout)
		if err != nil {
			return err
		}
		return a.await(ctx, args[0], limit)
	})
	timeoutFlag(cmd, &timeout)
	return cmd
}

func timeoutFlag(cmd *cobra.Command, timeout *string) {
	cmd.Flags().StringVar(timeout, "timeout", "", "stop waiting after this `duration`, such as 30s (default never)")
}

func parseTimeout(text string) (time.Duration, error) {
	return console.ParseDuration(cmp.Or(text, "36500 days"))
}

func (a *app) await(ctx context.Context, id string, timeout time.Duration) error {
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	run, err := a.client.Wait(waiting, id)
	if err != nil && waiting.Err() != nil {
		run, err = a.client.Get(ctx, id)
	}
	if err == nil {
		emit(a, run, view.Run)
	}
	switch {
	case err != nil || run.Status == saga.Completed:
		return err
	case run.Status == saga.Stuck:
		return failure(exitStuck, "the saga is stuck; see `oxbow show %s`", id)
	case run.Status.Finished():
		return failure(exitUndone, "the saga was %s", run.Status)
	}
	return failure(exitTimeout, "the saga is still %s after %v, and goes on", run.Status, timeout)
}

func (a *app) signal() *cobra.Command {
	cmd := a.sagaCommand("signal SAGA SIGNAL PAYLOAD", "Give a saga the signal that it waits for", func(ctx context.Context, args []string) error {
		payload, err := a.payload(ctx, args[2])
		if err != nil {
			return err
		}
		return a.done(a.client.Signal(ctx, args[0], args[1], payload), "The signal %s is stored.", args[1])
	})
	cmd.Long = cmd.Short + ". PAYLOAD is " + payloadForms + `.

In a fan-out or a round, SIGNAL has the item's or the round's index, from 0.`
	cmd.Example = `  oxbow signal trip-to-approve approve '{"approved": true}'
  oxbow signal draft-7 review.2 '{"approved": false}'`
	a.payloadLimitFlag(cmd)
	return cmd
}

func (a *app) settle() *cobra.Command {
	var output, code, message string
	var allowEmpty bool
	outcomes := []saga.Outcome{saga.OutcomeDone, saga.OutcomeFailed}
	cmd := a.command("settle KEY OUTCOME", "Answer a call by its key, as a webhook would: done or failed", func(ctx context.Context, args []string) error {
		key, keyErr := console.ParseKey(args[0])
		outcome, outcomeErr := console.OneOf("outcome", args[1], outcomes)
		result, err := a.payload(ctx, output)
		if err = cmp.Or(keyErr, outcomeErr, err); err != nil {
			return err
		}
		var refusal error
		switch {
		case outcome == saga.OutcomeFailed && result == nil:
			refusal = saga.FailCode(cmp.Or(code, saga.CodeRefused), errors.New(cmp.Or(message, "the service refused")))
		case outcome == saga.OutcomeFailed || code != "" || message != "":
			return usage("--output goes with done, and --code and --message with failed; give one or the other")
		}
		var given any = result
		if allowEmpty {
			given = jobs.AllowEmpty(result)
		}
		return a.done(a.client.Settle(ctx, key, given, refusal), "%s is settled as %s.", key, outcome)
	})
	cmd.Example = "  oxbow settle $ID:capture done --output '{\"id\": 42}'\n  oxbow settle $ID:capture failed --code declined"
	cmd.Flags().StringVar(&output, "output", "", "the step's result: "+payloadForms)
	cmd.Flags().BoolVar(&allowEmpty, "allow-empty", false, "take an --output that is empty, or whose ID is")
	cmd.Flags().StringVar(&code, "code", "", "the code of a failure (default refused)")
	cmd.Flags().StringVar(&message, "message", "", "what the service said about a failure")
	a.payloadLimitFlag(cmd)
	return completeArgs(cmd, cobra.NoFileCompletions, oneOf(outcomes...))
}
