package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// studySuspects times sagas whose first step takes a second, from the first call of
// the worker that finishes them. The wait for a lease to end is the takeover study's.
func studySuspects(ctx context.Context, l *lab) error {
	times := map[int][]time.Duration{}
	for range l.rounds {
		for _, kills := range []int{0, 2} {
			m, err := l.migrated(ctx, func(ctx context.Context, pool *pgxpool.Pool, _ stopwatch) (m measurement, err error) {
				m.elapsed, err = finishAfterKills(ctx, pool, l.size, kills)
				return m, err
			})
			if err != nil {
				return err
			}
			times[kills] = append(times[kills], m.elapsed)
		}
	}
	median := func(kills int) float64 { return slices.Sorted(slices.Values(times[kills]))[l.rounds/2].Seconds() }
	l.printf("usually %.2f s; after two kills %.2f s, %.2fx", median(0), median(2), median(2)/median(0))
	return nil
}

func finishAfterKills(ctx context.Context, pool *pgxpool.Pool, n, kills int) (time.Duration, error) {
	s := setup{URL: pool.Config().ConnString(), Slow: time.Second}
	if err := s.enqueue(ctx, pool, 0, n, checkouts); err != nil {
		return 0, err
	}
	start := func(f *fleet, s setup, calls int) error {
		if err := f.add(s); err != nil {
			return err
		}
		return awaitIdle(ctx, &f.calls, int64(calls), func(context.Context) (bool, error) { return false, nil })
	}
	for range kills {
		var doomed fleet
		err := start(&doomed, setup{URL: s.URL, Hang: true}, n)
		if doomed.kill(); err != nil {
			return 0, fmt.Errorf("getting all of the steps in flight on one worker: %w", err)
		}
	}
	var last fleet
	defer last.kill()
	if err := start(&last, s, 1); err != nil {
		return 0, err
	}
	began := time.Now()
	err := awaitIdle(ctx, &last.calls, int64(n*len(steps)), func(ctx context.Context) (busy bool, err error) {
		err = pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM oxbow.live)`).Scan(&busy)
		return busy, err
	})
	if err == nil && last.calls.Load() != int64(n*len(steps)) {
		err = errors.New("the last worker repeated a call")
	}
	return time.Since(began), err
}
