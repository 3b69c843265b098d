package main

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"os"
	"os/user"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/input"
	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web"
	"github.com/oxbow/oxbow/web/console"
)

// app is what every command shares. Results go to out, and all else to errs.
type app struct {
	out, errs *term.Printer

	databaseURL, schema, actor string
	// by is how to read a SAGA: byID, byRef or, if empty, whichever fits.
	by         string
	json       bool
	maxPayload int
	// understood is set once the command line has been parsed and checked.
	understood bool

	pool   *pgxpool.Pool
	client *console.Client
	events *outbox.Outbox
	// dashboard is web.NewHandler, for a client that commands cannot reach.
	dashboard func(web.Config) (http.Handler, error)
}

func setting(flag, variable string) string {
	return cmp.Or(console.Trim(flag), console.Trim(os.Getenv(variable)))
}

func (a *app) schemaName() string { return cmp.Or(setting(a.schema, "OXBOW_SCHEMA"), "oxbow") }

func (a *app) actorName() string {
	if name := setting(a.actor, "OXBOW_ACTOR"); name != "" {
		return name
	}
	if me, err := user.Current(); err == nil {
		return me.Username
	}
	return "unknown user" // as in a container that runs under a bare number
}

func logger(level slog.Level) *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}

// connect makes the pool and the client. Neither touches the database until it is used.
func (a *app) connect(ctx context.Context) error {
	address := setting(a.databaseURL, "DATABASE_URL")
	if address == "" {
		return usage("which database? Set DATABASE_URL or pass --database-url, like postgres://user@host/database")
	}
	config, err := input.Database(address)
	if err != nil {
		return err
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 10*time.Second)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	client, err := jobs.NewClient(pool, jobs.Config{
		Schema: a.schemaName(), Logger: logger(slog.LevelWarn),
		Limits: jobs.Limits{Input: a.maxPayload, Output: a.maxPayload, Signal: a.maxPayload},
	})
	if err == nil {
		a.events, err = outbox.New(pool, outbox.Config{Schema: a.schemaName(), Logger: logger(slog.LevelWarn)})
	}
	if err != nil {
		pool.Close()
		return exit{exitUsage, err}
	}
	a.pool, a.client = pool, console.NewClient(client)
	a.dashboard = func(cfg web.Config) (http.Handler, error) { return web.NewHandler(client, cfg) }
	return nil
}

// command makes a command that needs the database.
func (a *app) command(use, short string, run func(ctx context.Context, args []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: argsAsInUse, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.connect(cmd.Context()); err != nil {
				return err
			}
			for i := range args {
				if !takenExactly(cmd, i) {
					args[i] = console.Trim(args[i])
				}
			}
			return run(jobs.WithActor(cmd.Context(), a.actorName(), "cli"), args)
		},
	}
}

// emit prints a result for a script or for a person.
func emit[T any](a *app, result T, draw func(*term.Printer, T)) {
	if a.json {
		a.out.JSON(result)
	} else {
		draw(a.out, result)
	}
}

// done reports a change that has no result, unless it failed.
func (a *app) done(err error, format string, args ...any) error {
	if err == nil {
		emit(a, map[string]bool{"ok": true}, func(p *term.Printer, _ map[string]bool) { p.Linef(format, args...) })
	}
	return err
}
