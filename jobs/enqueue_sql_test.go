package jobs_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func beginSQL(t *testing.T, pool *pgxpool.Pool) *sql.Tx {
	t.Helper()
	database := stdlib.OpenDB(*pool.Config().ConnConfig)
	t.Cleanup(func() { database.Close() })
	tx, err := database.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	return tx
}

func TestDatabaseSQLEnqueuesAndSignalsWithItsTransaction(t *testing.T) {
	t.Parallel()
	pool := clienttest.Pool(t)
	approve := saga.Await("approve", time.Hour, func(saga.Call[order], string) error { return nil })
	def := saga.Define("buy", 1, approve)
	worker := clienttest.Start(t, pool, clienttest.Sagas(def))
	client, ctx := clienttest.New(t, pool, jobs.Config{}), t.Context()
	awkward := order{ID: 1, Note: "\"{a,b}\" \\ NULL \x00 é"}

	tx := beginSQL(t, pool)
	_, err := client.EnqueueSQL(ctx, tx, def.Request("rolled back", order{}))
	require.NoError(t, err)
	require.NoError(t, tx.Rollback())

	tx = beginSQL(t, pool)
	run, err := client.EnqueueSQL(ctx, tx, def.Request(`{"a",NULL}\`, awkward))
	require.NoError(t, err)
	later := time.Now().Add(time.Hour).Truncate(time.Second)
	runs, err := client.EnqueueManySQL(ctx, tx, []saga.Request{def.Request("NULL", order{}).At(later), def.Request(run.Ref, awkward)})
	require.NoError(t, err)
	require.Equal(t, run.ID, runs[1].ID)

	_, err = client.EnqueueManySQL(ctx, tx, []saga.Request{def.Request("taken back", order{}), def.Request(run.Ref, order{ID: 2})})
	require.ErrorIs(t, err, jobs.ErrConflict)
	_, err = client.EnqueueSQL(ctx, tx, saga.Request{Name: "nobody", Ref: "1", Input: json.RawMessage(`{}`)})
	require.ErrorIs(t, err, jobs.ErrUnknownSaga)
	require.ErrorIs(t, client.SignalSQL(ctx, tx, "not an ID", "approve", "yes"), jobs.ErrNotFound)
	require.ErrorIs(t, client.SignalSQL(ctx, tx, run.ID, "approve", 7), jobs.ErrShape)
	require.NoError(t, client.SignalSQL(ctx, tx, run.ID, "approve", "yes"))
	require.NoError(t, client.SignalSQL(ctx, tx, run.ID, "approve", "yes"))
	require.ErrorIs(t, client.SignalSQL(ctx, tx, run.ID, "approve", "no"), jobs.ErrConflict)
	require.Zero(t, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.sagas`))
	require.NoError(t, tx.Commit())

	done := clienttest.Wait(t, worker, run.ID, saga.Completed)
	require.Equal(t, "yes", approve.Output(done))
	require.Equal(t, def.Request("", awkward).Input, done.Input)
	require.Equal(t, 2, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.sagas`))
	require.Equal(t, 1, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.sagas WHERE ref = 'NULL' AND start_at = $1`, later))

	// A saga with history is read back through the same driver.
	tx = beginSQL(t, pool)
	again, err := client.EnqueueSQL(ctx, tx, def.Request(run.Ref, awkward))
	require.NoError(t, err)
	require.Equal(t, saga.Completed, again.Status)
	require.Equal(t, "yes", approve.Output(again))
}

func TestPlainSQLAcceptsAndRefusesWhatTheClientDoes(t *testing.T) {
	t.Parallel()
	pool, d := clienttest.Pool(t), &diary{}
	cfg := clienttest.Sagas(saga.Define("buy", 1, d.step("a")), saga.Define("buy", 2, d.step("b")))
	cfg.Limits = jobs.Limits{Input: 40, Ref: 10}
	client := clienttest.New(t, pool, cfg)
	request := func(name string, version int, ref, input string) saga.Request {
		return saga.Request{Name: name, Version: version, Ref: ref, Input: json.RawMessage(input)}
	}
	taken := clienttest.Enqueue(t, client, request("buy", 1, "taken", `{"note":"x","id":10}`))
	clienttest.Enqueue(t, client, request("buy", 1, "nul", `{"note":"\u0000"}`))
	sized := func(size int) string { return `{"id":1,"note":"a, \": ` + strings.Repeat("x", size-25) + `"}` }

	for _, test := range []struct {
		req     saga.Request
		refusal string
	}{
		{request("buy", 0, "new", `{}`), ""},
		{request("buy", 1, "ééééé", `{}`), ""},
		{request("buy", 2, "taken", `{"id": 10, "note": "\u0078"}`), ""},
		{request("buy", 1, "new", sized(40)), ""},
		{request("buy", 1, "new", sized(41)), "41 bytes and the limit is 40"},
		{request("Buy", 0, "new", `{}`), "unknown saga"},
		{request("buy", 3, "new", `{}`), "unknown saga"},
		{request("buy", 1, "", `{}`), "bad ref"},
		{request("buy", 1, "éééééx", `{}`), "bad ref"},
		{request("buy", 1, "a\nb", `{}`), "bad ref"},
		{request("buy", 1, "a\u0085", `{}`), "bad ref"},
		{request("buy", 1, "a\u2028", `{}`), "bad ref"},
		{request("buy", 1, "taken", `{"id":11,"note":"x"}`), "already names saga " + taken},
		{request("buy", 1, "nul", `{}`), "conflict"},
		{request("buy", 1, "new", ``), "SQL NULL"},
		{request("buy", 1, "new", `{}`).At(time.Now().AddDate(101, 0, 0)), "100 years"},
	} {
		req, name := test.req, fmt.Sprintf("%s v%d %q %s", test.req.Name, test.req.Version, test.req.Ref, test.req.Input)
		tx, err := pool.Begin(t.Context())
		require.NoError(t, err)
		var id, refusal string
		var created bool
		require.NoError(t, tx.QueryRow(t.Context(), `
			SELECT coalesce(id::text, ''), created, coalesce(error, '') FROM oxbow.enqueue($1, $2, nullif($3, '')::jsonb, $4, $5, raise_errors => false)`,
			req.Name, req.Ref, string(req.Input), req.Version, req.StartAt).Scan(&id, &created, &refusal), name)
		run, err := client.EnqueueTx(t.Context(), tx, req)
		if test.refusal == "" {
			require.Empty(t, refusal, name)
			require.NoError(t, err, name)
			require.Equal(t, id, run.ID, name)
			require.Equal(t, id != taken, created, name)
		} else {
			require.Contains(t, refusal, test.refusal, name)
			require.Error(t, err, name)
			require.False(t, created, name)
		}
		_, err = tx.Exec(t.Context(), `SELECT 1`)
		require.NoError(t, err, "the transaction is usable after "+name)
		require.NoError(t, tx.Rollback(t.Context()))
	}
}

func TestARefusalInPlainSQLFailsTheCallersTransaction(t *testing.T) {
	t.Parallel()
	pool := clienttest.Pool(t)
	exec(t, pool, `CREATE TABLE orders (id integer)`)
	_, err := pool.Exec(t.Context(), `INSERT INTO orders VALUES (1); SELECT oxbow.enqueue('typo', 'order-1', '{}')`)
	require.ErrorContains(t, err, "oxbow: unknown saga 'typo'")
	require.ErrorContains(t, err, "22023")
	require.Zero(t, clienttest.Count(t, pool, `SELECT count(*) FROM orders`))
}

func TestPlainSQLMeasuresLargeInputWithoutTheSpacesThatPostgresAdds(t *testing.T) {
	t.Parallel()
	pool := clienttest.Pool(t)
	_, err := clienttest.New(t, pool, clienttest.Sagas(saga.Define("buy", 1, (&diary{}).step("a")))).Plan(t.Context(), "buy", 1)
	require.NoError(t, err)
	// Each item is four bytes, with its comma.
	enqueue := `SELECT count(id) FROM oxbow.enqueue('buy', $1::integer::text, to_jsonb(array_fill(' '::text, ARRAY[$1::integer])), raise_errors => false)`
	require.Equal(t, 1, clienttest.Count(t, pool, enqueue, 1<<18-1))
	require.Zero(t, clienttest.Count(t, pool, enqueue, 1<<18))
}

func TestATriggerStartsSagasAndARefusalFailsItsStatement(t *testing.T) {
	t.Parallel()
	pool, d := clienttest.Pool(t), &diary{}
	client := clienttest.Start(t, pool, clienttest.Sagas(saga.Define("buy", 1, d.step("a"))))
	_, err := pool.Exec(t.Context(), `
		CREATE TABLE orders (id integer, ref text, saga uuid);
		CREATE FUNCTION start_saga() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			NEW.saga := oxbow.enqueue_or_raise('buy', NEW.ref, jsonb_build_object('id', NEW.id));
			RETURN NEW;
		END $$;
		CREATE TRIGGER start_saga BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION start_saga();
		INSERT INTO orders SELECT n, 'order-' || n FROM generate_series(1, 20) AS n`)
	require.NoError(t, err)
	_, err = pool.Exec(t.Context(), `INSERT INTO orders VALUES (21, 'order-21'), (22, 'order-1')`)
	require.ErrorContains(t, err, "oxbow: conflict: ref 'order-1'")

	rows, _ := pool.Query(t.Context(), `SELECT saga::text FROM orders`)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	awaitOrders(t, client, ids, saga.Completed)
	require.Len(t, d.all(), 20)
	require.Equal(t, 20, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.sagas`))
}

func TestPlainSQLInputOfTheWrongShapeParksTheSagaUntilItIsCancelled(t *testing.T) {
	t.Parallel()
	pool, d := clienttest.Pool(t), &diary{}
	client := clienttest.Start(t, pool, clienttest.Sagas(
		saga.Define("pivot", 1, saga.Pivot("pay", d.do())),
		saga.Define("retriable", 1, saga.Retriable("ship", d.do())),
		saga.Define("locks", 1, d.step("a")).Locks(time.Hour, itemKeys),
		saga.Define("parallel", 1, saga.Parallel(d.step("a"), d.step("b"))),
	))
	for _, name := range []string{"pivot", "retriable", "locks", "parallel"} {
		for input, cause := range map[string]string{`{"id": "seven"}`: "id", `{"idd": 7}`: "idd", `[]`: "the value"} {
			var id string
			require.NoError(t, pool.QueryRow(t.Context(), `SELECT oxbow.enqueue_or_raise($1, $2, $2::text::jsonb)::text`, name, input).Scan(&id))
			run := clienttest.Wait(t, client, id, saga.Stuck)
			require.Equal(t, saga.CodeBroken, run.Cause.Code, name)
			require.Contains(t, run.Cause.Message, "the input does not fit the saga")
			require.Contains(t, run.Cause.Message, cause)
			result, err := client.Cancel(t.Context(), id, "wrong input")
			require.NoError(t, err)
			require.Equal(t, jobs.CancelAccepted, result, "%s is not in doubt", name)
			clienttest.Until(t, client, id, name+" rolls back", func(run *saga.Run) bool { return run.Status == saga.Compensated })
		}
	}
	require.Empty(t, d.all())
}

func TestPlainSQLStartsASagaLaterAndItsDeadlineCountsFromThen(t *testing.T) {
	t.Parallel()
	pool, d := clienttest.Pool(t), &diary{}
	client := clienttest.Start(t, pool, clienttest.Sagas(saga.Define("buy", 1, d.step("a")).Deadline(time.Hour)))
	var soon, distant string
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT
		oxbow.enqueue_or_raise('buy', 'soon', '{}', start_at => now() + interval '1 second')::text,
		oxbow.enqueue_or_raise('buy', 'distant', '{}', start_at => now() + interval '1 day')::text`).Scan(&soon, &distant))
	clienttest.Wait(t, client, soon, saga.Completed)
	require.Equal(t, 1, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.ended JOIN oxbow.sagas USING (id) WHERE ended_at > start_at AND start_at > created_at`))
	require.Equal(t, 1, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.live WHERE wake_at > now() + interval '24.5 hours'`))
	_, err := client.Cancel(t.Context(), distant, "not needed")
	require.NoError(t, err)
	clienttest.Wait(t, client, distant, saga.Compensated)
	require.Equal(t, []string{"a"}, d.all())
}
