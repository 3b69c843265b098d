// Command bank is an application that builds against any release. It logs
// everything that goes wrong to standard error.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

var (
	name      string
	sagaName  = flag.String("saga", "payout", "")
	retention = flag.Duration("retention", 0, "")
	deadline  = flag.Duration("deadline", time.Hour, "")
	idle      = flag.Bool("idle", false, "enqueue nothing")
)

// reported is what the application was told, and review and cancel what it is yet to do.
const tables = `
	SELECT pg_advisory_xact_lock(1);
	CREATE TABLE IF NOT EXISTS entries (saga uuid, key text, amount integer, by text);
	CREATE TABLE IF NOT EXISTS published (saga uuid PRIMARY KEY);
	CREATE TABLE IF NOT EXISTS reported (saga uuid PRIMARY KEY, by text, input jsonb, review boolean, cancel boolean, cancelled text)`

type bank struct {
	pool   *pgxpool.Pool
	guard  *participant.Guard
	events *outbox.Outbox
	client *jobs.Client
	payout *saga.Definition[payout]
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	flag.StringVar(&name, "name", "", "")
	flag.Parse()
	ctx := jobs.WithActor(context.Background(), "bank", "test")
	b := bank{pool: must(pgxpool.New(ctx, os.Getenv("DATABASE_URL")))}
	b.guard, b.events = participant.NewGuard(b.pool, participant.Config{}), must(outbox.New(b.pool, outbox.Config{}))
	b.payout = define(b.guard, b.events)
	b.client = must(jobs.NewClient(b.pool, jobs.Config{Sagas: []saga.Runnable{b.payout}, Retention: *retention, AuditRetention: *retention}))
	switch flag.Arg(0) {
	case "migrate":
		b.migrate(ctx)
	case "scripts":
		check(json.NewEncoder(os.Stdout).Encode(must(migrations.SQL(migrations.Config{}))))
	case "doctor":
		check(json.NewEncoder(os.Stdout).Encode(b.client.Doctor(ctx)))
	case "read":
		b.read(ctx)
	case "serve":
		b.migrate(ctx)
		b.serve(ctx)
	}
}

func (b bank) migrate(ctx context.Context) {
	check(migrations.Up(ctx, b.pool, migrations.Config{}))
	check(b.guard.Migrate(ctx))
	check(b.events.Migrate(ctx))
	must(b.pool.Exec(ctx, tables))
}

// read prints how this build sees each saga.
func (b bank) read(ctx context.Context) {
	rows, _ := b.pool.Query(ctx, `SELECT saga::text FROM reported ORDER BY 1`)
	for _, id := range must(pgx.CollectRows(rows, pgx.RowTo[string])) {
		run := must(b.client.Story(ctx, id)).Run
		fmt.Printf("%s %s %d %v %v %s %s", id, run.Status, run.Revision, run.RollingBack, run.PastPivot, run.Input, must(json.Marshal(run.Outputs)))
		for _, step := range run.Steps {
			// Later releases tell how the items of a fan-out that was cut short have fared.
			if step.Name == "parts" && step.State != saga.StepDone {
				step.State = "cut short"
			}
			fmt.Print(" ", step.Key, " ", step.State, " ", step.Attempts, step.InDoubt)
		}
		fmt.Println()
	}
}

// serve works until standard input closes.
func (b bank) serve(ctx context.Context) {
	check(b.client.Start(ctx))
	fmt.Println("ready")
	open, shut := context.WithCancel(ctx)
	var running sync.WaitGroup
	repeat := func(what string, fn func(ctx context.Context, n int) error) {
		running.Go(func() {
			for n := 0; open.Err() == nil; n++ {
				if err := fn(ctx, n); err != nil {
					log.Println("FAILED", what, err)
				}
				time.Sleep(20 * time.Millisecond)
			}
		})
	}
	if !*idle {
		repeat("enqueueing", b.enqueue)
	}
	repeat("following up", b.followUp)
	running.Go(func() {
		err := b.events.Relay(open, outbox.PublisherFunc(func(ctx context.Context, e outbox.Event) error {
			_, err := b.pool.Exec(ctx, `INSERT INTO published VALUES ($1) ON CONFLICT DO NOTHING`, e.Key)
			return err
		}))
		if open.Err() == nil {
			log.Println("FAILED relaying", err)
		}
	})
	must(io.Copy(io.Discard, os.Stdin))
	shut()
	running.Wait()
	check(b.client.Stop(ctx))
}

func (b bank) enqueue(ctx context.Context, n int) error {
	ref := fmt.Sprint(name, " ", n)
	in := payout{Parts: 1 + n%4, Account: fmt.Sprint(n / 2 % 20), Review: n%4 == 0, Decline: n%7 == 0}
	report := func(tx pgx.Tx, id string) error {
		_, err := tx.Exec(ctx, `INSERT INTO reported VALUES ($1, $2, $3, $4, $5)`, id, name, in, in.Review, n%5 == 0)
		return err
	}
	if n%3 == 0 {
		run, err := b.client.Enqueue(ctx, b.payout.Request(ref, in))
		if err != nil {
			return err
		}
		return pgx.BeginFunc(ctx, b.pool, func(tx pgx.Tx) error { return report(tx, run.ID) })
	}
	return pgx.BeginFunc(ctx, b.pool, func(tx pgx.Tx) (err error) {
		run := &saga.Run{}
		if n%3 == 1 {
			run, err = b.client.EnqueueTx(ctx, tx, b.payout.Request(ref, in))
		} else {
			err = tx.QueryRow(ctx, `SELECT id::text FROM oxbow.enqueue($1, $2, $3)`, *sagaName, ref, in).Scan(&run.ID)
		}
		if err != nil {
			return err
		}
		return report(tx, run.ID)
	})
}

// followUp cancels and signals sagas, whichever build enqueued them.
func (b bank) followUp(ctx context.Context, _ int) error {
	type chore struct {
		ID     string
		Cancel bool
	}
	rows, _ := b.pool.Query(ctx, `
		UPDATE reported r SET review = false, cancel = false
		FROM (SELECT saga, cancel FROM reported WHERE review OR cancel FOR UPDATE SKIP LOCKED) due
		WHERE r.saga = due.saga RETURNING r.saga::text, due.cancel`)
	chores, err := pgx.CollectRows(rows, pgx.RowToStructByPos[chore])
	for i := 0; i < len(chores) && err == nil; i++ {
		if !chores[i].Cancel {
			err = b.client.Signal(ctx, chores[i].ID, "review", true)
		} else if result, cancelErr := b.client.Cancel(ctx, chores[i].ID, "changed my mind"); cancelErr != nil {
			err = cancelErr
		} else {
			_, err = b.pool.Exec(ctx, `UPDATE reported SET cancelled = $2 WHERE saga = $1`, chores[i].ID, string(result))
		}
	}
	return err
}
