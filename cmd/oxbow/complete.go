package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

func complete(cmd *cobra.Command, flag string, with cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, with))
}

// completeArgs completes each argument in its own way.
func completeArgs(cmd *cobra.Command, each ...cobra.CompletionFunc) *cobra.Command {
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(each) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return each[len(args)](cmd, args, typed)
	}
	return cmd
}

func oneOf[T ~string](choices ...T) cobra.CompletionFunc {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// stored offers what the database answers promptly, or nothing.
func stored[T any](a *app, cmd *cobra.Command, read func(*console.Client, context.Context) ([]T, error), word func(T) string) (words []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second)
	defer cancel()
	if a.connect(ctx) == nil {
		items, _ := read(a.client, ctx)
		for _, item := range items {
			words = append(words, word(item))
		}
	}
	return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) sagaNames(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return stored(a, cmd, (*console.Client).Definitions, func(d jobs.Definition) string { return term.Plain(d.Name) })
}

func (a *app) serviceNames(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return stored(a, cmd, (*console.Client).Services, func(s jobs.Service) string { return term.Plain(s.Name) })
}

func (a *app) stuckSagas(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return stored(a, cmd, func(client *console.Client, ctx context.Context) ([]jobs.Summary, error) {
		page, err := client.List(ctx, jobs.Filter{Status: saga.Stuck}, jobs.Paging{})
		if err != nil {
			return nil, err
		}
		return page.Items, nil
	}, func(s jobs.Summary) string { return cobra.CompletionWithDesc(s.ID, console.Spell(s.Ref)) })
}
