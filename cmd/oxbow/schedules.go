package main

import (
	"cmp"
	"context"
	"errors"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/view"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

func (a *app) schedules() *cobra.Command {
	q := query{}
	cmd := listCommand(a, "schedules", "List, set, pause, resume and remove schedules", view.Schedules,
		func(ctx context.Context, _ []string, p jobs.Paging) (*jobs.Page[jobs.ScheduleSummary], error) {
			filter, err := console.ParseScheduleFilter(url.Values(q))
			if err != nil {
				return nil, err
			}
			return a.client.Schedules(ctx, filter, p)
		})
	cmd.Flags().Var(queryFlag{q, "prefix", "string"}, "prefix", "only IDs that start with this")
	cmd.Flags().Var(queryFlag{q, "name", "string"}, "name", "only those of this saga")
	cmd.Flags().Var(queryFlag{q, "state", "string"}, "state", "only those that are active, paused, held or late")
	complete(cmd, "name", a.sagaNames)
	complete(cmd, "state", oneOf(jobs.ScheduleStates()...))

	var reason string
	show := a.command("show SCHEDULE", "Show a schedule and its input", func(ctx context.Context, args []string) error {
		return a.showSchedule(ctx, args[0])
	})
	pause := a.command("pause SCHEDULE", "Start no more ticks until it is resumed", func(ctx context.Context, args []string) error {
		return a.done(a.client.PauseSchedule(ctx, args[0], reason), "Paused. Sagas that have started end as usual.")
	})
	remove := a.command("remove SCHEDULE", "Start no tick ever again", func(ctx context.Context, args []string) error {
		return a.done(a.client.Unschedule(ctx, args[0], reason), "Removed. Sagas that have started end as usual.")
	})
	cmd.AddCommand(show, a.setSchedule(), withReason(pause, &reason), a.resumeSchedule(), withReason(remove, &reason))
	return cmd
}

func (a *app) showSchedule(ctx context.Context, id string) error {
	s, err := a.client.GetSchedule(ctx, id)
	if err == nil {
		emit(a, s, view.Schedule)
	}
	return err
}

func (a *app) setSchedule() *cobra.Command {
	var s jobs.Schedule
	var anchor, version string
	var owner ownerFlags
	cmd := a.command("set SCHEDULE CRON NAME INPUT", "Start the saga NAME at each tick", func(ctx context.Context, args []string) error {
		at, anchorErr := console.ParseAnchor(anchor)
		number, versionErr := console.ParseVersion(version)
		input, err := a.payload(ctx, args[3])
		s.Request = saga.Request{Name: args[2], Version: number, Input: input}
		if err = cmp.Or(anchorErr, versionErr, err, owner.fill(&s.Request)); err != nil {
			return err
		}
		// A pasted space would make a second schedule, and with it a second saga for each tick.
		if console.Trim(args[0]) != args[0] {
			if _, err := a.client.GetSchedule(ctx, args[0]); errors.Is(err, jobs.ErrNotFound) {
				return usage("the ID %q has space at its ends; drop that", args[0])
			}
		}
		s.ID, s.Cron, s.Zone, s.Anchor = args[0], args[1], console.Trim(s.Zone), at
		if err := a.client.Schedule(ctx, s); err != nil {
			return err
		}
		return a.showSchedule(ctx, s.ID)
	})
	cmd.Long = cmd.Short + ". INPUT is " + payloadForms + `.

SCHEDULE is an ID of your choice. CRON is five fields; @hourly, @daily, @weekly,
@monthly or @yearly; or an interval such as '@every 90m'. The same again changes
nothing. Anything else takes the place of the schedule with that ID, flags and all.`
	cmd.Example = `  oxbow schedules set nightly '30 2 * * *' report '{}' --zone Europe/Berlin -m "for finance"
  oxbow schedules set renewal/ann @monthly renewal @ann.json --anchor '2030-01-31 09:00 UTC' -m "signed up by phone"`
	cmd.Flags().StringVar(&s.Zone, "zone", "UTC", "the IANA time `zone` that CRON is read in")
	cmd.Flags().StringVar(&anchor, "anchor", "", "start nothing before this `time`, and count an @ expression from it")
	cmd.Flags().BoolVar(&s.LatestOnly, "latest-only", false, "of the ticks that were missed, start only the newest")
	cmd.Flags().StringVar(&version, "version", "", "the saga's version (default the highest that is served at each tick)")
	owner.add(cmd)
	a.payloadLimitFlag(cmd)
	return withReason(completeArgs(cmd, cobra.NoFileCompletions, cobra.NoFileCompletions, a.sagaNames), &s.Reason)
}

func (a *app) resumeSchedule() *cobra.Command {
	var choice, reason string
	cmd := a.command("resume SCHEDULE", "End a pause", func(ctx context.Context, args []string) error {
		missed, err := console.ParseMissed(choice)
		if err != nil {
			return err
		}
		return a.done(a.client.ResumeSchedule(ctx, args[0], missed, reason), "Resumed.")
	})
	cmd.Flags().StringVar(&choice, "missed", "", "skip or start the ticks that have passed (required)")
	cobra.CheckErr(cmd.MarkFlagRequired("missed"))
	complete(cmd, "missed", oneOf(jobs.SkipMissed, jobs.StartMissed))
	return withReason(cmd, &reason)
}
