package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/cmd/oxbow/internal/view"
	"github.com/oxbow/oxbow/jobs"
)

func (a *app) restore() *cobra.Command {
	type open struct {
		Restore *jobs.Restore `json:"restore,omitempty"`
	}
	show := func(ctx context.Context, _ []string) error {
		restore, err := a.client.Restore(ctx)
		if err == nil {
			emit(a, open{restore}, func(p *term.Printer, o open) { view.Restore(p, o.Restore) })
		}
		return err
	}
	cmd := a.command("restore", "Say whether the database is a copy that may have lost writes", show)

	var reason string
	declare := a.command("declare", "Report a copy that Postgres cannot tell from the original, such as a disk snapshot", func(ctx context.Context, args []string) error {
		if err := a.client.DeclareRestore(ctx, reason); err != nil {
			return err
		}
		return show(ctx, args)
	})
	declare.Long = declare.Short + ". Do it before workers start on the copy."
	confirm := a.command("nothing-lost NUMBER", "Confirm that the copy has every write of the original", withNumber(func(ctx context.Context, id int64) error {
		return a.done(a.client.ConfirmNothingLost(ctx, id, reason), "Restore %d lost nothing. The sagas that it stopped go on by themselves.", id)
	}))
	confirm.Long = confirm.Short + ".\nThe sagas that were stopped then roll back. If a write was lost, that can undo an order that has been paid for."
	cmd.AddCommand(withReason(declare, &reason), withReason(confirm, &reason))
	return cmd
}
