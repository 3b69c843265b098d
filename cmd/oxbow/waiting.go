package main

import (
	"context"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/view"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

func (a *app) waiting() *cobra.Command {
	q := query{}
	cmd := listCommand(a, "waiting", "List whose jobs are waiting, and for what", view.Waiting,
		func(ctx context.Context, _ []string, p jobs.Paging) (*jobs.Page[jobs.WaitingLine], error) {
			return a.client.Waiting(ctx, console.ParseWaitingFilter(url.Values(q)), p)
		})
	cmd.Long = cmd.Short + `.

Each row is the jobs of one definition, tenant, priority and stage that are due
and have not started. A count that ends in + was stopped there to stay quick; a
shorter list counts further.`
	cmd.Flags().Var(queryFlag{q, "name", "string"}, "name", "only those of this saga")
	cmd.Flags().Var(queryFlag{q, "tenant", "string"}, "tenant", "only those of this tenant")
	complete(cmd, "name", a.sagaNames)
	return cmd
}
