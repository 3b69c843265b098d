package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/input"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/web"
	"github.com/oxbow/oxbow/web/console"
)

const usualAddress = "127.0.0.1:8080"

type serveOptions struct {
	listen, accounts, cert, key string
	readOnly                    bool
	web                         web.Config
}

func (a *app) serve() *cobra.Command {
	var opts serveOptions
	cmd := a.command("serve", "Serve the dashboard, the JSON API and /metrics", func(ctx context.Context, _ []string) error { return a.runServe(ctx, opts) })
	cmd.Long = cmd.Short + `, and carry out bulk actions. It runs no steps.

On loopback it lets anyone on this machine in, under your name. Anywhere else it
needs accounts: lines of name:operator:password or name:viewer:password, in the
file that --accounts names or in $OXBOW_ACCOUNTS.`
	flags := cmd.Flags()
	flags.StringVar(&opts.listen, "listen", usualAddress, "the `address`, or a port on loopback")
	flags.StringVar(&opts.accounts, "accounts", "", "the `file` of accounts")
	flags.StringVar(&opts.cert, "tls-cert", "", "serve HTTPS with the certificate in this `file`")
	flags.StringVar(&opts.key, "tls-key", "", "the `file` of the certificate's key")
	flags.BoolVar(&opts.readOnly, "read-only", false, "make everyone a viewer")
	flags.StringSliceVar(&opts.web.AllowedHosts, "allow-host", nil, "a host `name` to answer to, as behind a proxy; needs accounts")
	flags.StringSliceVar(&opts.web.TrustedOrigins, "trust-origin", nil, "another `origin` whose pages may send changes")
	flags.StringVar(&opts.web.Prefix, "prefix", "", "the `path` to serve under")
	flags.StringVar(&opts.web.Title, "title", "", "the installation's name, shown on every page")
	flags.StringVar(&opts.web.TraceURL, "trace-url", "", "the `URL` of a trace, with {trace_id} in it")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	a.payloadLimitFlag(cmd)
	return cmd
}

func (a *app) runServe(ctx context.Context, opts serveOptions) error {
	address, err := listenAddress(opts.listen)
	if err != nil {
		return err
	}
	cfg, err := a.access(opts, address)
	if err != nil {
		return err
	}
	cfg.Outbox, cfg.Logger, cfg.MaxRequestBytes = a.events, logger(slog.LevelInfo), 4*int64(max(a.maxPayload, 1<<20))
	handler, err := a.dashboard(cfg)
	if err != nil {
		return exit{exitUsage, err}
	}
	var secure *tls.Config
	if opts.cert != "" {
		certificate, err := tls.LoadX509KeyPair(opts.cert, opts.key)
		if err != nil {
			return exit{exitUsage, err}
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	if err := migrations.Check(ctx, a.pool, a.migrations()); err != nil {
		return err
	}

	var listener net.Listener
	if listener, err = net.ListenTCP("tcp", address); err != nil {
		return failure(exitFailed, "%w; choose another address with --listen", err)
	}
	scheme := "http"
	if secure != nil {
		listener, scheme = tls.NewListener(listener, secure), "https"
	} else if !address.IP.IsLoopback() {
		a.errs.Linef("Passwords cross the network in the clear. Pass --tls-cert, or put a TLS proxy in front.")
	}
	a.announce(fmt.Sprintf("%s://%s%s/", scheme, listener.Addr(), strings.TrimSuffix(path.Join("/", cfg.Prefix), "/")))

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return serveHTTP(ctx, listener, handler) })
	if !opts.readOnly {
		group.Go(func() error { return a.client.DriveBulks(ctx) })
	}
	if err := group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (a *app) announce(url string) {
	if a.json {
		a.out.JSON(map[string]string{"url": url})
	} else {
		a.out.Linef("Dashboard: %s", url)
	}
}

func listenAddress(text string) (*net.TCPAddr, error) {
	text = console.Trim(text)
	if _, err := console.ParseNumber(text); err == nil {
		text = "127.0.0.1:" + text
	}
	address, err := net.ResolveTCPAddr("tcp", text)
	if err != nil {
		return nil, usage("--listen: %w; write it like 8080 or 127.0.0.1:8080", err)
	}
	return address, nil
}

// access decides who may come in. Without accounts that is this machine alone.
func (a *app) access(opts serveOptions, address *net.TCPAddr) (web.Config, error) {
	cfg := opts.web
	accounts, err := readAccounts(opts.accounts)
	switch {
	case err != nil:
		return cfg, err
	case accounts == nil && (!address.IP.IsLoopback() || len(cfg.AllowedHosts) > 0):
		return cfg, usage("other machines may come in only with a password; put lines of name:operator:password in a file for --accounts, or in OXBOW_ACCOUNTS")
	case address.IP.IsLoopback():
		cfg.AllowedHosts = append(append(web.LoopbackHosts(), address.IP.String()), cfg.AllowedHosts...)
	}
	identify := web.Everyone(web.User{Name: a.actorName(), Role: web.Operator})
	if accounts != nil {
		identify = web.BasicAuth(accounts...)
	}
	cfg.Access = func(r *http.Request) (web.User, error) {
		user, err := identify(r)
		if opts.readOnly {
			user.Role = web.Viewer
		}
		return user, err
	}
	return cfg, nil
}

func readAccounts(file string) ([]web.Account, error) {
	source := "OXBOW_ACCOUNTS"
	text, given := os.LookupEnv(source)
	if file != "" {
		data, err := os.ReadFile(file)
		if unread, ok := errors.AsType[*os.PathError](err); ok {
			// The value is left out, in case it is the account itself.
			return nil, usage("--accounts takes the name of a file: %w", unread.Err)
		}
		source, text = file, string(data)
	} else if !given {
		return nil, nil
	}
	accounts, err := input.Accounts(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return accounts, nil
}

// serveHTTP serves until ctx ends, and then gives requests a moment to finish.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(logger(slog.LevelWarn).Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
