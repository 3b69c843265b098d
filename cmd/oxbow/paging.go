package main

import (
	"context"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

const largestPage = 500

// pager reads one page of a list.
type pager[T any] func(ctx context.Context, args []string, p jobs.Paging) (*jobs.Page[T], error)

// listing is the flags of a command that prints a list.
type listing struct {
	limit  int
	all    bool
	cursor string
	// patience bounds a search that no index serves, unless all is set.
	patience time.Duration
}

// listCommand makes a command that prints a list a page at a time, as a table or as JSON Lines.
func listCommand[T any](a *app, use, short string, draw func(*term.Printer, []T), read pager[T]) *cobra.Command {
	l := listing{patience: 2 * time.Second}
	cmd := a.command(use, short, func(ctx context.Context, args []string) error {
		if l.limit < 1 {
			return usage("--limit must be 1 or more; for no limit, use --all")
		}
		return printList(a, l, draw, func(p jobs.Paging) (*jobs.Page[T], error) { return read(ctx, args, p) })
	})
	cmd.Flags().IntVar(&l.limit, "limit", 50, "print at most this many")
	cmd.Flags().BoolVar(&l.all, "all", false, "print them all, however long the search takes")
	cmd.Flags().StringVar(&l.cursor, "cursor", "", "go on from where an earlier list stopped")
	cmd.MarkFlagsMutuallyExclusive("limit", "all")
	return cmd
}

// printList fails if it gives a search up, so that no script takes what it found for all that there is.
func printList[T any](a *app, l listing, draw func(*term.Printer, []T), read func(jobs.Paging) (*jobs.Page[T], error)) error {
	progress := term.NewProgress(os.Stderr)
	defer progress.Clear()
	var rows []T
	paging := jobs.Paging{Cursor: console.Trim(l.cursor), Limit: largestPage}
	for shown, began := 0, time.Now(); a.out.Err() == nil; {
		if !l.all {
			paging.Limit = min(largestPage, l.limit-shown)
		}
		page, err := read(paging)
		if err != nil {
			return err
		}
		rows, shown, paging.Cursor = append(rows, page.Items...), shown+len(page.Items), page.Next
		ended, full, searching := page.Next == "", !l.all && shown >= l.limit, !page.SearchedTo.IsZero()
		givenUp := searching && !l.all && time.Since(began) >= l.patience
		if ended || full || givenUp || len(rows) >= largestPage {
			progress.Clear()
			emitList(a, rows, ended && shown == 0, draw)
			rows = nil
		}
		reached := page.SearchedTo.UTC().Format(time.DateTime)
		switch {
		case ended:
			return nil
		case full:
			a.errs.Linef("There may be more: add --all, or --cursor %s", page.Next)
			return nil
		case givenUp:
			return failure(exitPartial, "the search stopped at %s UTC to stay quick, with %d found; older ones may match\nAdd --all to search to the end, or go on with --cursor %s", reached, shown, page.Next)
		case searching:
			progress.Showf("Searched back to %s UTC, %d found", reached, shown)
		}
	}
	return nil
}

func emitList[T any](a *app, rows []T, sayIfEmpty bool, draw func(*term.Printer, []T)) {
	if a.json {
		for _, row := range rows {
			a.out.JSON(row)
		}
	} else if len(rows) > 0 || sayIfEmpty {
		draw(a.out, rows)
	}
}

// shortListCommand is listCommand for a list that has no pages.
func shortListCommand[T any](a *app, use, short string, draw func(*term.Printer, []T), read func(*console.Client, context.Context) ([]T, error)) *cobra.Command {
	return a.command(use, short, func(ctx context.Context, _ []string) error {
		rows, err := read(a.client, ctx)
		if err == nil {
			emitList(a, rows, true, draw)
		}
		return err
	})
}

// numbered pages a list that goes by its entries' numbers.
func numbered[T any](number func(T) int64, read func(ctx context.Context, after int64, limit int) ([]T, error)) pager[T] {
	return func(ctx context.Context, _ []string, p jobs.Paging) (*jobs.Page[T], error) {
		after, err := console.ParseNumber(p.Cursor)
		if err != nil {
			return nil, err
		}
		page := &jobs.Page[T]{}
		if page.Items, err = read(ctx, after, p.Limit); len(page.Items) == p.Limit {
			page.Next = strconv.FormatInt(number(page.Items[p.Limit-1]), 10)
		}
		return page, err
	}
}

// withNumber reads the first argument as the number of an alert, an event or a bulk action.
func withNumber(run func(ctx context.Context, number int64) error) func(context.Context, []string) error {
	return func(ctx context.Context, args []string) error {
		number, err := console.ParseNumber(args[0])
		if err != nil {
			return err
		}
		return run(ctx, number)
	}
}
