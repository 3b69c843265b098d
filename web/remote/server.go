package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/internal/tracing"
	"github.com/oxbow/oxbow/saga"
)

// ServerConfig holds a server's settings. It needs Scope or SharedScope.
type ServerConfig struct {
	// Scope names the authenticated caller, so that callers who do not trust one
	// another cannot replay, probe or undo each other's keys. It must not change
	// when credentials do. A request for which it returns "" is turned away.
	Scope func(*http.Request) string
	// SharedScope, in place of Scope, says that all callers trust one another.
	SharedScope bool
	// SharedUntil moves a service from the shared scope to Scope. Calls first sent
	// before it stay in the shared scope, where their repeats, probes and undos
	// find them. Choose a time by which every replica will have Scope.
	SharedUntil time.Time
	// KeepUndated is for callers that send no Oxbow-First-Sent. Their records are
	// never pruned. Otherwise, once the guard has pruned anything, such a request
	// that has no record is answered as unknown: it could be a late repeat.
	KeepUndated bool
	// MaxBody is the largest request or reply body, in bytes. It defaults to 1 MiB.
	MaxBody int64
	// Propagator reads the trace context. It defaults to W3C Trace Context and Baggage.
	Propagator propagation.TextMapPropagator
	// Logger gets the errors that callers are not shown. It defaults to [slog.Default].
	Logger *slog.Logger
}

// Server runs handlers behind a guard. It authenticates nobody: put all of its
// routes behind the service's own middleware.
type Server struct {
	guard       *participant.Guard
	cfg         ServerConfig
	warnUndated sync.Once
}

// NewServer returns a server that keeps its records in guard. It panics unless
// cfg has exactly one of Scope and SharedScope.
func NewServer(guard *participant.Guard, cfg ServerConfig) *Server {
	cfg.checkScope()
	cfg.MaxBody = cmp.Or(max(cfg.MaxBody, 0), defaultMaxBody)
	if cfg.Propagator == nil {
		cfg.Propagator = tracing.Propagator
	}
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	return &Server{guard: guard, cfg: cfg}
}

// Mount routes POST on path to [Server.Action], on path/probe to [Server.Probe]
// and, unless undo is nil, on path/undo to [Server.Undo].
func (s *Server) Mount(mux *http.ServeMux, path string, action, undo http.HandlerFunc) {
	base := "POST " + strings.TrimSuffix(path, "/")
	mux.Handle("POST "+path, s.Action(action))
	mux.Handle(base+probePath, s.Probe())
	if undo != nil {
		mux.Handle(base+undoPath, s.Undo(undo))
	}
}

// Action runs h once for each Idempotency-Key, in the transaction that [Tx]
// returns, and sends its reply only after the commit. A 2xx reply commits and is
// replayed to repeats; 202 stays pending until [Finish]. A refusal, made with
// [Error], rolls back and is replayed. Any other reply rolls back and is not
// kept, and a redirect is sent as a 500. h may run again after a rollback, so it must have no effect outside the
// transaction.
func (s *Server) Action(h http.Handler) http.Handler {
	return s.serve(func(w http.ResponseWriter, r *http.Request) (*Reply, error) {
		req, body, err := s.readAction(w, r)
		if err != nil {
			return nil, err
		}
		var fresh *Reply
		reply, err := participant.Do(r.Context(), s.guard, req, func(_ context.Context, tx pgx.Tx) (_ *Reply, err error) {
			fresh, err = s.invoke(h, r, body, &guarded{tx: tx, key: req.Key})
			return fresh, err
		})
		if reply != nil && reply != fresh {
			reply.header().Set(headerReplayed, "true")
		}
		if errors.Is(err, errRejected) {
			reply = fresh
		}
		return reply, err
	})
}

// Undo runs h once if the action named by the request took effect or is pending,
// and otherwise blocks that action. h finds the action's reply in [ActionReply].
// A 2xx reply commits; any other rolls back.
func (s *Server) Undo(h http.Handler) http.Handler {
	return s.serve(func(_ http.ResponseWriter, r *http.Request) (*Reply, error) {
		req, err := s.request(r, headerActionKey)
		if err != nil {
			return nil, err
		}
		var fresh *Reply
		err = participant.Undo(r.Context(), s.guard, req, func(_ context.Context, tx pgx.Tx, action *Reply) (err error) {
			fresh, err = s.invoke(h, r, nil, &guarded{tx: tx, key: req.Key, action: action})
			if saga.AnswerOf(err).Outcome == saga.OutcomePending {
				return nil // it queued its work in tx, and the rest is the service's duty
			}
			return err
		})
		switch {
		case err == nil:
			return &Reply{Status: http.StatusNoContent}, nil
		case errors.Is(err, errRejected):
			return fresh, err
		}
		return nil, err
	})
}

// Probe answers with the stored reply of the action named by the request, or
// says that there is none. It changes nothing.
func (s *Server) Probe() http.Handler {
	return s.serve(func(_ http.ResponseWriter, r *http.Request) (*Reply, error) {
		req, err := s.request(r, headerActionKey)
		if err != nil {
			return nil, err
		}
		stored, err := participant.Lookup[*Reply](r.Context(), s.guard, req)
		if stored != nil {
			return *stored, err
		}
		return nil, cmp.Or(err, errNothing)
	})
}

func (s *Server) serve(handle func(http.ResponseWriter, *http.Request) (*Reply, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ctx := r.Context(); !trace.SpanContextFromContext(ctx).IsValid() {
			r = r.WithContext(s.cfg.Propagator.Extract(ctx, propagation.HeaderCarrier(r.Header)))
		}
		reply, err := handle(w, r)
		s.answer(r, reply, err).write(w)
	})
}

func (s *Server) readAction(w http.ResponseWriter, r *http.Request) (req participant.Request, body []byte, err error) {
	if r.Header.Get(headerActionKey) != "" {
		return req, nil, badRequest("an undo or probe reached the action's handler: give " + undoPath + " and " + probePath + " routes of their own")
	}
	if req, err = s.request(r, headerKey); err != nil {
		return req, nil, err
	}
	if body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, s.cfg.MaxBody)); err != nil {
		return req, nil, fmt.Errorf("%w: %w", badRequest("reading the body"), err)
	}
	req.Body = append([]byte(r.Method+" "+r.URL.RequestURI()+"\n"), body...)
	req.MustSucceed = r.Header.Get(headerMustSucceed) == "true"
	return req, body, nil
}

func (s *Server) request(r *http.Request, keyHeader string) (req participant.Request, err error) {
	key := r.Header.Get(keyHeader)
	if strings.HasPrefix(key, `"`) {
		key, _ = strconv.Unquote(key)
	}
	if key == "" || len(r.Header.Values(keyHeader)) > 1 {
		return req, badRequest("send exactly one " + keyHeader + " header, bare or in double quotes")
	}
	sent := r.Header.Get(headerFirstSent)
	undated := sent == "" && keyHeader == headerKey // a plain idempotent client
	if undated {
		req.FirstSent, req.Keep = time.Now(), s.cfg.KeepUndated
	} else if req.FirstSent, err = time.Parse(time.RFC3339, sent); err != nil {
		return req, badRequest(headerFirstSent + " must be a time such as 2030-01-31T09:30:00Z")
	}
	req.Key, err = s.recordKey(r, key, req.FirstSent)
	if undated && !req.Keep {
		req.FirstSent = time.Unix(0, 0) // it may be older than any purge
		s.warnUndated.Do(func() {
			s.cfg.Logger.WarnContext(r.Context(), "oxbow: a request has no "+headerFirstSent+", and such requests cannot run once the guard has pruned: send it, or set ServerConfig.KeepUndated", "route", r.Pattern)
		})
	}
	return req, err
}

func badRequest(why string) error {
	return saga.NoEffect(fmt.Errorf("%w: %s", participant.ErrInvalid, why))
}
