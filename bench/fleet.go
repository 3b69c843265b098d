package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/procfs"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

const workerVariable = "BENCH_WORKER"

// setup is the shop's saga as worker processes run it. Its steps only count.
type setup struct {
	URL         string
	Definitions int
	Tenants     int
	Service     string
	Retention   time.Duration
	// Prefix keeps one run's refs apart from another's.
	Prefix string
	// Hang makes a saga's first step last for ever, and Slow makes it last that long.
	Hang bool
	Slow time.Duration
}

func (s setup) definitions(calls *atomic.Int64) (defs []*saga.Definition[order], cfg jobs.Config) {
	undo := func(context.Context, saga.Undo[order, receipt]) error { calls.Add(1); return nil }
	do := func(ctx context.Context, c saga.Call[order]) (receipt, error) {
		calls.Add(1)
		if c.Step == steps[0] {
			if time.Sleep(s.Slow); s.Hang {
				<-ctx.Done()
			}
		}
		if c.Step == steps[pivot] && c.Input.refused() {
			return receipt{}, saga.Fail(errRefused)
		}
		return receipt{ID: c.Ref}, nil
	}
	var nodes []saga.Node[order]
	for i, name := range steps {
		nodes = append(nodes, plainStep(i, name, do, undo).Service(s.Service))
	}
	cfg = jobs.Config{Logger: errorLog, Retention: s.Retention, Sagas: []saga.Runnable{waiter}}
	for i := range max(s.Definitions, 1) {
		defs = append(defs, saga.Define(fmt.Sprint("checkout", i), 1, nodes...))
		cfg.Sagas = append(cfg.Sagas, defs[i])
	}
	return defs, cfg
}

var waiter = saga.Define("waiter", 1, saga.Await("go", 48*time.Hour, func(saga.Call[order], int) error { return nil }))

// becomeWorkerIfAsked runs a worker that prints its count of calls as it goes.
func becomeWorkerIfAsked() {
	becomeMatrixIfAsked()
	spec := os.Getenv(workerVariable)
	if spec == "" {
		return
	}
	var s setup
	var calls atomic.Int64
	var client *jobs.Client
	var pool *pgxpool.Pool
	err := json.Unmarshal([]byte(spec), &s)
	if err == nil {
		pool, err = pgxpool.New(context.Background(), s.URL)
	}
	if err == nil {
		_, cfg := s.definitions(&calls)
		client, err = jobs.NewClient(pool, cfg)
	}
	if err == nil {
		err = client.Start(context.Background())
	}
	for ; err == nil; time.Sleep(10 * time.Millisecond) {
		_, err = fmt.Println(calls.Load()) // this fails once the parent has gone
	}
	fmt.Fprintln(os.Stderr, "worker:", err)
	os.Exit(1)
}

// fleet is worker processes, with the calls that they have made.
type fleet struct {
	commands []*exec.Cmd
	calls    atomic.Int64
}

func (f *fleet) add(s setup) error {
	spec, err := json.Marshal(s)
	if err != nil {
		return err
	}
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), workerVariable+"="+string(spec)), os.Stderr
	counts, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	f.commands = append(f.commands, cmd)
	go f.tally(counts)
	return nil
}

func (f *fleet) tally(counts io.Reader) {
	var last int64
	for lines := bufio.NewScanner(counts); lines.Scan(); {
		if count, err := strconv.ParseInt(lines.Text(), 10, 64); err == nil {
			f.calls.Add(count - last)
			last = count
		}
	}
}

// memory returns the first worker's resident megabytes, now and at their peak.
func (f *fleet) memory() (now, peak uint64) {
	if process, err := procfs.NewProc(f.commands[0].Process.Pid); err == nil {
		if status, err := process.NewStatus(); err == nil {
			return status.VmRSS >> 20, status.VmHWM >> 20
		}
	}
	return 0, 0
}

func (f *fleet) kill() {
	for _, cmd := range f.commands {
		_ = errors.Join(cmd.Process.Kill(), cmd.Wait()) // a killed process reports an error
	}
	f.commands = nil
}

// enqueue stores orders from first up to last, dealt among the definitions.
func (s setup) enqueue(ctx context.Context, pool *pgxpool.Pool, first, last int, request func([]*saga.Definition[order], order) saga.Request) error {
	defs, cfg := s.definitions(nil)
	client, err := jobs.NewClient(pool, cfg)
	for from := first; from < last && err == nil; from += 5000 {
		var requests []saga.Request
		for number := from; number < min(from+5000, last); number++ {
			req := request(defs, order{number})
			if req.Ref = s.Prefix + req.Ref; s.Tenants > 0 {
				req.Tenant = strconv.Itoa(number % s.Tenants)
			}
			requests = append(requests, req)
		}
		_, err = client.EnqueueMany(ctx, requests)
	}
	return err
}

func checkouts(defs []*saga.Definition[order], o order) saga.Request {
	return defs[o.Number%len(defs)].Request(o.ref(), o)
}

// drain times processes working through a backlog of n sagas, their start
// included, and checks the endings. watch, if set, runs beside them.
func (s setup) drain(ctx context.Context, pool *pgxpool.Pool, timed stopwatch, n, processes int, watch func(context.Context, *fleet)) (measurement, error) {
	s.URL = pool.Config().ConnString()
	var since time.Time
	if err := errors.Join(pool.QueryRow(ctx, "SELECT now()").Scan(&since), s.enqueue(ctx, pool, 0, n, checkouts)); err != nil {
		return measurement{}, err
	}
	if _, err := pool.Exec(ctx, "ANALYZE oxbow.river_job, oxbow.live"); err != nil {
		return measurement{}, err
	}
	var f fleet
	defer f.kill()
	watching, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	m, err := timed(func() error {
		for range processes {
			if err := f.add(s); err != nil {
				return err
			}
		}
		if watch != nil {
			watcher.Go(func() { watch(watching, &f) })
		}
		return awaitIdle(ctx, &f.calls, int64(n*len(steps)), func(ctx context.Context) (busy bool, err error) {
			err = pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM oxbow.live WHERE name <> 'waiter')`).Scan(&busy)
			return busy, err
		})
	})
	stop()
	if watcher.Wait(); err != nil {
		return m, err
	}
	var right int
	err = pool.QueryRow(ctx, `
		SELECT count(*) FROM oxbow.ended e JOIN oxbow.sagas s USING (id)
		WHERE ended_at > $1 AND status = CASE WHEN ref LIKE '%9' THEN 'compensated' ELSE 'completed' END`, since).Scan(&right)
	if err == nil && (right != n || f.calls.Load() != int64(n*len(steps))) {
		err = fmt.Errorf("%d of %d sagas ended rightly, after %d calls", right, n, f.calls.Load())
	}
	return m, err
}
