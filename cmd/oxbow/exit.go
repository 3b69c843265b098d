package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
)

const (
	exitFailed = iota + 1
	exitUsage
	exitNotFound
	exitRefused
	exitUnavailable
	exitUndone
	exitStuck
	exitTimeout
	exitPartial
	exitInterrupted = 130
)

const exitCodes = `Exit codes:
  0  done                                 5  no database, or the wrong schema
  1  a check failed, or another error     6  the saga was rolled back or abandoned
  2  the command or its input is wrong    7  the saga is stuck
  3  not found                            8  the wait timed out
  4  stale, in conflict, too late,        9  a bulk action or a search is incomplete
     or in need of --force              130  interrupted`

// exit is an error with its exit code.
type exit struct {
	code int
	error
}

func failure(code int, format string, args ...any) error {
	return exit{code, fmt.Errorf(format, args...)}
}

func usage(format string, args ...any) error { return failure(exitUsage, format, args...) }

func exitCode(err error) int {
	is := func(kinds ...error) bool {
		return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
	}
	chosen, isChosen := errors.AsType[exit](err)
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case isChosen:
		return chosen.code
	case is(jobs.ErrNotFound, outbox.ErrNotHeld):
		return exitNotFound
	case is(jobs.ErrStale, jobs.ErrConflict, jobs.ErrTooLate, jobs.ErrNeedsForce):
		return exitRefused
	case unreachable || is(migrations.ErrMissing, migrations.ErrOutdated, migrations.ErrNewer):
		return exitUnavailable
	case is(jobs.ErrInvalid, fs.ErrNotExist):
		return exitUsage
	}
	if _, file := errors.AsType[*fs.PathError](err); !file && store.Transient(err) {
		return exitUnavailable
	}
	return exitFailed
}

// misplacedPassword finds a connection string that was typed where something else belongs.
var misplacedPassword = regexp.MustCompile(`(?i)(postgres\w*://[^:/\s]*:|password=)[^\s"]+`)

// report prints err, if there is one, and returns the exit code.
func (a *app) report(ctx context.Context, cmd *cobra.Command, err error) int {
	if err = cmp.Or(err, a.out.Err()); err == nil {
		return 0
	}
	switch {
	case !a.understood:
		err = usage("%w\nSee: %s --help", err, cmd.CommandPath())
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		err = failure(exitInterrupted, "interrupted")
	case errors.Is(err, jobs.ErrEmptyOutput):
		err = fmt.Errorf("%w\nTo confirm it, add --allow-empty", err)
	}
	a.errs.Lines("oxbow: " + misplacedPassword.ReplaceAllString(err.Error(), "$1…"))
	return exitCode(err)
}
