package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/filter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

// checkFlags refuses an empty value: an unset variable in a script must neither
// widen an action nor send it to the default database.
func checkFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if many, ok := flag.Value.(pflag.SliceValue); ok {
			values = many.GetSlice()
		}
		if len(values) == 0 || slices.ContainsFunc(values, blank) {
			err = fmt.Errorf("--%s is empty; give it a value, or leave it out", flag.Name)
		}
	})
	return cmp.Or(err, cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

func blank(text string) bool { return console.Trim(text) == "" }

// argsAsInUse holds the arguments to the command's usage line, where [THIS] is optional.
func argsAsInUse(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	switch {
	case len(args) > len(names) && cmd.HasSubCommands():
		return fmt.Errorf("%q is not one of the commands of %s", args[0], cmd.CommandPath())
	case len(args) > len(names):
		return fmt.Errorf("too many arguments; put quotes around one that has spaces\nUsage: %s", cmd.UseLine())
	case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
		return fmt.Errorf("%s is missing\nUsage: %s", names[len(args)], cmd.UseLine())
	}
	for i, arg := range args {
		// A stored ref or lock key may be all spaces. A new one is more likely two unset variables.
		if name := argName(cmd, i); arg == "" || blank(arg) && (name == "REF" || !takenExactly(cmd, i)) {
			return fmt.Errorf("%s is empty", name)
		}
	}
	return nil
}

func argName(cmd *cobra.Command, i int) string {
	return strings.Trim(strings.Fields(cmd.Use)[i+1], "[]")
}

// takenExactly reports whether an argument would name something else if it were trimmed.
func takenExactly(cmd *cobra.Command, i int) bool {
	return slices.Contains([]string{"SAGA", "REF", "KEY", "SCHEDULE", "GROUP", "SAGA|GROUP"}, argName(cmd, i))
}

func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

// withReason adds the --reason that every audited command needs.
func withReason(cmd *cobra.Command, reason *string) *cobra.Command {
	cmd.Flags().StringVarP(reason, "reason", "m", "", "why, for the audit log (required)")
	cobra.CheckErr(cmd.MarkFlagRequired("reason"))
	return cmd
}

// ownerFlags say whose work a saga is.
type ownerFlags struct{ tenant, priority string }

func (o *ownerFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.tenant, "tenant", "", "whose work it is; tenants take turns")
	cmd.Flags().StringVar(&o.priority, "priority", "", "low, normal or high, or -1, 0 or 1 (default normal)")
	complete(cmd, "priority", oneOf("low", "normal", "high"))
}

func (o *ownerFlags) fill(request *saga.Request) (err error) {
	// A pasted space would make a second tenant, with turns and limits of its own.
	if console.Trim(o.tenant) != o.tenant {
		return usage("the tenant %q has space at its ends; drop that", o.tenant)
	}
	request.Tenant = o.tenant
	request.Priority, err = console.ParsePriority(o.priority)
	return err
}

// query gathers flags under the names that the dashboard's URLs use, so that one parser reads both.
type query url.Values

type queryFlag struct {
	query
	name, kind string
}

func (f queryFlag) String() string { return url.Values(f.query).Get(f.name) }
func (f queryFlag) Type() string   { return f.kind }
func (f queryFlag) Set(value string) error {
	if blank(value) {
		return usage("it is empty; give it a value, or leave it out")
	}
	url.Values(f.query).Add(f.name, value)
	return nil
}

// queryFlags gives cmd a flag for each filter of set.
func queryFlags[F any](cmd *cobra.Command, q query, set filter.Set[F]) {
	for _, one := range set {
		switch {
		case one.Help == "":
		case one.Kind == filter.Flag:
			cmd.Flags().VarPF(queryFlag{q, one.Name, "bool"}, one.Name, "", one.Help).NoOptDefVal = "true"
		default:
			cmd.Flags().Var(queryFlag{q, one.Name, "string"}, one.Name, one.Help)
		}
	}
}

func (a *app) filterFlags(cmd *cobra.Command, q query) {
	queryFlags(cmd, q, filter.Sagas)
	complete(cmd, "name", a.sagaNames)
	complete(cmd, "status", oneOf(jobs.Statuses()...))
}

func (a *app) payloadLimitFlag(cmd *cobra.Command) {
	cmd.Flags().IntVar(&a.maxPayload, "max-payload", a.maxPayload, "the most `bytes` to read as an input, output or signal; the workers' Limits apply too")
}

// open reads a file or, for "-", standard input. Reading ends with ctx.
func open(ctx context.Context, path string) (io.ReadCloser, error) {
	if path != "-" {
		return os.Open(path)
	}
	reader, writer := io.Pipe()
	go func() {
		_, err := io.Copy(writer, os.Stdin)
		writer.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	return reader, nil
}

const payloadForms = "JSON, @file, or - for standard input"

// payload reads JSON in one of the payloadForms. Empty text gives nil.
func (a *app) payload(ctx context.Context, text string) (json.RawMessage, error) {
	path, isFile := strings.CutPrefix(text, "@")
	if !isFile && text != "-" {
		return console.ParseJSON([]byte(text))
	}
	file, err := open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(a.maxText())+1))
	if err != nil {
		return nil, err
	} else if len(data) > a.maxText() {
		return nil, usage("%s is over the limit of %d bytes; send less, or raise --max-payload", text, a.maxPayload)
	}
	value, err := console.ParseJSON(data)
	if value == nil && err == nil {
		err = usage("%s is empty; it must hold one JSON value", text)
	}
	return value, err
}

// maxText is a payload with room for what surrounds it. The client applies the exact limit.
func (a *app) maxText() int { return a.maxPayload + 64<<10 }
