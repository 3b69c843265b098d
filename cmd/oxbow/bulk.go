package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/cmd/oxbow/internal/view"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

// decision is the flags of a command that acts on one saga or on many.
type decision struct {
	filter                query
	group, reason, output string
	selection             []string
	rate                  float64
	yes, dryRun, detach   bool
	allowEmpty            bool
}

func newDecision() *decision { return &decision{filter: query{}} }

func (a *app) decisionFlags(cmd *cobra.Command, d *decision) {
	a.filterFlags(cmd, d.filter)
	cmd.Flags().StringVar(&d.group, "group", "", "act on this group of the queue")
	cmd.Flags().StringSliceVar(&d.selection, "select", nil, "act on these sagas, each as `ID@REVISION`")
	cmd.Flags().BoolVarP(&d.yes, "yes", "y", false, "do not ask before acting on many")
	cmd.Flags().BoolVar(&d.dryRun, "dry-run", false, "only show the preview for many")
	d.startFlags(cmd)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if d.reason == "" && !d.dryRun {
			return usage("--reason is missing; say why, for the audit log")
		}
		return nil
	}
}

func (d *decision) startFlags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&d.reason, "reason", "m", "", "why, for the audit log (required)")
	cmd.Flags().Float64Var(&d.rate, "rate", jobs.DefaultBulkRate, "sagas a second, when acting on many")
	cmd.Flags().BoolVar(&d.detach, "detach", false, "leave a bulk action to the workers, and return at once")
}

func (a *app) outputFlag(cmd *cobra.Command, d *decision) {
	cmd.Flags().StringVar(&d.output, "output", "", "the step's result, for mark-done: "+payloadForms)
	cmd.Flags().BoolVar(&d.allowEmpty, "allow-empty", false, "take an --output that is empty, or whose ID is")
	a.payloadLimitFlag(cmd)
}

// findOne is find, but refuses the flags that are for many sagas. To ignore
// --dry-run or a filter would be to act against the operator's word.
func (a *app) findOne(ctx context.Context, cmd *cobra.Command, text string, d *decision, allowed ...string) (id string, err error) {
	cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "name" && flag.Name != "reason" && !slices.Contains(allowed, flag.Name) {
			err = usage("--%s is for many sagas; leave out either it or SAGA", flag.Name)
		} else if len(d.filter[flag.Name]) > 1 {
			err = usage("--%s is given more than once; keep one", flag.Name)
		}
	})
	if err != nil {
		return "", err
	}
	return a.find(ctx, text, url.Values(d.filter).Get("name"))
}

func (d *decision) request(action jobs.BulkAction) (jobs.BulkRequest, error) {
	request := jobs.BulkRequest{Action: action}
	filter, err := console.ParseFilter(url.Values(d.filter), time.Now())
	filtered, grouped, selected := filter != jobs.Filter{}, d.group != "", len(d.selection) > 0
	switch {
	case err != nil:
		return request, err
	case filtered && !grouped && !selected:
		if declared, _ := machine.ActionNamed(action); !declared.Routine && !filter.Overdue && !filter.Retrying {
			filter.Status = cmp.Or(filter.Status, saga.Stuck)
		}
		request.Filter = &filter
	case grouped && !filtered && !selected:
		filter, err = jobs.GroupFilter(d.group)
		request.Filter = &filter
	case selected && !filtered && !grouped:
		for _, text := range d.selection {
			head, tail, _ := strings.Cut(text, "@")
			id, idErr := console.ParseID(head)
			revision, revisionErr := console.ParseNumber(tail)
			if idErr != nil || revisionErr != nil || blank(tail) {
				return request, usage("--select has %.60q; write each saga as ID@REVISION", text)
			}
			request.Sagas = append(request.Sagas, jobs.Seen{ID: id, Revision: revision})
		}
	default:
		err = usage("say which sagas in one way: SAGA, --group, --select, or a filter such as --status stuck")
	}
	return request, err
}

func (a *app) decideMany(ctx context.Context, action jobs.BulkAction, d *decision) error {
	request, err := d.request(action)
	if err != nil {
		return err
	}
	preview, err := a.client.PreviewBulk(ctx, request)
	switch {
	case err != nil:
		return err
	case d.dryRun:
		emit(a, preview, view.Preview)
		return nil
	case preview.Bulk.Total == 0:
		return failure(exitNotFound, "no unfinished saga matches (%s)", preview.Bulk.Scope)
	}
	view.Preview(a.errs, preview)
	a.errs.Linef("")
	if !d.yes {
		if err := confirm(ctx, fmt.Sprintf("Go ahead with %s on %d sagas, at %g a second?", action, preview.Bulk.Total, d.rate)); err != nil {
			return err
		}
	}
	if err := a.startBulk(ctx, preview.Bulk.ID, d); err != nil || !preview.More {
		return err
	}
	return failure(exitPartial, "more sagas match than one bulk action takes; run it again for the rest")
}

func confirm(ctx context.Context, question string) error {
	if !term.IsTerminal(os.Stdin) {
		return usage("nothing was changed: there is no terminal to ask on; add --yes to go ahead")
	}
	fmt.Fprint(os.Stderr, question, " [y/N] ")
	stdin, err := open(ctx, "-")
	if err != nil {
		return err
	}
	defer stdin.Close()
	answer, _ := bufio.NewReader(stdin).ReadString('\n') // no answer is no
	if yes, _ := console.ParseBool(answer); !yes {
		return failure(exitInterrupted, "nothing was changed")
	}
	return nil
}

func drawBulk(p *term.Printer, bulk *jobs.Bulk) { view.Bulks(p, []jobs.Bulk{*bulk}) }

// startBulk stops the action on Ctrl-C, which is what whoever presses it means.
func (a *app) startBulk(ctx context.Context, id int64, d *decision) error {
	output, err := a.payload(ctx, d.output)
	if err != nil {
		return err
	} else if d.rate == 0 {
		return usage("--rate is 0; give the sagas a second")
	}
	bulk, err := a.client.StartBulk(ctx, id, jobs.BulkStart{Reason: d.reason, Rate: d.rate, Output: output, AllowEmpty: d.allowEmpty})
	if err == nil && d.detach {
		emit(a, bulk, drawBulk)
		a.errs.Linef("Workers and `oxbow serve` carry it out. See `oxbow bulk status %d --follow`.", id)
		return nil
	} else if err == nil {
		a.errs.Linef("Bulk action %d has started. Ctrl-C stops it.", id)
		err = a.follow(ctx, id)
	}
	if err == nil || ctx.Err() == nil {
		return err
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	if bulk, err = a.client.StopBulk(stopping, id, "interrupted at the command line"); err != nil {
		return fmt.Errorf("bulk action %d may still be running; run `oxbow bulk stop %[1]d`: %w", id, err)
	}
	emit(a, bulk, drawBulk)
	return failure(exitInterrupted, "bulk action %d is %s", id, bulk.State)
}

// follow shows a bulk action's progress until it ends. It also drives it, in case no worker is up.
func (a *app) follow(ctx context.Context, id int64) error {
	ctx, stop := context.WithCancel(ctx)
	var driver errgroup.Group
	driver.Go(func() error { return a.client.DriveBulks(ctx) })
	defer driver.Wait() //nolint:errcheck // it fails only on the schema, and so does reading the progress
	defer stop()

	progress := term.NewProgress(os.Stderr)
	bulk, err := a.client.Bulk(ctx, id)
	for ; err == nil && bulk.State == jobs.BulkRunning; bulk, err = a.client.Bulk(ctx, id) {
		progress.Showf("%d of %d sagas taken, %d done", bulk.Total-bulk.Remaining, bulk.Total, bulk.Done)
		time.Sleep(200 * time.Millisecond)
	}
	if progress.Clear(); err != nil {
		return err
	}
	if emit(a, bulk, drawBulk); bulk.Done < bulk.Total {
		return failure(exitPartial, "%d of %d sagas were left alone; see `oxbow bulk items %d`", bulk.Total-bulk.Done, bulk.Total, id)
	}
	return nil
}

func (a *app) bulk() *cobra.Command {
	cmd := listCommand(a, "bulk", "List, follow and stop bulk actions", view.Bulks, func(ctx context.Context, _ []string, p jobs.Paging) (*jobs.Page[jobs.Bulk], error) {
		return a.client.Bulks(ctx, p)
	})
	show := func(bulk *jobs.Bulk, err error) error {
		if err == nil {
			emit(a, bulk, drawBulk)
		}
		return err
	}

	var follow bool
	status := a.command("status NUMBER", "Show a bulk action's progress", withNumber(func(ctx context.Context, id int64) error {
		if follow {
			return a.follow(ctx, id)
		}
		return show(a.client.Bulk(ctx, id))
	}))
	status.Flags().BoolVar(&follow, "follow", false, "stay until it ends; Ctrl-C leaves it running")

	var result string
	items := listCommand(a, "items NUMBER", "List what became of each saga", view.BulkItems, func(ctx context.Context, args []string, p jobs.Paging) (*jobs.Page[jobs.BulkItem], error) {
		id, idErr := console.ParseNumber(args[0])
		only, err := console.OneOf("result", result, jobs.BulkResults())
		if err = cmp.Or(idErr, err); err != nil {
			return nil, err
		}
		return a.client.BulkItems(ctx, id, only, p)
	})
	items.Flags().StringVar(&result, "result", "", fmt.Sprint("only this result: one of ", jobs.BulkResults()))
	complete(items, "result", oneOf(jobs.BulkResults()...))

	d := newDecision()
	start := a.command("start NUMBER", "Start what --dry-run previewed, within the hour", withNumber(func(ctx context.Context, id int64) error {
		return a.startBulk(ctx, id, d)
	}))
	d.startFlags(start)
	a.outputFlag(start, d)
	cobra.CheckErr(start.MarkFlagRequired("reason"))

	var reason string
	stop := a.command("stop NUMBER", "Let a bulk action take no more sagas", withNumber(func(ctx context.Context, id int64) error {
		return show(a.client.StopBulk(ctx, id, reason))
	}))
	stop.Flags().StringVarP(&reason, "reason", "m", "", "why, for the audit log")
	cmd.AddCommand(status, items, start, stop)
	return cmd
}
