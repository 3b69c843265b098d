package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/saga"
)

func medianOf(runs []measurement) measurement {
	return slices.SortedFunc(slices.Values(runs), func(a, b measurement) int { return cmp.Compare(a.elapsed, b.elapsed) })[len(runs)/2]
}

func (l *lab) printAgainst(name string, m, base measurement, n int) {
	l.printf("%-28s %6.0f sagas/s (%.2fx), database CPU %s a saga (%.2fx)",
		name, m.rate(n), ratio(base.elapsed, m.elapsed), milliseconds(m.databaseCPU/time.Duration(n)), ratio(m.databaseCPU, base.databaseCPU))
}

func studyVariants(ctx context.Context, l *lab) error {
	variants := []struct {
		name               string
		setup              setup
		processes, waiting int
	}{
		{name: "plain", processes: 1},
		{name: "every step names a service", setup: setup{Service: "payments"}, processes: 1},
		{name: "100 definitions", setup: setup{Definitions: 100}, processes: 1},
		{name: "1,000 tenants", setup: setup{Tenants: 1000}, processes: 1},
		{name: "four processes", processes: 4},
		{name: fmt.Sprintf("%d waiting for a signal", l.size*10/3), processes: 1, waiting: l.size * 10 / 3},
	}
	runs := make([][]measurement, len(variants))
	for range l.rounds {
		for i, v := range variants {
			m, err := l.migrated(ctx, func(ctx context.Context, pool *pgxpool.Pool, timed stopwatch) (measurement, error) {
				if err := leaveWaiting(ctx, pool, v.waiting); err != nil {
					return measurement{}, err
				}
				return v.setup.drain(ctx, pool, timed, l.size, v.processes, nil)
			})
			if err != nil {
				return fmt.Errorf("%s: %w", v.name, err)
			}
			runs[i] = append(runs[i], m)
		}
	}
	for i, v := range variants {
		l.printAgainst(v.name, medianOf(runs[i]), medianOf(runs[0]), l.size)
	}
	return nil
}

// leaveWaiting runs n sagas up to a two-day wait.
func leaveWaiting(ctx context.Context, pool *pgxpool.Pool, n int) error {
	if n == 0 {
		return nil
	}
	s := setup{URL: pool.Config().ConnString()}
	var f fleet
	defer f.kill()
	err := errors.Join(s.enqueue(ctx, pool, 0, n, func(_ []*saga.Definition[order], o order) saga.Request { return waiter.Request(o.ref(), o) }), f.add(s))
	for busy := true; busy && err == nil; time.Sleep(200 * time.Millisecond) {
		err = pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM oxbow.live WHERE revision < 2)").Scan(&busy)
	}
	if err == nil {
		_, err = pool.Exec(ctx, "VACUUM oxbow.live, oxbow.river_job") // as autovacuum would have, long before two days
	}
	return err
}

func studyMillion(ctx context.Context, l *lab) error {
	const window = 20 * time.Second
	m, err := l.migrated(ctx, func(ctx context.Context, pool *pgxpool.Pool, timed stopwatch) (measurement, error) {
		m, err := setup{}.drain(ctx, pool, timed, l.size, 1, func(ctx context.Context, f *fleet) {
			for n, last := 1, int64(0); ; n++ {
				select {
				case <-ctx.Done():
					_, peak := f.memory()
					l.printf("the worker's peak memory: %d MB", peak)
					return
				case <-time.After(window):
				}
				calls := f.calls.Load()
				resident, _ := f.memory()
				l.printf("to %5v: %6.0f sagas/s, %d MB", time.Duration(n)*window, float64(calls-last)/float64(len(steps))/window.Seconds(), resident)
				last = calls
			}
		})
		var size int
		if err == nil {
			err = pool.QueryRow(ctx, `
				SELECT sum(pg_total_relation_size('oxbow.' || t)) FROM unnest('{sagas,history,ended}'::text[]) AS t`).Scan(&size)
			l.printf("stored: %d B a saga", size/l.size)
		}
		return m, err
	})
	if err == nil {
		l.printf("in all: %.0f sagas/s", m.rate(l.size))
	}
	return err
}

// studySteady feeds a worker as fast as it finishes, and prints the size at each tenth.
func studySteady(ctx context.Context, l *lab) error {
	_, err := l.migrated(ctx, func(ctx context.Context, pool *pgxpool.Pool, _ stopwatch) (m measurement, err error) {
		s := setup{URL: pool.Config().ConnString(), Retention: 5 * time.Second}
		var f fleet
		defer f.kill()
		err = f.add(s)
		start, batch := time.Now(), max(min(l.size/10, 2000), 1)
		for from := 0; from < l.size && err == nil; from += batch {
			err = errors.Join(s.enqueue(ctx, pool, from, from+batch, checkouts),
				awaitIdle(ctx, &f.calls, int64((from-batch)*len(steps)), func(context.Context) (bool, error) { return false, nil }))
			if done := from + batch; err == nil && done%max(l.size/10, 1) < batch {
				var kept, megabytes int
				err = pool.QueryRow(ctx, "SELECT count(*), pg_database_size(current_database()) >> 20 FROM oxbow.ended").Scan(&kept, &megabytes)
				l.printf("%8d sagas after %4v: %6d kept, %d MB", done, time.Since(start).Round(time.Second), kept, megabytes)
			}
		}
		return m, err
	})
	return err
}

func studyTakeover(ctx context.Context, l *lab) error {
	var times []time.Duration
	for range l.size {
		m, err := l.migrated(ctx, func(ctx context.Context, pool *pgxpool.Pool, _ stopwatch) (m measurement, err error) {
			s := setup{URL: pool.Config().ConnString()}
			var doomed, peer fleet
			defer doomed.kill()
			defer peer.kill()
			idle := func(context.Context) (bool, error) { return false, nil }
			if err := errors.Join(s.enqueue(ctx, pool, 0, 1, checkouts), doomed.add(setup{URL: s.URL, Hang: true})); err != nil {
				return m, err
			}
			if err := errors.Join(awaitIdle(ctx, &doomed.calls, 1, idle), peer.add(s)); err != nil {
				return m, err
			}
			time.Sleep(time.Second + rand.N(time.Second)) // so that the kill falls anywhere between two beats
			doomed.kill()
			killed := time.Now()
			err = awaitIdle(ctx, &peer.calls, 1, idle)
			return measurement{elapsed: time.Since(killed)}, err
		})
		if err != nil {
			return err
		}
		times = append(times, m.elapsed)
	}
	l.printf("from kill -9 to the step's next call: %s", spread(times))
	return nil
}
