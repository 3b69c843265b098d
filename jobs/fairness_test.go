package jobs_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/admission"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// noting is an action that writes its saga's note in the diary.
func (d *diary) noting(_ context.Context, c saga.Call[order]) (string, error) {
	d.add(c.Input.Note)
	return "", nil
}

// owned makes n requests of an owner's, with the note given.
func owned(def *saga.Definition[order], note string, n int, tenant string, priority int) (requests []saga.Request) {
	for i := range n {
		req := def.Request(fmt.Sprint(note, i), order{Note: note})
		req.Tenant, req.Priority = tenant, priority
		requests = append(requests, req)
	}
	return requests
}

func awaitCalls(t *testing.T, d *diary, n int) []string {
	t.Helper()
	pgtest.Eventually(t, fmt.Sprint(n, " calls"), func() bool { return len(d.all()) >= n })
	return d.all()[:n]
}

func countOf(calls []string, note string) int {
	return len(slices.DeleteFunc(slices.Clone(calls), func(call string) bool { return call != note }))
}

func startWithOneSlot(t *testing.T, pool *pgxpool.Pool, def saga.Runnable) *jobs.Client {
	t.Helper()
	return ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, Workers: 1})
}

func TestTenantsTakeTurnsByEveryWayIntoTheQueue(t *testing.T) {
	t.Parallel()
	d, pool, ctx := &diary{}, ct.Pool(t), t.Context()
	def := saga.Define("s", 1, saga.Pivot("work", d.noting))
	client := ct.New(t, pool, ct.Sagas(def))
	timed := owned(def, "timed", 5, "Ωmega, Inc.", 0)
	for i := range timed {
		timed[i].StartAt = time.Now().Add(time.Hour)
	}
	sure(client.EnqueueMany(ctx, slices.Concat(owned(def, "import", 500, "big", 0), owned(def, "none", 500, "", 0), owned(def, "small", 5, "small", 0), timed)))(t)
	exec(t, pool, `SELECT oxbow.enqueue('s', 'sql' || n, '{"note": "sql"}', tenant => 'from sql') FROM generate_series(1, 5) n`)
	exec(t, pool, `UPDATE oxbow.sagas SET start_at = now() WHERE start_at > now(); UPDATE oxbow.river_job SET scheduled_at = now() WHERE state = 'scheduled'`)
	startWithOneSlot(t, pool, def)

	// The first claim learns that there are tenants.
	calls := awaitCalls(t, d, 5*5+1)
	for _, note := range []string{"import", "none", "small", "timed", "sql"} {
		require.GreaterOrEqual(t, countOf(calls, note), 5, "%s in %v", note, calls)
	}
}

func TestLowPrioritySagasFinishBehindHighOnesThatNeverEnd(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, saga.Pivot("work", d.noting))
	sure(ct.New(t, pool, ct.Sagas(def)).EnqueueMany(t.Context(), slices.Concat(owned(def, "low", 20, "", saga.Low), owned(def, "high", 2000, "", saga.High))))(t)
	startWithOneSlot(t, pool, def)
	require.Equal(t, slices.Repeat(append(slices.Repeat([]string{"high"}, 10), "low"), 3), awaitCalls(t, d, 33))
}

func TestAWorkerClaimsOnlyWhatItCanStart(t *testing.T) {
	t.Parallel()
	g, pool := newGate(), ct.Pool(t)
	def := saga.Define("s", 1, saga.Pivot("charge", g.do))
	client := startWithOneSlot(t, pool, def)
	ct.Enqueue(t, client, def.Request("slow", order{}))
	<-g.entered
	unwanted, next := ct.Enqueue(t, client, def.Request("unwanted", order{})), ct.Enqueue(t, client, def.Request("next", order{}))
	for range 2 {
		beat := sure(client.Workers(t.Context()))(t)[0].BeatAt
		pgtest.Eventually(t, "a beat", func() bool { return sure(client.Workers(t.Context()))(t)[0].BeatAt.After(beat) })
	}
	require.Equal(t, jobs.CancelAccepted, sure(client.Cancel(t.Context(), unwanted, "no"))(t))
	startWithOneSlot(t, pool, def)
	require.Equal(t, next, (<-g.entered).SagaID, "a peer took it")
}

func TestASagasTenantAndPriorityReachItsChildrenTimersAndSignals(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	child := saga.Define("child", 1, d.step("a").Delay(time.Millisecond), approval(time.Hour))
	def := saga.Define("s", 1, saga.Pivot("step", asChild(child)))
	client := ct.Start(t, pool, unswept(def))
	id := ct.Enqueue(t, client, owned(def, "r", 1, "acme", saga.High)[0])
	childID := childOf(t, client, id, "step")
	require.NoError(t, client.Signal(t.Context(), childID, "approve", "yes"))
	line := admission.Owner{Tenant: "acme", Priority: saga.High}.Suffix(admission.Begun)
	require.Equal(t, 2, ct.Count(t, pool, `SELECT count(*) FROM oxbow.river_job WHERE queue LIKE '%' || $1`, line), "the child's first job and its signal")
	ct.Start(t, pool, unswept(child))
	for _, run := range []*saga.Run{ct.Wait(t, client, id, saga.Completed), ct.Wait(t, client, childID, saga.Completed)} {
		require.Equal(t, admission.Owner{Tenant: "acme", Priority: saga.High}, admission.Owner{Tenant: run.Tenant, Priority: run.Priority})
	}
}

func TestGoAndSQLAgreeOnTenantsAndPriorities(t *testing.T) {
	t.Parallel()
	pool, def, ctx := ct.Pool(t), named("s"), t.Context()
	client := ct.New(t, pool, ct.Sagas(def))
	first := ct.Enqueue(t, client, owned(def, "taken", 1, "acme", 0)[0])
	for n, c := range []struct {
		ref, tenant string
		priority    int
		refusal     string
	}{
		{tenant: "acme"}, {tenant: " Ωmega ", priority: saga.Low}, {priority: saga.High}, {}, {tenant: strings.Repeat("x", 255)},
		{tenant: strings.Repeat("é", 128), refusal: "255 bytes"}, {tenant: "a\nb", refusal: "printable"}, {priority: 2, refusal: "1 for high"},
		{ref: "taken0", tenant: "acme", priority: saga.High}, {ref: "taken0"}, {ref: "taken0", tenant: "other", refusal: "another tenant"},
	} {
		req := def.Request(c.ref, order{Note: "taken"})
		req.Tenant, req.Priority = c.tenant, c.priority
		refs := []string{c.ref, c.ref}
		if c.ref == "" {
			refs = []string{fmt.Sprint("go", n), fmt.Sprint("sql", n)}
		}
		req.Ref = refs[0]
		run, goErr := client.Enqueue(ctx, req)
		var id string
		sqlErr := pool.QueryRow(ctx, `SELECT id::text FROM oxbow.enqueue('s', $1, $2, tenant => $3, priority => $4)`, refs[1], req.Input, c.tenant, c.priority).Scan(&id)
		if c.refusal != "" {
			require.ErrorContains(t, goErr, c.refusal)
			require.ErrorContains(t, sqlErr, c.refusal)
			require.Nil(t, run)
			continue
		}
		require.NoError(t, goErr)
		require.NoError(t, sqlErr)
		require.Equal(t, c.ref != "", id == first && run.ID == first)
		require.Equal(t, 1, ct.Count(t, pool, `
			SELECT count(DISTINCT (queue, s.tenant, s.priority)) FROM oxbow.river_job j JOIN oxbow.sagas s ON s.first_job = j.id WHERE s.id IN ($1, $2)`, id, run.ID))
	}
}

func TestALongSagaGivesUpItsSlotToAnotherTenantsSagaUnderWay(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	endless := saga.Repeat("rounds", 1_000_000, func(c saga.Call[order]) bool { return c.Input.Note == "long" }, saga.NoUndo("work", d.noting))
	def := saga.Define("s", 1, approval(time.Hour), endless)
	client := startWithOneSlot(t, pool, def)
	short, long := ct.Enqueue(t, client, owned(def, "short", 1, "b", 0)[0]), ct.Enqueue(t, client, owned(def, "long", 1, "a", 0)[0])
	ct.Until(t, client, short, "it waits", func(run *saga.Run) bool { return run.Revision > 1 })
	require.NoError(t, client.Signal(t.Context(), long, "approve", "yes"))
	awaitCalls(t, d, 1)
	require.NoError(t, client.Signal(t.Context(), short, "approve", "yes"))
	ct.Wait(t, client, short, saga.Completed)
}
