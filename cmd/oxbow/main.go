// Command oxbow runs the demo, migrates the schema, serves the dashboard, and
// lets operators and scripts work with sagas.
package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/web/console"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait
	a := &app{out: term.NewPrinter(os.Stdout), errs: term.NewPrinter(os.Stderr), maxPayload: 1 << 20}
	cmd, err := a.root().ExecuteContextC(ctx)
	if a.pool != nil && ctx.Err() == nil {
		_ = a.client.Stop(ctx) // it was never started, so nothing is cut short
		a.pool.Close()
	}
	os.Exit(a.report(ctx, cmd, err))
}

func (a *app) root() *cobra.Command {
	cobra.EnableCaseInsensitive, cobra.EnableCommandSorting = true, false
	root := &cobra.Command{
		Use: "oxbow", Short: "Run, watch and resolve sagas on Postgres", Version: build().Version,
		Long:         "Run, watch and resolve sagas on Postgres. New here? Try: oxbow demo\n\nSAGA stands for a saga's ID, one of its keys, or its ref.\n\n" + exitCodes,
		SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			var err error
			a.by, err = console.OneOf("way to read SAGA", a.by, []string{byID, byRef})
			err = cmp.Or(checkFlags(cmd), err)
			a.understood = err == nil
			return err
		},
	}
	root.SetVersionTemplate("oxbow {{.Version}}\n")
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(strings.ToLower(name), "_", "-"))
	})
	flags := root.PersistentFlags()
	flags.StringVar(&a.databaseURL, "database-url", "", "the Postgres `URL` (default $DATABASE_URL)")
	flags.StringVar(&a.schema, "schema", "", "the Postgres schema (default $OXBOW_SCHEMA, or oxbow)")
	flags.StringVar(&a.actor, "actor", "", "your `name` in the audit log (default $OXBOW_ACTOR, or your user name)")
	flags.StringVar(&a.by, "by", "", "read SAGA only as an id (or key), or only as a ref (default whichever fits)")
	complete(root, "by", oneOf(byID, byRef))
	flags.BoolVar(&a.json, "json", false, "print JSON, for scripts")

	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	section("Set up", a.demo(), a.migrate(), a.serve(), a.doctor(), a.version())
	section("Sagas", a.enqueue(), a.list(), a.show(), a.wait(), a.signal(), a.settle(), a.cancel(), a.schedules())
	section("Stuck sagas", a.queue(), a.resolve(), a.bulk(), a.note(), a.owner(), a.alerts(), a.restore())
	section("The installation", a.stats(), a.definitions(), a.workers(), a.waiting(), a.services(), a.locks(), a.outbox(), a.audit())
	return root
}
