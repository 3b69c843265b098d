package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

// The values of --by.
const byID, byRef = "id", "ref"

// matches returns the sagas that text names exactly, in the ways that --by allows.
func (a *app) matches(ctx context.Context, text, name string) ([]jobs.Summary, error) {
	refs, ids, err := console.Lookup(ctx, a.client, text, console.Trim(name))
	switch a.by {
	case byID:
		return ids, err
	case byRef:
		return refs, err
	}
	return slices.Concat(ids, refs), err
}

// find returns the ID of the one saga that text names. It offers a near match, and never takes one.
func (a *app) find(ctx context.Context, text, name string) (string, error) {
	found, err := a.matches(ctx, text, name)
	switch {
	case err != nil:
		return "", err
	case len(found) == 1:
		return found[0].ID, nil
	case len(found) > 1 && found[0].Ref != text:
		return "", usage("%q is the ID or a key of one saga and the ref of another; add --by id or --by ref%s", text, offered(found))
	case len(found) > 1:
		return "", usage("sagas of several names have the ref %q; add --name, or give the ID%s", text, offered(found))
	}
	near, err := console.Near(ctx, a.client, text, console.Trim(name))
	if err != nil {
		return "", err
	}
	remedy := "look for it with `oxbow list`"
	if len(near) > 0 {
		remedy = "if you mean one of these, give its ID" + offered(near)
	}
	return "", failure(exitNotFound, "no %s has exactly the %s %q; %s", cmp.Or(name, "saga"), cmp.Or(a.by, "ID, key or ref"), text, remedy)
}

func offered(sagas []jobs.Summary) string {
	var lines strings.Builder
	for _, s := range sagas {
		fmt.Fprintf(&lines, "\n  %s  %s", s.ID, console.SagaTitle(s.Name, s.Ref))
	}
	return lines.String()
}

// findSubject is find where text may also be a group's ID.
func (a *app) findSubject(ctx context.Context, text, name string) (string, error) {
	if _, notGroup := jobs.GroupFilter(text); notGroup != nil || name != "" || a.by == byRef {
		return a.find(ctx, text, name)
	}
	namesakes, err := a.matches(ctx, text, "")
	if len(namesakes) > 0 {
		return "", usage("%q is both a group's ID and a saga's ref; add --by id or --by ref%s", text, offered(namesakes))
	}
	return text, err
}

// findPast is find for the audit log, which outlives its sagas: an ID that names none is taken as it is.
func (a *app) findPast(ctx context.Context, text string) (string, error) {
	id, err := a.find(ctx, text, "")
	if err != nil && exitCode(err) == exitNotFound && a.by != byRef {
		if id, notID := console.ParseID(text); notID == nil {
			return id, nil
		}
	}
	return id, err
}

// sagaCommand is command where the first argument names a saga. run gets its ID there.
func (a *app) sagaCommand(use, short string, run func(ctx context.Context, args []string) error) *cobra.Command {
	var name string
	cmd := a.command(use, short, func(ctx context.Context, args []string) (err error) {
		if args[0], err = a.find(ctx, args[0], name); err != nil {
			return err
		}
		return run(ctx, args)
	})
	cmd.Flags().StringVar(&name, "name", "", "the saga's name, if sagas of several names share the ref")
	complete(cmd, "name", a.sagaNames)
	return cmd
}
