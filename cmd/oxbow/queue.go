package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"time"

	"github.com/oxbow/oxbow/internal/filter"

	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/cmd/oxbow/internal/view"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

func (a *app) queue() *cobra.Command {
	cmd := a.command("queue", "List the stuck and overdue sagas, in groups by step and cause", func(ctx context.Context, _ []string) error {
		queue, err := a.client.Queue(ctx)
		if err != nil {
			return err
		}
		emit(a, queue, view.Queue)
		restore, err := a.client.Restore(ctx)
		if restore != nil {
			view.Restore(a.errs, restore)
		}
		return err
	})
	cmd.AddCommand(listCommand(a, "list GROUP", "List a group's sagas, newest first", view.Sagas, func(ctx context.Context, args []string, p jobs.Paging) (*jobs.Page[jobs.Summary], error) {
		filter, err := jobs.GroupFilter(args[0])
		if err != nil {
			return nil, err
		}
		return a.client.List(ctx, filter, p)
	}))
	return cmd
}

// remarksCommand makes a command about a saga or a group, which prints its owner and notes after change.
func (a *app) remarksCommand(use, short string, change func(ctx context.Context, subject, text string) error) *cobra.Command {
	var name string
	cmd := a.command(use, short, func(ctx context.Context, args []string) error {
		subject, err := a.findSubject(ctx, args[0], name)
		if err == nil {
			err = change(ctx, subject, optional(args, 1))
		}
		if err != nil {
			return err
		}
		remarks, err := a.client.Remarks(ctx, subject)
		if err == nil {
			emit(a, remarks, func(p *term.Printer, remarks jobs.Remarks) {
				remarks.Owner = cmp.Or(remarks.Owner, "nobody")
				p.Linef("%s", console.Spell(subject))
				view.Remarks(p, remarks)
			})
		}
		return err
	})
	cmd.Flags().StringVar(&name, "name", "", "the saga's name, if sagas of several names share the ref")
	return completeArgs(cmd, a.stuckSagas)
}

func (a *app) note() *cobra.Command {
	cmd := a.remarksCommand("note SAGA|GROUP [TEXT]", "Leave a note for the next person, or read the notes", func(ctx context.Context, subject, text string) error {
		if text == "" {
			return nil
		}
		return a.client.AddNote(ctx, subject, text)
	})
	cmd.Aliases = []string{"notes"}
	return cmd
}

func (a *app) owner() *cobra.Command {
	var release bool
	cmd := a.remarksCommand("owner SAGA|GROUP [NAME]", "Say who is looking after a saga or a group, or see who is", func(ctx context.Context, subject, owner string) error {
		switch {
		case release && owner != "":
			return usage("give NAME or --clear, not both")
		case release || owner != "":
			return a.client.Assign(ctx, subject, owner)
		}
		return nil
	})
	cmd.Flags().BoolVar(&release, "clear", false, "leave it with nobody")
	return cmd
}

func (a *app) alerts() *cobra.Command {
	var about, kind, reason string
	var cleared bool
	kinds := jobs.AlertKinds()
	cmd := listCommand(a, "alerts", "List open alerts, oldest first", view.Alerts, numbered(func(alert jobs.Alert) int64 { return alert.ID },
		func(ctx context.Context, after int64, limit int) (_ []jobs.Alert, err error) {
			filter := jobs.AlertFilter{Cleared: cleared, After: after, Limit: limit}
			if filter.Kind, err = console.OneOf("kind", kind, kinds); err == nil && about != "" {
				filter.SagaID, err = a.find(ctx, about, "")
			}
			if err != nil {
				return nil, err
			}
			return a.client.Alerts(ctx, filter)
		}))
	cmd.Flags().StringVar(&about, "saga", "", "only those about this `SAGA`")
	cmd.Flags().StringVar(&kind, "kind", "", fmt.Sprint("only this kind: one of ", kinds))
	cmd.Flags().BoolVar(&cleared, "cleared", false, "also those that have cleared")
	complete(cmd, "kind", oneOf(kinds...))

	acknowledge := a.command("acknowledge NUMBER", "Close an alert about a contradicted answer, a restore or a taken ref", withNumber(func(ctx context.Context, id int64) error {
		return a.done(a.client.AcknowledgeAlert(ctx, id, reason), "Alert %d is acknowledged.", id)
	}))
	acknowledge.Long = acknowledge.Short + ".\nA round or an Else that waits for a contradiction to be acknowledged then starts."
	acknowledge.Aliases = []string{"ack"}
	cmd.AddCommand(withReason(acknowledge, &reason))
	return cmd
}

func (a *app) audit() *cobra.Command {
	q, now := query{}, time.Now()
	cmd := listCommand(a, "audit", "List who did what and why, newest first", view.Audit, func(ctx context.Context, _ []string, p jobs.Paging) (*jobs.Page[jobs.AuditEntry], error) {
		values := maps.Clone(url.Values(q))
		values.Del("saga")
		for _, text := range q["saga"] {
			id, err := a.findPast(ctx, text)
			if err != nil {
				return nil, err
			}
			values.Add("saga", id)
		}
		filter, err := console.ParseAuditFilter(values, now)
		if err != nil {
			return nil, err
		}
		return a.client.Audit(ctx, filter, p)
	})
	queryFlags(cmd, q, filter.Audit)
	return cmd
}
