package remote

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/saga"
)

// sharedGrace is how long after SharedUntil a call from before it may still be on its way.
const sharedGrace = time.Hour

var (
	errNoRecord  = errors.New("remote: the key has no record")
	errNoCaller  = saga.NoEffect(errors.New("remote: ServerConfig.Scope named no caller: put the routes behind authentication"))
	errWasShared = errors.New("remote: the key has a record in the shared scope, which may be another caller's: set ServerConfig.SharedUntil to use such records")
)

func (cfg *ServerConfig) checkScope() {
	switch {
	case cfg.Scope == nil && !cfg.SharedScope:
		panic("remote: set ServerConfig.Scope to keep callers' keys apart, or SharedScope if they all trust one another. A service that has run without Scope needs SharedUntil with it")
	case cfg.SharedScope && (cfg.Scope != nil || !cfg.SharedUntil.IsZero()):
		panic("remote: ServerConfig.SharedScope goes with neither Scope nor SharedUntil: remove it, or them")
	}
}

// scoped is the guard's name for a key. The quotes keep scopes apart from each
// other, and from steps on the same guard. The shared scope is "".
func scoped(scope, key string) string { return strconv.Quote(scope) + key }

// recordKey returns the name under which the caller's key is kept. A key that was
// first used in the shared scope never gets a second record, or it would run twice.
func (s *Server) recordKey(r *http.Request, key string, firstSent time.Time) (string, error) {
	shared := scoped("", key)
	if s.cfg.SharedScope {
		return shared, nil
	}
	caller := s.cfg.Scope(r)
	if caller == "" {
		return "", errNoCaller
	}
	own, until := scoped(caller, key), s.cfg.SharedUntil
	// The caller says when it first sent, so its word counts only for a while.
	sharing := firstSent.Before(until) && time.Since(until) < sharedGrace
	if !sharing {
		if found, err := s.recorded(r.Context(), shared); err != nil || !found {
			return own, err
		}
	}
	if found, err := s.recorded(r.Context(), own); err != nil || found {
		return own, err
	}
	if until.IsZero() {
		return "", errWasShared
	}
	return shared, nil
}

// recorded reports whether key has a record. Unlike a lookup, it waits for a
// request that is writing one.
func (s *Server) recorded(ctx context.Context, key string) (bool, error) {
	_, err := participant.Do(ctx, s.guard, participant.Request{Key: key, FirstSent: time.Now()}, func(context.Context, pgx.Tx) (*Reply, error) {
		return nil, errNoRecord
	})
	switch outcome := saga.AnswerOf(err).Outcome; {
	case errors.Is(err, errNoRecord):
		return false, nil
	case err == nil, errors.Is(err, participant.ErrMismatch), outcome == saga.OutcomeFailed, outcome == saga.OutcomePending:
		return true, nil
	}
	return false, err
}
