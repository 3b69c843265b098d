package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/cmd/oxbow/internal/view"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

func (a *app) stats() *cobra.Command {
	var window string
	cmd := a.command("stats", "Count sagas by status and step", func(ctx context.Context, _ []string) error {
		chosen, err := console.ParseWindow(window)
		if err != nil {
			return err
		}
		stats, err := a.client.Stats(ctx, chosen)
		if err == nil {
			emit(a, stats, view.Stats)
		}
		return err
	})
	cmd.Flags().StringVar(&window, "window", string(jobs.LastHour), fmt.Sprint("how far back rates and durations go: one of ", jobs.Windows()))
	complete(cmd, "window", oneOf(jobs.Windows()...))
	return cmd
}

func (a *app) doctor() *cobra.Command {
	var strict bool
	cmd := a.command("doctor", "Check the database, the schema and the workers", func(ctx context.Context, _ []string) error {
		checks := a.client.Doctor(ctx)
		emitList(a, checks, true, view.Checks)
		bad := slices.IndexFunc(checks, func(c jobs.Check) bool { return c.Level == jobs.CheckFailed || strict && c.Level != jobs.CheckOK })
		if bad >= 0 {
			return failure(exitFailed, "the %s check did not pass", checks[bad].Name)
		}
		return nil
	})
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	return cmd
}

func (a *app) definitions() *cobra.Command {
	cmd := shortListCommand(a, "definitions", "List, draw, pause and resume the versions of each saga", view.Definitions, (*console.Client).Definitions)
	sub := func(verb, short string, run func(ctx context.Context, name string, version int) error) *cobra.Command {
		sub := a.command(verb+" NAME [VERSION]", short, func(ctx context.Context, args []string) error {
			version, err := console.ParseVersion(optional(args, 1))
			if err != nil {
				return err
			}
			return run(ctx, args[0], version)
		})
		cmd.AddCommand(completeArgs(sub, a.sagaNames))
		return sub
	}
	sub("mermaid", "Print a version, by default the highest, as a Mermaid flowchart", func(ctx context.Context, name string, version int) error {
		plan, err := a.client.Plan(ctx, name, version)
		if err == nil {
			emit(a, plan, func(p *term.Printer, plan *saga.Plan) { p.Lines(plan.Mermaid()) })
		}
		return err
	})
	var reason string
	withReason(sub("pause", "Start no more steps of a version, by default of all", func(ctx context.Context, name string, version int) error {
		return a.done(a.client.Pause(ctx, name, version, reason), "Paused. Calls under way finish, and deadlines still hold.")
	}), &reason)
	withReason(sub("resume", "End a pause", func(ctx context.Context, name string, version int) error {
		return a.done(a.client.Resume(ctx, name, version, reason), "Resumed.")
	}), &reason)
	return cmd
}

func (a *app) workers() *cobra.Command {
	return shortListCommand(a, "workers", "List the processes that run steps", view.Workers, (*console.Client).Workers)
}

func (a *app) services() *cobra.Command {
	cmd := shortListCommand(a, "services", "List, pause and resume the services that steps call", view.Services, (*console.Client).Services)
	var reason string
	pause := a.command("pause NAME", "Hold all further calls to a service", func(ctx context.Context, args []string) error {
		return a.done(a.client.PauseService(ctx, args[0], reason), "Paused. Calls under way finish.")
	})
	resume := a.command("resume NAME", "End a pause", func(ctx context.Context, args []string) error {
		return a.done(a.client.ResumeService(ctx, args[0], reason), "Resumed. Held calls go through gradually.")
	})
	cmd.AddCommand(withReason(completeArgs(pause, a.serviceNames), &reason), withReason(completeArgs(resume, a.serviceNames), &reason))
	return cmd
}

func (a *app) locks() *cobra.Command {
	var prefix, reason string
	cmd := listCommand(a, "locks", "List who holds each lock and who waits, and break one", view.Locks, func(ctx context.Context, _ []string, p jobs.Paging) (*jobs.Page[jobs.LockEntry], error) {
		return a.client.Locks(ctx, prefix, p)
	})
	cmd.Flags().StringVar(&prefix, "prefix", "", "only keys that start with this")
	cmd.AddCommand(withReason(a.sagaCommand("break SAGA KEY", "Take all locks from the saga that holds KEY", func(ctx context.Context, args []string) error {
		return a.done(a.client.BreakLock(ctx, args[0], args[1], reason), "Its locks are freed. It rolls back unless its pivot has been sent.")
	}), &reason))
	return cmd
}
