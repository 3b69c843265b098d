package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// studyHuge runs small sagas, eight at a time, alone and then while a huge one is
// written, read whole by a cold worker, and cancelled.
func studyHuge(ctx context.Context, l *lab) error {
	result := strings.Repeat("x", 100<<10)
	page := saga.NoUndo("page", func(context.Context, saga.Call[int]) (string, error) { return result, nil })
	huge := saga.Define("huge", 1, saga.ForEach("each", func(c saga.Call[int]) []int { return make([]int, c.Input) }, page),
		saga.Await[int, bool]("go", time.Hour, nil),
		saga.NoUndo("sum", func(_ context.Context, c saga.Call[int]) (int, error) { return len(page.Outputs(c)), nil }),
		saga.Await[int, bool]("never", time.Hour, nil))
	small := saga.Define("small", 1, saga.NoUndo("call", func(context.Context, saga.Call[int]) (int, error) {
		time.Sleep(10 * time.Millisecond)
		return 0, nil
	}))
	cfg := jobs.Config{Sagas: []saga.Runnable{huge, small}, Logger: errorLog}
	cfg.Limits.Total = max(64<<20, (l.size+1)*(len(result)+10))
	_, err := l.migrated(ctx, func(ctx context.Context, pool *pgxpool.Pool, _ stopwatch) (m measurement, err error) {
		slow, err := overSlowLink(ctx, pool)
		if err != nil {
			return m, err
		}
		defer slow.Close()
		var id string
		var refs atomic.Int64
		var alone float64
		waits := func(step string) error {
			return until(ctx, pool, "SELECT count(*) = $1 FROM oxbow.live WHERE waiting AND step = '"+step+"'", 1)
		}
		for _, phase := range []struct {
			name string
			do   func(*jobs.Client) error
		}{
			{"alone", func(*jobs.Client) error {
				time.Sleep(min(time.Duration(l.size)*5*time.Millisecond, 3*time.Second))
				return nil
			}},
			{"while it is written", func(client *jobs.Client) error {
				run, err := client.Enqueue(ctx, huge.Request("r", l.size))
				if err != nil {
					return err
				}
				id = run.ID
				return waits("go")
			}},
			{"while a step reads it all", func(client *jobs.Client) error {
				return errors.Join(client.Signal(ctx, id, "go", true), waits("never"))
			}},
			{"while it is cancelled", func(client *jobs.Client) error {
				_, err := client.Cancel(ctx, id, "no longer wanted")
				return err
			}},
		} {
			client, err := jobs.NewClient(slow, cfg) // a new one has nothing cached
			if err == nil {
				err = client.Start(ctx)
			}
			if err != nil {
				return m, err
			}
			rate, took, err := beside(ctx, client, small, &refs, phase.do)
			if err = errors.Join(err, client.Stop(ctx)); err != nil {
				return m, fmt.Errorf("%s: %w", phase.name, err)
			}
			if alone == 0 {
				alone = rate
			}
			l.printf("%-26s %4.0f small sagas/s (%.2fx), for %s", phase.name, rate, rate/alone, milliseconds(took))
		}
		return m, nil
	})
	return err
}

// beside returns how many small sagas finish a second while do runs, and how long that is.
func beside(ctx context.Context, client *jobs.Client, small *saga.Definition[int], refs *atomic.Int64, do func(*jobs.Client) error) (float64, time.Duration, error) {
	var finished atomic.Int64
	var over atomic.Bool
	var callers errgroup.Group
	for range 8 {
		callers.Go(func() (err error) {
			for ; err == nil && !over.Load(); finished.Add(1) {
				_, err = complete(ctx, client, small.Request(fmt.Sprint(refs.Add(1)), 0))
			}
			return err
		})
	}
	time.Sleep(300 * time.Millisecond) // for connections to open
	start, before := time.Now(), finished.Load()
	err := do(client)
	took, count := time.Since(start), finished.Load()-before
	over.Store(true)
	return float64(count) / took.Seconds(), took, errors.Join(err, callers.Wait())
}

// linkRate is in bytes a second, each way.
const linkRate = 50e6

func overSlowLink(ctx context.Context, pool *pgxpool.Pool) (*pgxpool.Pool, error) {
	cfg := pool.Config()
	cfg.MinConns = 0
	dial, up, down := cfg.ConnConfig.DialFunc, new(link), new(link)
	cfg.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		return &slowConn{conn, up, down}, err
	}
	return pgxpool.NewWithConfig(ctx, cfg)
}

// link is one direction of a line that all connections share.
type link struct {
	mu   sync.Mutex
	free time.Time
}

// carry takes the line's time for n bytes. A short message goes between the packets of long ones.
func (l *link) carry(n int) {
	const packets, slack = 4 << 10, 2 * time.Millisecond // the slack makes up for timers that fire late
	l.mu.Lock()
	if earliest := time.Now().Add(-slack); l.free.Before(earliest) {
		l.free = earliest
	}
	l.free = l.free.Add(time.Duration(float64(n) / linkRate * float64(time.Second)))
	arrives := l.free
	l.mu.Unlock()
	if n > packets {
		time.Sleep(time.Until(arrives))
	}
}

type slowConn struct {
	net.Conn
	up, down *link
}

func (c *slowConn) Write(data []byte) (int, error) {
	c.up.carry(len(data))
	return c.Conn.Write(data)
}

func (c *slowConn) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	c.down.carry(n)
	return n, err
}
