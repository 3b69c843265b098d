package metrics_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/metrics"
)

type order struct {
	N int `json:"n"`
	// Fate is "", "refuse" or "stick".
	Fate string `json:"fate"`
}

var checkout = saga.Define("checkout", 1,
	saga.ForEach("lines", func(c saga.Call[order]) []int { return make([]int, 1+c.Input.N%3) },
		saga.NoUndo("price", func(context.Context, saga.Call[int]) (int, error) { return 1, nil })),
	saga.Pivot("capture", func(_ context.Context, c saga.Call[order]) (int, error) {
		switch err := fmt.Errorf("error %d", c.Input.N); c.Input.Fate {
		case "refuse":
			return 0, saga.FailCode(fmt.Sprint("code-", c.Input.N), err)
		case "stick":
			return 0, err
		}
		return 1, nil
	}).Retry(saga.Policy{MaxAttempts: 1}),
).Locks(time.Hour, func(o order) []string { return []string{fmt.Sprint("account-", o.N)} })

func text(t *testing.T, endpoint http.Handler) string {
	t.Helper()
	reply := httptest.NewRecorder()
	endpoint.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	require.Equal(t, http.StatusOK, reply.Code, reply.Body)
	return reply.Body.String()
}

// scrape returns each series with its value. It leaves out the schema's label.
func scrape(t *testing.T, endpoint http.Handler) map[string]float64 {
	t.Helper()
	tidy := strings.NewReplacer(`{schema="oxbow"}`, "", `,schema="oxbow"`, "", `schema="oxbow",`, "")
	series := map[string]float64{}
	for line := range strings.Lines(text(t, endpoint)) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); name != "#" {
			require.Contains(t, name, `schema="oxbow"`)
			number, err := strconv.ParseFloat(value, 64)
			require.NoError(t, err)
			series[tidy.Replace(name)] = number
		}
	}
	return series
}

func requireSeries(t *testing.T, endpoint http.Handler, want map[string]float64) {
	t.Helper()
	got := scrape(t, endpoint)
	maps.DeleteFunc(got, func(name string, _ float64) bool { _, wanted := want[name]; return !wanted })
	require.Equal(t, want, got)
}

// trade runs sagas from..to, which meet the fates in turn, and returns the stuck ones.
func trade(t *testing.T, client *jobs.Client, from, to int, fates ...string) (stuck []*saga.Run) {
	t.Helper()
	var requests []saga.Request
	for n := from; n < to; n++ {
		requests = append(requests, checkout.Request(fmt.Sprint("order-", n), order{n, fates[n%len(fates)]}))
	}
	runs, err := client.EnqueueMany(t.Context(), requests)
	require.NoError(t, err)
	for _, run := range runs {
		run, err := client.Wait(t.Context(), run.ID)
		require.NoError(t, err)
		if run.Status == saga.Stuck {
			stuck = append(stuck, run)
		}
	}
	return stuck
}

// stickSevenThenResolve scrapes three workers and a client without the code, each
// on a pool of its own, while seven sagas are stuck and once they are resolved.
func stickSevenThenResolve(t *testing.T, check func(endpoints []http.Handler, stuck float64)) {
	pool := clienttest.Pool(t)
	var clients []*jobs.Client
	var endpoints []http.Handler
	for i := range 4 {
		own, err := pgxpool.NewWithConfig(t.Context(), pool.Config())
		require.NoError(t, err)
		t.Cleanup(own.Close)
		if i < 3 {
			clients = append(clients, clienttest.Start(t, own, clienttest.Sagas(checkout)))
		} else {
			clients = append(clients, clienttest.New(t, own, jobs.Config{}))
		}
		endpoints = append(endpoints, metrics.Handler(console.NewClient(clients[i])))
	}
	stuck := trade(t, clients[0], 0, 14, "stick", "")
	check(endpoints, 7)
	for _, run := range stuck {
		_, err := clients[3].Resolve(t.Context(), run.ID, jobs.Resolution{Action: jobs.Abandon, Revision: run.Revision, Actor: "on-call", Reason: "test"})
		require.NoError(t, err)
	}
	check(endpoints, 0)
}

func TestEveryClientReportsTheSameGaugesAndItsOwnAttempts(t *testing.T) {
	t.Parallel()
	stickSevenThenResolve(t, func(endpoints []http.Handler, stuck float64) {
		var attempts, timed float64
		for _, endpoint := range endpoints {
			requireSeries(t, endpoint, map[string]float64{
				`oxbow_up`: 1,
				`oxbow_sagas{saga="checkout",status="stuck",version="1"}`:         stuck,
				`oxbow_sagas{saga="checkout",status="abandoned",version="1"}`:     7 - stuck,
				`oxbow_sagas{saga="checkout",status="completed",version="1"}`:     7,
				`oxbow_step_sagas{saga="checkout",status="stuck",step="capture"}`: stuck,
				`oxbow_alerts_open{kind="stuck",saga="checkout"}`:                 stuck,
				`oxbow_recent_sagas{status="completed"}`:                          7,
			})
			got := scrape(t, endpoint)
			require.Equal(t, stuck > 0, got[`oxbow_step_oldest_stuck_seconds{saga="checkout",step="capture"}`] > 0)
			attempts += got[`oxbow_step_attempts_total{op="do",outcome="unknown",saga="checkout",step="capture",version="1"}`]
			timed += got[`oxbow_step_duration_seconds_count{op="do",saga="checkout",step="capture",version="1"}`]
		}
		require.Equal(t, []float64{7, 14}, []float64{attempts, timed})
	})
}

func TestTheSeriesDependOnlyOnTheDefinitions(t *testing.T) {
	t.Parallel()
	pool := clienttest.Pool(t)
	client := clienttest.Start(t, pool, clienttest.Sagas(checkout))
	worker, standalone := metrics.Handler(console.NewClient(client)), metrics.Handler(console.NewClient(clienttest.New(t, pool, jobs.Config{})))
	names := func(endpoint http.Handler) []string { return slices.Sorted(maps.Keys(scrape(t, endpoint))) }
	gauges := names(standalone)
	trade(t, client, 0, 3, "", "refuse", "stick")
	all := names(worker)

	trade(t, client, 3, 600, "", "refuse", "stick")
	require.Equal(t, gauges, names(standalone))
	require.Equal(t, all, names(worker))
	requireSeries(t, worker, map[string]float64{
		`oxbow_step_compensation_ratio{saga="checkout",step="capture"}`:                              0.5,
		`oxbow_step_attempts_total{op="do",outcome="done",saga="checkout",step="price",version="1"}`: 1200,
	})
}

func TestALargeDefinitionLosesNoSeries(t *testing.T) {
	t.Parallel()
	var definitions []saga.Runnable
	for d := range 3 {
		var steps []saga.Node[int]
		for s := range 199 {
			steps = append(steps, saga.Retriable(fmt.Sprint("step", s), func(context.Context, saga.Call[int]) (int, error) { return 0, nil }))
		}
		definitions = append(definitions, saga.Define(fmt.Sprint("long", d), 1, steps...))
	}
	body := text(t, metrics.Handler(console.NewClient(clienttest.New(t, clienttest.Pool(t), clienttest.Sagas(definitions...)))))
	require.Equal(t, 3*200*5, strings.Count(body, "\noxbow_step_sagas{"))
}

func TestServicesTheOutboxWorkersAndAFailingPagerAreReported(t *testing.T) {
	t.Parallel()
	pool := clienttest.Pool(t)
	post := saga.Define("post", 3, saga.Retriable("send", func(context.Context, saga.Call[int]) (int, error) { return 0, nil }).Service("mail"))
	client := clienttest.Start(t, pool, jobs.Config{
		Sagas: []saga.Runnable{post, checkout}, OnAlert: func(context.Context, jobs.Alert) error { return errors.New("down") },
	})
	endpoint := metrics.Handler(console.NewClient(client))
	requireSeries(t, endpoint, map[string]float64{
		`oxbow_service_state{service="mail",state="healthy"}`: 1, `oxbow_workers{saga="post",version="3"}`: 1,
		`oxbow_outbox_oldest_seconds`: 0, `oxbow_alerts_failing_seconds`: 0, `oxbow_warning{check="workers"}`: 0,
	})

	trade(t, client, 0, 1, "stick")
	pgtest.Eventually(t, "the pager is seen to fail", func() bool { return scrape(t, endpoint)[`oxbow_alerts_failing_seconds`] > 0 })
	require.NoError(t, client.PauseService(t.Context(), "mail", "test"))
	require.NoError(t, client.Pause(t.Context(), "post", 3, "test"))
	box, err := outbox.New(pool, outbox.Config{})
	require.NoError(t, err)
	require.NoError(t, pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) error {
		return box.Write(t.Context(), tx, outbox.Event{Topic: "sent", Payload: []byte("1")})
	}))
	require.NoError(t, client.Stop(t.Context()))
	requireSeries(t, endpoint, map[string]float64{
		`oxbow_service_state{service="mail",state="healthy"}`: 0, `oxbow_service_state{service="mail",state="paused"}`: 1,
		`oxbow_workers{saga="post",version="3"}`: 0, `oxbow_paused{saga="post",version="3"}`: 1,
		`oxbow_outbox_events{state="waiting"}`: 1, `oxbow_outbox_relaying`: 0,
		`oxbow_warning{check="workers"}`: 1, `oxbow_warning{check="unserved"}`: 1, `oxbow_warning{check="paused"}`: 1,
	})
}

func TestWithoutTheDatabaseNoOldFigureIsServed(t *testing.T) {
	t.Parallel()
	pool := clienttest.Pool(t)
	endpoint := metrics.Handler(console.NewClient(clienttest.New(t, pool, clienttest.Sagas(checkout))))
	before := scrape(t, endpoint)
	// The outbox is read last, so the other figures are at hand by then.
	_, err := pool.Exec(t.Context(), `ALTER TABLE oxbow.outbox_events RENAME TO away`)
	require.NoError(t, err)
	require.Equal(t, map[string]float64{"oxbow_up": 0}, scrape(t, endpoint))
	_, err = pool.Exec(t.Context(), `ALTER TABLE oxbow.away RENAME TO outbox_events`)
	require.NoError(t, err)
	require.Len(t, scrape(t, endpoint), len(before))
}

// everyMetric returns a scrape in which no metric is missing.
func everyMetric(t *testing.T) string {
	t.Helper()
	def := saga.Define("post", 1, saga.Retriable("send", func(context.Context, saga.Call[int]) (int, error) { return 0, nil }).Service("mail"))
	client := clienttest.Start(t, clienttest.Pool(t), clienttest.Sagas(def))
	endpoint := metrics.Handler(console.NewClient(client))
	clienttest.Run(t, client, def.Request("a", 1), saga.Completed)
	return text(t, endpoint)
}

func doc(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("../../../docs/" + name)
	require.NoError(t, err)
	return string(content)
}

func TestTheManualAndTheRulesNameTheMetricsThatExist(t *testing.T) {
	t.Parallel()
	named := func(text string) []string {
		names := regexp.MustCompile(`oxbow_\w+`).FindAllString(strings.NewReplacer("_bucket", "", "_sum{", "{", "_count{", "{").Replace(text), -1)
		slices.Sort(names)
		return slices.Compact(names)
	}
	served := named(everyMetric(t))
	require.Equal(t, served, named(doc(t, "telemetry.md")))
	require.Subset(t, served, named(doc(t, "prometheus/rules.yml")))
}
