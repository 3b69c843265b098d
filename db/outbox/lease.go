package outbox

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/internal/schema"
)

// Relay publishes events until ctx ends, then returns nil. It rides out the
// troubles of broker and database, and fails only if the schema is not this
// build's. Run it on every replica: one works while the others stand by.
func (o *Outbox) Relay(ctx context.Context, publisher Publisher) error {
	if publisher == nil {
		return errors.New("outbox: the publisher is nil; pass one")
	}
	var keeping sync.WaitGroup
	defer keeping.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	keeping.Go(func() { o.keep(ctx) })

	holder := rand.Text()
	for pause := time.Duration(0); sleep(ctx, pause); {
		pause = o.leaseTick()
		held, err := o.takeLease(ctx, holder)
		if errors.Is(err, schema.ErrMissing) || errors.Is(err, schema.ErrOutdated) || errors.Is(err, schema.ErrNewer) {
			return err
		}
		o.warn(ctx, "taking the relay's lease", err)
		if held {
			o.lead(ctx, publisher, holder)
			pause *= 2 // a standby gets the first chance
		}
	}
	return nil
}

func (o *Outbox) leaseTick() time.Duration { return o.cfg.Lease / 5 }

const takeLeaseSQL = `
INSERT INTO {{schema}}.outbox_lease AS l (holder, expires_at) VALUES ($1, now() + make_interval(secs => $2))
ON CONFLICT (one) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
WHERE l.holder = excluded.holder OR l.expires_at < now()
RETURNING true`

func (o *Outbox) takeLease(ctx context.Context, holder string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, o.cfg.Lease)
	defer cancel()
	taken, err := query(ctx, o, pgx.RowTo[bool], takeLeaseSQL, holder, o.cfg.Lease.Seconds())
	return len(taken) > 0, err
}

// lead relays until ctx ends, another relay has the lease or this one gives way.
// A relay that cannot reach the database goes on: it can fetch nothing, and must
// still record what it has published.
func (o *Outbox) lead(ctx context.Context, publisher Publisher, holder string) {
	ctx, stop := context.WithCancel(ctx)
	r := &relay{Outbox: o, publisher: publisher, giveWay: stop, delivered: map[string]time.Time{}}
	var loops sync.WaitGroup
	loops.Go(func() { r.relayNew(ctx) })
	loops.Go(func() { r.retryHeld(ctx) })
	loops.Go(func() { o.prune(ctx) })
	for sleep(ctx, o.leaseTick()) {
		held, err := o.takeLease(ctx, holder)
		o.warn(ctx, "renewing the relay's lease", err)
		if err == nil && !held {
			break
		}
	}
	stop()
	loops.Wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), o.cfg.Lease)
	defer cancel()
	o.warn(ctx, "giving up the relay's lease", o.exec(ctx, `DELETE FROM {{schema}}.outbox_lease WHERE holder = $1`, holder))
}

func (o *Outbox) warn(ctx context.Context, doing string, err error) {
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		o.cfg.Logger.WarnContext(ctx, "outbox: trouble "+doing, "error", err)
	}
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
