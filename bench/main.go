// Command bench runs the same sagas on each contender, on one durable
// Postgres, and prints how they compare. Run it with no arguments for help.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/pprof"
	"slices"
	"strings"
)

func main() {
	becomeWorkerIfAsked()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

type options struct {
	sagas, rounds int
	only, profile string
	sweep         bool
	studies       []study
}

func run(ctx context.Context, args []string, out, progress io.Writer) (err error) {
	opts, chosen, err := parseArgs(args, progress)
	if err != nil {
		return err
	}
	if opts.profile != "" {
		stop, startErr := profile(opts.profile)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stop()) }()
	}
	db, err := openServer(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.close()) }()

	printHeader(out, db)
	for _, w := range chosen {
		if opts.sagas > 0 {
			w.sagas = opts.sagas
		}
		results, err := compare(ctx, db, w, opts, progress)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		if err := printResults(out, w, results); err != nil {
			return err
		}
	}
	for _, s := range opts.studies {
		l := &lab{server: db, size: cmp.Or(opts.sagas, s.size), rounds: opts.rounds, out: out}
		l.printf("\n%s: %s (%d)", s.name, s.about, l.size)
		if err := s.run(ctx, l); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func parseArgs(args []string, help io.Writer) (opts options, chosen []workload, err error) {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(help)
	flags.IntVar(&opts.sagas, "n", 0, "the size of each trial (default: the workload's or study's own)")
	flags.IntVar(&opts.rounds, "rounds", 3, "trials of each contender; the median one is reported")
	flags.StringVar(&opts.only, "only", "", "run this contender alone")
	flags.StringVar(&opts.profile, "profile", "", "write this process's profiles to `prefix`.cpu and prefix.allocs")
	flags.BoolVar(&opts.sweep, "sweep", true, "try each of a contender's settings and keep the best, not just the first")
	flags.Usage = func() {
		fmt.Fprint(help, "Usage: go run . [flags] all | <workload>... | <study>...\n\nWorkloads, against the peer (all runs each):\n")
		for _, w := range workloads {
			fmt.Fprintf(help, "  %-8s %s\n", w.name, w.about)
		}
		fmt.Fprint(help, "\nStudies, of Oxbow alone:\n")
		for _, s := range studies {
			fmt.Fprintf(help, "  %-9s %s\n", s.name, s.about)
		}
		fmt.Fprint(help, "\nFlags:\n")
		flags.PrintDefaults()
	}
	if err := flags.Parse(args); err != nil {
		return opts, nil, err
	}
	switch {
	case flags.NArg() == 0:
		flags.Usage()
		return opts, nil, errors.New("name a workload, or all")
	case opts.sagas < 0 || opts.rounds < 1:
		return opts, nil, errors.New("-n and -rounds must be positive")
	case opts.only != "" && !slices.ContainsFunc(contenders, opts.includes):
		return opts, nil, fmt.Errorf("no contender is called %q", opts.only)
	}
	for _, name := range flags.Args() {
		i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
		j := slices.IndexFunc(studies, func(s study) bool { return s.name == name })
		switch {
		case j >= 0:
			opts.studies = append(opts.studies, studies[j])
		case name == "all":
			chosen = append(chosen, workloads...)
		case i >= 0:
			chosen = append(chosen, workloads[i])
		default:
			flags.Usage()
			return opts, nil, fmt.Errorf("no workload is called %q (flags go before workloads)", name)
		}
	}
	return opts, chosen, nil
}

func (o options) includes(c contender) bool {
	return o.only == "" || strings.EqualFold(o.only, c.name)
}

func profile(prefix string) (stop func() error, err error) {
	var cpu, allocs bytes.Buffer
	return func() error {
		pprof.StopCPUProfile()
		err := pprof.Lookup("allocs").WriteTo(&allocs, 0)
		return errors.Join(err, os.WriteFile(prefix+".cpu", cpu.Bytes(), 0o600), os.WriteFile(prefix+".allocs", allocs.Bytes(), 0o600))
	}, pprof.StartCPUProfile(&cpu)
}
