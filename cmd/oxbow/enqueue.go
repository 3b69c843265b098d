package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/input"
	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/cmd/oxbow/internal/view"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

func (a *app) enqueue() *cobra.Command {
	var file, version, at, timeout string
	var wait bool
	var owner ownerFlags
	cmd := a.command("enqueue [NAME] [REF] [INPUT]", "Start one saga, or many from a JSON Lines file", func(ctx context.Context, args []string) error {
		number, versionErr := console.ParseVersion(version)
		start, startErr := console.ParseFutureTime(at, time.Now())
		limit, err := parseTimeout(timeout)
		request := saga.Request{Name: optional(args, 0), Ref: optional(args, 1), Version: number, StartAt: start}
		switch err = cmp.Or(versionErr, startErr, err, owner.fill(&request)); {
		case err != nil:
			return err
		case file != "" && len(args) <= 1:
			return a.enqueueFile(ctx, file, request)
		case file != "" || len(args) < 3:
			return usage("give NAME, REF and INPUT for one saga, or --file for many; see `oxbow enqueue --help`")
		}
		if request.Input, err = a.payload(ctx, args[2]); err != nil {
			return err
		}
		if err := a.checkNotPasted(ctx, request); err != nil {
			return err
		}
		run, err := a.client.Enqueue(ctx, request)
		switch {
		case err != nil:
			return err
		case wait || timeout != "":
			return a.await(ctx, run.ID, limit)
		}
		emit(a, run, view.Run)
		return nil
	})
	cmd.Long = cmd.Short + ". INPUT is " + payloadForms + `.

Each line of a file reads {"ref": "order-1", "input": {...}}, and may add name,
version, start_at, tenant and priority. The first bad line stops the run, with
those before it enqueued. The same ref and input never start a second saga, so it
is always safe to run the command again.`
	cmd.Example = "  oxbow enqueue checkout order-1 @order.json --wait\n  oxbow enqueue checkout --file orders.jsonl --at 'tomorrow 09:00 UTC'"
	cmd.Flags().StringVarP(&file, "file", "f", "", "a JSON Lines `file`, or - for standard input")
	cmd.Flags().StringVar(&version, "version", "", "the saga's version (default the highest that is served)")
	cmd.Flags().StringVar(&at, "at", "", "start at this `time`, such as 2h or, with its zone, 2030-01-31 14:05 UTC")
	cmd.Flags().BoolVar(&wait, "wait", false, "then wait, as the wait command does")
	owner.add(cmd)
	timeoutFlag(cmd, &timeout)
	cmd.MarkFlagsMutuallyExclusive("file", "wait")
	cmd.MarkFlagsMutuallyExclusive("file", "timeout")
	a.payloadLimitFlag(cmd)
	return completeArgs(cmd, a.sagaNames)
}

// checkNotPasted keeps a repeat whose ref has picked up a space from starting a second saga.
func (a *app) checkNotPasted(ctx context.Context, request saga.Request) error {
	trimmed := console.Trim(request.Ref)
	if trimmed == request.Ref {
		return nil
	}
	if _, err := a.client.Find(ctx, request.Name, request.Ref); !errors.Is(err, jobs.ErrNotFound) {
		return err
	}
	twins, _, err := console.Lookup(ctx, a.client, trimmed, request.Name)
	if len(twins) > 0 {
		return failure(exitRefused, "the ref %q differs from another saga's only by space at its ends; drop that, or start a second saga with --file%s", request.Ref, offered(twins))
	}
	return err
}

func (a *app) enqueueFile(ctx context.Context, path string, defaults saga.Request) error {
	file, err := open(ctx, path)
	if err != nil {
		return err
	}
	defer file.Close()

	var result struct {
		Enqueued int `json:"enqueued"`
		BadLine  int `json:"bad_line,omitempty"`
	}
	progress := term.NewProgress(os.Stderr)
	err = input.Requests{From: file, Defaults: defaults, MaxLine: a.maxText()}.Feed(ctx, func(batch []saga.Request) error {
		err := a.client.EnqueueMany(ctx, batch)
		if err == nil {
			result.Enqueued += len(batch)
			progress.Showf("%d sagas enqueued", result.Enqueued)
		}
		return err
	})
	progress.Clear()
	if bad, ok := errors.AsType[*input.LineError](err); ok {
		result.BadLine = bad.Line
	}
	if a.json {
		a.out.JSON(result)
	} else {
		a.out.Linef("Enqueued, or there already: %d", result.Enqueued)
	}
	if err != nil && result.Enqueued > 0 {
		a.errs.Linef("It stopped early. It is safe to run the whole file again: nothing starts twice.")
	}
	return err
}
