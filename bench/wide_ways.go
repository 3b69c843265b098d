package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// way is one interface. What it lacks is nil.
type way struct {
	name        string
	enqueue     func(saga.Request) (id string, err error)
	enqueueMany func([]saga.Request) error
	show        func(id string) ([]byte, error)
	cancel      func(run *saga.Run) error
	signal      func(id, name string, payload json.RawMessage) error
	settle      func(key string, output json.RawMessage) error
	retry       func(run *saga.Run) error
	// retryAll starts a bulk retry of a definition's stuck sagas, at the top rate.
	retryAll func(name string) error
}

const topRate = 1000

func idOf(run *saga.Run, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return run.ID, nil
}

func decoded[T any](reply []byte, err error) (*T, error) {
	value := new(T)
	if err == nil {
		err = json.Unmarshal(reply, value)
	}
	return value, err
}

func only[T any](_ T, err error) error { return err }

func goWay(ctx context.Context, name string, c *jobs.Client) way {
	return way{
		name:        name,
		enqueue:     func(req saga.Request) (string, error) { return idOf(c.Enqueue(ctx, req)) },
		enqueueMany: func(reqs []saga.Request) error { return only(c.EnqueueMany(ctx, reqs)) },
		show: func(id string) ([]byte, error) {
			run, err := c.Get(ctx, id)
			if err != nil {
				return nil, err
			}
			return []byte(run.Ref), nil
		},
		cancel: func(run *saga.Run) error { return only(c.Cancel(ctx, run.ID, reason)) },
		signal: func(id, name string, payload json.RawMessage) error { return c.Signal(ctx, id, name, payload) },
		settle: func(key string, output json.RawMessage) error { return c.Settle(ctx, key, output, nil) },
		retry: func(run *saga.Run) error {
			return only(c.Resolve(ctx, run.ID, jobs.Resolution{Action: jobs.Retry, Step: run.Cause.Step, Revision: run.Revision, Actor: "bench", Reason: reason}))
		},
		retryAll: func(name string) error {
			preview, err := c.PreviewBulk(ctx, jobs.BulkRequest{Action: jobs.BulkRetry, Filter: &jobs.Filter{Name: name, Status: saga.Stuck}})
			if err != nil {
				return err
			}
			return only(c.StartBulk(ctx, preview.Bulk.ID, jobs.BulkStart{Reason: reason, Rate: topRate}))
		},
	}
}

func pgxWay(ctx context.Context, c *jobs.Client, pool *pgxpool.Pool) way {
	return way{
		name: "pgx.Tx",
		enqueue: func(req saga.Request) (id string, err error) {
			err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
				id, err = idOf(c.EnqueueTx(ctx, tx, req))
				return err
			})
			return id, err
		},
		enqueueMany: func(reqs []saga.Request) error {
			return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return only(c.EnqueueManyTx(ctx, tx, reqs)) })
		},
		signal: func(id, name string, payload json.RawMessage) error {
			return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return c.SignalTx(ctx, tx, id, name, payload) })
		},
	}
}

func databaseSQLWay(ctx context.Context, c *jobs.Client, db *sql.DB) way {
	inTx := func(fn func(*sql.Tx) error) error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		if err := fn(tx); err != nil {
			return errors.Join(err, tx.Rollback())
		}
		return tx.Commit()
	}
	return way{
		name: "sql.Tx",
		enqueue: func(req saga.Request) (id string, err error) {
			err = inTx(func(tx *sql.Tx) error {
				id, err = idOf(c.EnqueueSQL(ctx, tx, req))
				return err
			})
			return id, err
		},
		enqueueMany: func(reqs []saga.Request) error {
			return inTx(func(tx *sql.Tx) error { return only(c.EnqueueManySQL(ctx, tx, reqs)) })
		},
		signal: func(id, name string, payload json.RawMessage) error {
			return inTx(func(tx *sql.Tx) error { return c.SignalSQL(ctx, tx, id, name, payload) })
		},
	}
}

func sqlWay(ctx context.Context, pool *pgxpool.Pool) way {
	return way{
		name: "SQL",
		enqueue: func(req saga.Request) (id string, err error) {
			err = pool.QueryRow(ctx, "SELECT oxbow.enqueue_or_raise($1, $2, $3)::text", req.Name, req.Ref, string(req.Input)).Scan(&id)
			return id, err
		},
		enqueueMany: func(reqs []saga.Request) error {
			var refs, inputs []string
			for _, req := range reqs {
				refs, inputs = append(refs, req.Ref), append(inputs, string(req.Input))
			}
			return only(pool.Exec(ctx, "SELECT oxbow.enqueue_or_raise($1, ref, input::jsonb) FROM unnest($2::text[], $3::text[]) AS r (ref, input)", reqs[0].Name, refs, inputs))
		},
	}
}

func apiWay(ctx context.Context, d *doors) way {
	post := func(path string, body object) error { return only(d.post(ctx, path, body)) }
	return way{
		name: "API",
		enqueue: func(req saga.Request) (string, error) {
			return idOf(decoded[saga.Run](d.post(ctx, "/sagas", object{"name": req.Name, "ref": req.Ref, "input": req.Input})))
		},
		show:   func(id string) ([]byte, error) { return d.page(ctx, apiBase+"/sagas/"+id) },
		cancel: func(run *saga.Run) error { return post("/sagas/"+run.ID+"/cancel", object{"reason": reason}) },
		signal: func(id, name string, payload json.RawMessage) error {
			return post("/sagas/"+id+"/signal", object{"name": name, "payload": payload})
		},
		settle: func(key string, output json.RawMessage) error {
			return post("/settle", object{"key": key, "outcome": "done", "output": output})
		},
		retry: func(run *saga.Run) error {
			return post("/sagas/"+run.ID+"/resolve", object{"action": "retry", "step": run.Cause.Step, "revision": run.Revision, "reason": reason})
		},
		retryAll: func(name string) error {
			preview, err := decoded[jobs.BulkPreview](d.post(ctx, "/bulks", object{"action": "retry", "filter": object{"name": name, "status": "stuck"}}))
			if err != nil {
				return err
			}
			return post(fmt.Sprintf("/bulks/%d/start", preview.Bulk.ID), object{"reason": reason, "rate": topRate})
		},
	}
}

var bulkPath = regexp.MustCompile(`/bulk/\d+`)

func dashboardWay(ctx context.Context, d *doors) way {
	form := func(id string, fields ...string) error {
		return only(d.form(ctx, "/sagas/"+id, append(fields, "saga", id)...))
	}
	return way{
		name: "dashboard",
		show: func(id string) ([]byte, error) { return d.page(ctx, "/sagas/"+id) },
		cancel: func(run *saga.Run) error {
			return form(run.ID, "do", "resolve", "decision", "cancel", "revision", strconv.FormatInt(run.Revision, 10))
		},
		signal: func(id, name string, payload json.RawMessage) error {
			return form(id, "do", "signal", "step", name, "json", string(payload))
		},
		retry: func(run *saga.Run) error {
			return form(run.ID, "do", "resolve", "decision", "retry", "step", run.Cause.Step, "revision", strconv.FormatInt(run.Revision, 10))
		},
		retryAll: func(name string) error {
			preview, err := d.form(ctx, "/sagas?status=stuck&name="+name, "do", "preview", "scope", "filter", "decision", "retry")
			if err != nil {
				return err
			}
			return only(d.form(ctx, string(bulkPath.Find(preview)), "do", "start", "rate", strconv.Itoa(topRate)))
		},
	}
}

func commandWay(ctx context.Context, d *doors) way {
	do := func(stdin []byte, args ...string) error { return only(d.command(ctx, stdin, args...)) }
	return way{
		name: "CLI",
		enqueue: func(req saga.Request) (string, error) {
			return idOf(decoded[saga.Run](d.command(ctx, req.Input, "enqueue", req.Name, req.Ref, "-", "--json")))
		},
		enqueueMany: func(reqs []saga.Request) error {
			var file []byte
			for _, req := range reqs {
				file = fmt.Appendf(file, `{"ref":%q,"input":%s}`+"\n", req.Ref, req.Input)
			}
			return do(file, "enqueue", reqs[0].Name, "--file=-")
		},
		show:   func(id string) ([]byte, error) { return d.command(ctx, nil, "show", id) },
		cancel: func(run *saga.Run) error { return do(nil, "cancel", run.ID, "-m", reason) },
		signal: func(id, name string, payload json.RawMessage) error { return do(payload, "signal", id, name, "-") },
		settle: func(key string, output json.RawMessage) error { return do(output, "settle", key, "done", "--output=-") },
		retry: func(run *saga.Run) error {
			return do(nil, "resolve", "retry", run.ID, "--step", run.Cause.Step, fmt.Sprint("--revision=", run.Revision), "-m", reason)
		},
		retryAll: func(name string) error {
			return do(nil, "resolve", "retry", "--name", name, fmt.Sprint("--rate=", topRate), "--yes", "-m", reason)
		},
	}
}
