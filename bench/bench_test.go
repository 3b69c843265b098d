package main

import (
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

func TestMain(m *testing.M) {
	becomeWorkerIfAsked()
	os.Exit(m.Run())
}

func TestEveryStudyRuns(t *testing.T) {
	t.Setenv("DATABASE_URL", "")
	for _, s := range studies {
		t.Run(s.name, func(t *testing.T) {
			var out strings.Builder
			require.NoError(t, run(t.Context(), []string{"-n", strconv.Itoa(min(max(s.size/500, 1), 200)), "-rounds", "1", s.name}, &out, io.Discard))
			require.Regexp(t, s.name+`: .*\n.*\d`, out.String())
		})
	}
}

func TestEveryWorkloadRunsOnEveryContender(t *testing.T) {
	t.Setenv("DATABASE_URL", "")
	var out strings.Builder
	require.NoError(t, run(t.Context(), strings.Fields("-n 20 -rounds 1 -sweep=false all"), &out, io.Discard))
	for _, c := range contenders {
		require.Len(t, regexp.MustCompile(`(?m)^`+c.name+` +\d`).FindAllString(out.String(), -1), len(workloads)-1, out.String())
	}
	require.Contains(t, out.String(), "jobs/s")
}

func TestServerWithoutDurableCommitsIsRefused(t *testing.T) {
	for setting, opts := range map[string]postgres.Options{
		"fsync":              {},
		"synchronous_commit": {Durable: true, Settings: map[string]string{"synchronous_commit": "off"}},
	} {
		t.Setenv("DATABASE_URL", pgtest.Server(t, opts).URL)
		require.ErrorContains(t, run(t.Context(), []string{"single"}, io.Discard, io.Discard), setting+" is off")
	}
}

func TestCheckCatchesAWrongRun(t *testing.T) {
	rightRun := func() (*shop, map[int]ending) {
		s, endings := newShop(workload{}, 10), map[int]ending{}
		for number := range 10 {
			o := order{number}
			s.ledger[number].calls, endings[number] = o.wantCalls(), o.wantEnding()
		}
		return s, endings
	}
	s, endings := rightRun()
	require.NoError(t, s.check(endings))

	for name, spoil := range map[string]func(*shop, map[int]ending){
		"a lost saga":        func(_ *shop, endings map[int]ending) { delete(endings, 3) },
		"a wrong ending":     func(_ *shop, endings map[int]ending) { endings[9] = completed },
		"a repeated step":    func(s *shop, _ map[int]ending) { s.work(order{3}, 4) },
		"undos oldest first": func(s *shop, _ map[int]ending) { slices.Reverse(s.ledger[9].calls[3:]) },
	} {
		s, endings := rightRun()
		spoil(s, endings)
		require.Error(t, s.check(endings), name)
	}
}

func TestCheckCatchesARowThatWasNotUndone(t *testing.T) {
	pool, s := pgtest.Pool(t), newShop(workload{guarded: true}, 10)
	_, err := pool.Exec(t.Context(), shopSchema+"; INSERT INTO effects SELECT * FROM generate_series(0, 8) n, generate_series(0, 4) s")
	require.NoError(t, err)
	require.NoError(t, s.checkEffects(t.Context(), pool))

	_, err = pool.Exec(t.Context(), "INSERT INTO effects VALUES (9, 0)")
	require.NoError(t, err)
	require.ErrorContains(t, s.checkEffects(t.Context(), pool), "1 orders")
}

func TestDelayIsAddedToARoundTrip(t *testing.T) {
	const delay = 50 * time.Millisecond
	config, err := pgx.ParseConfig(pgtest.URL(t))
	require.NoError(t, err)
	config.DialFunc = delayed(config.DialFunc, delay)
	conn, err := pgx.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	defer conn.Close(t.Context())

	start := time.Now()
	require.NoError(t, conn.Ping(t.Context()))
	require.GreaterOrEqual(t, time.Since(start), delay)
}

func TestReportComparesMedianRounds(t *testing.T) {
	rounds := func(name string, seconds ...int) result {
		r := result{entry: entry{contender: name}}
		for _, s := range seconds {
			d := time.Duration(s) * time.Second
			r.runs = append(r.runs, measurement{elapsed: d, latencies: []time.Duration{2 * time.Second, d}})
		}
		return r
	}
	var out strings.Builder
	require.NoError(t, printResults(&out, workload{sagas: 2}, []result{rounds("Peer", 5, 12, 13), rounds("Other", 2, 4, 30)}))
	require.Contains(t, out.String(), "Other against Peer: 3.00x the rate, 1.00x as fast at p50, 3.00x at p99")
}
