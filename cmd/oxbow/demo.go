package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/input"
	"github.com/oxbow/oxbow/cmd/oxbow/internal/shop"
	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/web"
)

type demoOptions struct {
	orders           int
	port             uint16
	seed             uint64
	noServe, verbose bool
}

func (a *app) demo() *cobra.Command {
	var opts demoOptions
	cmd := &cobra.Command{
		Use: "demo", Short: "Run a little shop and its dashboard on a throwaway database", Args: argsAsInUse,
		Long: `Run a little shop and its dashboard, with a few stuck sagas to resolve.

It starts a Postgres of its own or, given a database URL, makes a database of its
own on that server. Either is gone when the demo ends.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case opts.orders < 0:
				return usage("--orders is negative; give 0 or more")
			case a.json || a.schema != "":
				return usage("the demo takes neither --json nor --schema")
			}
			return a.runDemo(cmd.Context(), opts)
		},
	}
	cmd.Flags().IntVar(&opts.orders, "orders", 200, "orders to place at the start")
	cmd.Flags().Uint64Var(&opts.seed, "seed", 1, "draws the orders and what goes wrong with them")
	cmd.Flags().Uint16Var(&opts.port, "port", 8080, "the dashboard's port on loopback; if it is taken, a free one is used")
	cmd.Flags().BoolVar(&opts.noServe, "no-serve", false, "finish the orders, check the books and exit")
	cmd.Flags().BoolVarP(&opts.verbose, "verbose", "v", false, "show the workers' log")
	return cmd
}

func (a *app) runDemo(ctx context.Context, opts demoOptions) (err error) {
	address := setting(a.databaseURL, "DATABASE_URL")
	throwaway := address == ""
	if throwaway {
		// Durable, or the demo would show off a speed, and a warning, that no real installation has.
		server, startErr := postgres.Start(ctx, postgres.Options{Durable: true})
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, server.Close()) }()
		address = server.URL
	}
	var database *postgres.Database
	config, err := input.Database(address)
	if err == nil {
		database, err = postgres.OpenOn(ctx, config.ConnString())
	}
	if err != nil {
		return fmt.Errorf("%w\nWithout DATABASE_URL or --database-url, the demo starts a Postgres of its own", err)
	}
	defer func() { err = errors.Join(err, database.Close()) }()
	pool, err := pgxpool.New(ctx, database.URL)
	if err != nil {
		return err
	}
	defer pool.Close()

	// Things go wrong here on purpose, and the dashboard is the place to see them.
	log := slog.New(slog.DiscardHandler)
	if opts.verbose {
		log = logger(slog.LevelInfo)
	}
	s, err := shop.Open(ctx, pool, opts.seed, log)
	if err != nil {
		return err
	}
	defer s.Close(ctx) // cutting calls short is no fault in a database about to be dropped
	if opts.noServe {
		return a.sellAndCheck(ctx, s, opts.orders)
	}

	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", opts.port))
	if err != nil {
		if listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return err
		}
	}
	defer listener.Close()
	handler, err := web.NewHandler(s.Client, web.Config{
		Title: "Demo shop", Logger: logger(slog.LevelError),
		AllowedHosts: web.LoopbackHosts(), Access: web.Everyone(web.User{Name: a.actorName(), Role: web.Operator}),
	})
	if err != nil {
		return err
	}
	a.announce(fmt.Sprintf("http://%s/", listener.Addr()))
	a.out.Heading("To try the CLI, in another terminal:")
	switch {
	case !throwaway: // the URL may hold the user's password
		a.out.Linef("  change the database in your DATABASE_URL to %s", pool.Config().ConnConfig.Database)
	case runtime.GOOS == "windows":
		a.out.Linef("  $env:DATABASE_URL = '%s'", database.URL)
	default:
		a.out.Linef("  export DATABASE_URL='%s'", database.URL)
	}
	a.out.Lines("  oxbow queue\n  oxbow show order-lost-capture\n\nCtrl-C stops the demo and removes its database.")

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return serveHTTP(running, listener, handler) })
	group.Go(func() error { return a.keepShop(running, s, opts.orders) })
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// keepShop makes the trouble first, so that the first page opened has it.
func (a *app) keepShop(ctx context.Context, s *shop.Shop, orders int) error {
	if err := s.MakeTrouble(ctx); err != nil {
		return err
	}
	a.out.Linef("The shop is open. Four orders are stuck, and a trip waits for your approval.")
	// One more stuck saga is for the operator to resolve, and no reason to close.
	if err := s.Sell(ctx, orders, func(int) {}); err != nil && !errors.Is(err, shop.ErrStuck) {
		return err
	}
	return s.Trade(ctx, orders+1)
}

func (a *app) sellAndCheck(ctx context.Context, s *shop.Shop, orders int) error {
	start, progress := time.Now(), term.NewProgress(os.Stderr)
	err := s.Sell(ctx, orders, func(ended int) { progress.Showf("%d of %d orders ended", ended, orders) })
	if progress.Clear(); err != nil {
		return err
	}
	a.out.Linef("%d orders in %v:", orders, time.Since(start).Round(10*time.Millisecond))
	return errors.Join(s.Summarize(ctx, os.Stdout), s.CheckBooks(ctx, os.Stdout))
}
