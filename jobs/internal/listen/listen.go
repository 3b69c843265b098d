// Package listen keeps one connection listening for Postgres notifications.
// They only speed things up: whoever relies on one also polls.
package listen

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/store"
)

const (
	probeTopic = "oxbow_probe"
	// patience is how long silence may last before it is tested, and how long
	// the test may take.
	patience = 3 * time.Second
	// deafPause spaces out tries where listening has never worked.
	deafPause = time.Minute
)

var errDeaf = errors.New("a test notification did not arrive")

// Config says what to listen to.
type Config struct {
	// Pool is copied for the listening connection, and is not drawn from.
	Pool   *pgxpool.Pool
	Schema string
	Topics []string
	// Notify sends a notification through another connection.
	Notify func(ctx context.Context, topic, payload string) error
	// Deliver must not block.
	Deliver func(topic, payload string)
	Logger  *slog.Logger
}

// Run listens until ctx ends, reconnecting as often as it takes.
func Run(ctx context.Context, cfg Config) {
	l := listener{Config: cfg}
	for warned := false; ctx.Err() == nil; {
		err := l.session(ctx)
		pause := 250 * time.Millisecond
		if errors.Is(err, errDeaf) && !l.heard {
			pause = deafPause
			if !warned {
				cfg.Logger.Warn("notifications do not arrive, so Oxbow is polling; behind a pooler in transaction mode, set Config.ListenPool to a direct pool")
			}
			warned = true
		} else if ctx.Err() == nil {
			cfg.Logger.Debug("listening again after an error", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

type listener struct {
	Config
	heard bool // a test notification has arrived at least once
}

func (l *listener) session(ctx context.Context) error {
	connecting, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	conn, err := store.Connect(connecting, l.Pool)
	if err != nil {
		return err
	}
	defer func() {
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 250*time.Millisecond)
		defer cancel()
		// A pooler would hand the subscription on to its next client.
		_, _ = conn.PgConn().Exec(closing, "UNLISTEN *").ReadAll()
		_ = conn.Close(closing)
	}()
	subscribe := ""
	for _, topic := range append([]string{probeTopic}, l.Topics...) {
		subscribe += "LISTEN " + pgx.Identifier{l.Schema + "." + topic}.Sanitize() + ";"
	}
	if _, err := conn.PgConn().Exec(connecting, subscribe).ReadAll(); err != nil {
		return err
	}
	for {
		if err := l.round(ctx, conn); err != nil {
			return err
		}
	}
}

// round sends a test notification and delivers whatever comes for a while.
func (l *listener) round(ctx context.Context, conn *pgx.Conn) error {
	probe := rand.Text()
	sending, cancel := context.WithTimeout(ctx, patience)
	expected := l.Notify(sending, probeTopic, probe) == nil
	cancel()
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		note, err := conn.WaitForNotification(waiting)
		switch {
		case err == nil:
		case ctx.Err() != nil || waiting.Err() == nil || conn.IsClosed():
			return err
		case expected:
			return errDeaf
		default:
			return nil
		}
		if topic := strings.TrimPrefix(note.Channel, l.Schema+"."); topic != probeTopic {
			l.Deliver(topic, note.Payload)
		}
		// Any notification proves the line, even if the test is still behind it.
		expected, l.heard = false, true
	}
}
