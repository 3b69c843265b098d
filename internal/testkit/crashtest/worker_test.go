//go:build unix

// Package crashtest kills, freezes and cuts off real worker processes.
package crashtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/plumbing"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

const (
	urlVariable   = "CRASHTEST_URL"
	roleVariable  = "CRASHTEST_ROLE"
	leaseVariable = "CRASHTEST_LEASE"
)

// What a worker does in a step.
const (
	finishes = "finishes"
	hangs    = "hangs"   // until its call is cancelled
	refuses  = "refuses" // once its call is cancelled
)

func TestMain(m *testing.M) {
	if url := os.Getenv(urlVariable); url != "" {
		fmt.Fprintln(os.Stderr, work(url, os.Getenv(roleVariable)))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// work runs a worker on default settings, but for any lease given, until the test closes its input.
func work(url, role string) error {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return err
	}
	cfg := ct.Sagas(payment(pool, role), timed(pool))
	plumbing.Of(&cfg).Lease, _ = time.ParseDuration(os.Getenv(leaseVariable)) // none is the default
	client, err := jobs.NewClient(pool, cfg)
	if err != nil {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

func note(ctx context.Context, pool *pgxpool.Pool, c saga.Call[string]) error {
	_, err := pool.Exec(ctx, "INSERT INTO calls (ref, step) VALUES ($1, $2)", c.Ref, c.Step)
	return err
}

func payment(pool *pgxpool.Pool, role string) *saga.Definition[string] {
	return saga.Define("payment", 1,
		saga.Pivot("charge", func(ctx context.Context, c saga.Call[string]) (string, error) {
			if err := note(ctx, pool, c); err != nil {
				return "", err
			}
			switch {
			case c.Input == "poison":
				os.Exit(3)
			case c.Input == "neighbour" && c.Attempt == 1:
				// Still running when the poison strikes.
				<-ctx.Done()
			case role == hangs:
				<-ctx.Done()
				return "", ctx.Err()
			case role == refuses:
				<-ctx.Done()
				return "", saga.Fail(errors.New("declined"))
			}
			return "paid", nil
		}).Timeout(time.Hour).Retry(saga.Policy{MaxAttempts: 3}),
		saga.Retriable("ship", func(ctx context.Context, c saga.Call[string]) (string, error) { return "sent", note(ctx, pool, c) }),
	)
}

func timed(pool *pgxpool.Pool) *saga.Definition[string] {
	call := func(ctx context.Context, c saga.Call[string]) (string, error) { return "", note(ctx, pool, c) }
	return saga.Define("timed", 1, saga.NoUndo("soon", call).Delay(8*time.Second), saga.NoUndo("never", call).Delay(time.Hour)).
		Deadline(20 * time.Second)
}

// cluster is a database, a client that runs no steps, and worker processes.
type cluster struct {
	*jobs.Client
	t    *testing.T
	pool *pgxpool.Pool
	// lease, if set, is that of the workers spawned from now on.
	lease time.Duration
}

func newCluster(t *testing.T) *cluster {
	t.Helper()
	return clusterOn(t, pgtest.URL(t))
}

func clusterOn(t *testing.T, url string) *cluster {
	t.Helper()
	pool := pgtest.Connect(t, url)
	require.NoError(t, migrations.Up(t.Context(), pool, migrations.Config{}))
	_, err := pool.Exec(t.Context(), "CREATE TABLE calls (ref text, step text, at timestamptz DEFAULT clock_timestamp())")
	require.NoError(t, err)
	return &cluster{Client: ct.New(t, pool, ct.Sagas(payment(pool, finishes), timed(pool))), t: t, pool: pool}
}

type process struct {
	*os.Process
	exited chan struct{}
}

func (c *cluster) spawn(role string) *process {
	c.t.Helper()
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), urlVariable+"="+c.pool.Config().ConnString(), roleVariable+"="+role, leaseVariable+"="+c.lease.String())
	cmd.Stderr = ct.NewLog(c.t)
	_, err := cmd.StdinPipe()
	require.NoError(c.t, err)
	require.NoError(c.t, cmd.Start())
	p := &process{cmd.Process, make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // it never exits cleanly
	}()
	c.t.Cleanup(p.kill)
	return p
}

func (p *process) kill() {
	_ = p.Kill() // it may have gone already
	<-p.exited
}

func (c *cluster) signal(p *process, signal syscall.Signal) { require.NoError(c.t, p.Signal(signal)) }

func (c *cluster) count(query string, args ...any) int { return ct.Count(c.t, c.pool, query, args...) }

func (c *cluster) await(what string, want int, query string) {
	c.t.Helper()
	pgtest.Eventually(c.t, what, func() bool { return c.count(query) == want })
}

func (c *cluster) pay(ref, input string) string {
	return ct.Enqueue(c.t, c.Client, payment(nil, "").Request(ref, input))
}
