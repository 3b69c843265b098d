package orders

import (
	"database/sql"
	_ "embed"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	_ "github.com/lib/pq"
	"github.com/stretchr/testify/require"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

var approve = saga.Await("approve", time.Hour, func(saga.Call[Order], string) error { return nil })

func openShop(t *testing.T) (Shop, *pgxpool.Pool) {
	pool := clienttest.Pool(t)
	_, err := pool.Exec(t.Context(), `CREATE TABLE orders (id text PRIMARY KEY, cents integer)`)
	require.NoError(t, err)
	checkout := saga.Define("checkout", 1, approve)
	return Shop{clienttest.Start(t, pool, clienttest.Sagas(checkout)), checkout}, pool
}

// useFurther makes refusals, a batch, a repeat and a signal in tx.
func useFurther(t *testing.T, shop Shop, tx jobs.SQLTx, run *saga.Run, order Order) {
	ctx, request := t.Context(), shop.Checkout.Request
	_, err := shop.Client.EnqueueManySQL(ctx, tx, []saga.Request{request("taken back", order), request(order.ID, Order{})})
	require.ErrorIs(t, err, jobs.ErrConflict)
	runs, err := shop.Client.EnqueueManySQL(ctx, tx, []saga.Request{request("later", order).At(time.Now().Add(time.Hour)), request(order.ID, order)})
	require.NoError(t, err)
	require.Equal(t, run.ID, runs[1].ID)
	require.NoError(t, shop.Client.SignalSQL(ctx, tx, run.ID, "approve", `y\es`))
	require.ErrorIs(t, shop.Client.SignalSQL(ctx, tx, run.ID, "approve", "no"), jobs.ErrConflict)
	locked, err := shop.Client.LockedSQL(ctx, tx, "account:1")
	require.NoError(t, err)
	require.False(t, locked)
}

func expectCompleted(t *testing.T, shop Shop, pool *pgxpool.Pool, run *saga.Run) {
	require.Equal(t, `y\es`, approve.Output(clienttest.Wait(t, shop.Client, run.ID, saga.Completed)))
	require.Equal(t, 1, clienttest.Count(t, pool, `SELECT count(*) FROM orders`))
	require.Equal(t, 2, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.sagas`))
}

func TestGORMCommitsTheRowAndTheSagaTogether(t *testing.T) {
	t.Parallel()
	for name, mode := range map[string]struct{ prepare, simple bool }{"default": {}, "prepared": {prepare: true}, "simple protocol": {simple: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shop, pool := openShop(t)
			db, err := gorm.Open(postgres.New(postgres.Config{DSN: pool.Config().ConnString(), PreferSimpleProtocol: mode.simple}),
				&gorm.Config{PrepareStmt: mode.prepare, Logger: logger.Discard})
			require.NoError(t, err)
			conns, err := db.DB()
			require.NoError(t, err)
			defer conns.Close()

			changedMind := errors.New("changed my mind")
			require.ErrorIs(t, db.Transaction(func(tx *gorm.DB) error {
				_, err := shop.PlaceWithGORM(t.Context(), tx, Order{ID: "rolled back"})
				require.NoError(t, err)
				return changedMind
			}), changedMind)

			order := Order{ID: `"a", {b} \ é`, Cents: 500}
			run, err := shop.PlaceWithGORM(t.Context(), db, order)
			require.NoError(t, err)
			require.NoError(t, db.Transaction(func(tx *gorm.DB) error {
				useFurther(t, shop, tx.Statement.ConnPool, run, order)
				return nil
			}))
			expectCompleted(t, shop, pool, run)
		})
	}
}

func TestLibPQCommitsTheRowAndTheSagaTogether(t *testing.T) {
	t.Parallel()
	shop, pool := openShop(t)
	db, err := sql.Open("postgres", pool.Config().ConnString())
	require.NoError(t, err)
	defer db.Close()

	tx, err := db.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = shop.PlaceWithSQL(t.Context(), tx, Order{ID: "rolled back"})
	require.NoError(t, err)
	require.NoError(t, tx.Rollback())

	tx, err = db.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	order := Order{ID: `"a", {b} \ é`, Cents: 500}
	run, err := shop.PlaceWithSQL(t.Context(), tx, order)
	require.NoError(t, err)
	useFurther(t, shop, tx, run, order)
	require.NoError(t, tx.Commit())
	expectCompleted(t, shop, pool, run)
}

//go:embed trigger.sql
var trigger string

func TestATriggerStartsACheckoutForEachOrder(t *testing.T) {
	t.Parallel()
	shop, pool := openShop(t)
	_, err := pool.Exec(t.Context(), trigger+`INSERT INTO orders VALUES ('1', 500)`)
	require.NoError(t, err)
	run, err := shop.Client.Find(t.Context(), "checkout", "1")
	require.NoError(t, err)
	require.JSONEq(t, `{"id": "1", "cents": 500}`, string(run.Input))
	require.NoError(t, shop.Client.Signal(t.Context(), run.ID, "approve", "yes"))
	clienttest.Wait(t, shop.Client, run.ID, saga.Completed)
}
