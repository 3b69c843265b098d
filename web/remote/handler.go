package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// errRejected stands for a handler's own reply that is neither a success nor a refusal.
var errRejected = errors.New("remote: the handler answered with an error status")

// guarded is one run of a handler.
type guarded struct {
	tx     pgx.Tx
	key    string
	action *Reply
	err    error
}

type guardedKey struct{}

func guardedOf(r *http.Request) *guarded {
	g, ok := r.Context().Value(guardedKey{}).(*guarded)
	if !ok {
		panic("remote: this handler is not behind Server.Action or Server.Undo")
	}
	return g
}

// Tx returns the transaction in which a guarded handler makes its change. Like
// [Key], [ActionReply] and [Error], it panics in any other handler.
func Tx(r *http.Request) pgx.Tx { return guardedOf(r).tx }

// Key returns the guard's name for the action, which [Finish] takes. The
// caller's own key, for a webhook, is in the Idempotency-Key header.
func Key(r *http.Request) string { return guardedOf(r).key }

// ActionReply returns, in an undo's handler, what its action answered.
func ActionReply(r *http.Request) *Reply { return guardedOf(r).action }

// Error makes err a guarded handler's answer, in place of anything that it has
// written. [saga.Fail] is a refusal, whose code and text the caller sees. Other
// errors are logged and not shown, and after a deadlock or serialization failure
// the handler runs again. A nil err leaves the reply as it is.
func Error(r *http.Request, err error) {
	if g := guardedOf(r); err != nil {
		g.err = err
	}
}

// invoke runs h and holds back its reply, which it also gives as an outcome.
func (s *Server) invoke(h http.Handler, r *http.Request, body []byte, g *guarded) (*Reply, error) {
	r = r.Clone(context.WithValue(r.Context(), guardedKey{}, g))
	r.Body = io.NopCloser(bytes.NewReader(body))
	w := &recorder{reply: Reply{Header: http.Header{}}, limit: s.cfg.MaxBody}
	h.ServeHTTP(w, r)
	w.WriteHeader(http.StatusOK)

	reply := &w.reply
	reply.Header.Del("Set-Cookie") // a replay must not hand out a session
	switch err := cmp.Or(withoutSecrets(g.err, r, body, g.action), w.err); {
	case saga.AnswerOf(err).Outcome == saga.OutcomePending:
		return &Reply{Status: http.StatusAccepted}, err
	case err != nil:
		return nil, err
	case reply.Status == http.StatusAccepted:
		return reply, saga.Pending(reply.retryAfter())
	case reply.successful():
		return reply, nil
	case reply.Status < http.StatusBadRequest:
		// A client would follow it to a page that says the change was made.
		return nil, fmt.Errorf("remote: rolled back, since the handler answered %d: only a 2xx reply commits, so give a Location with 201", reply.Status)
	}
	return reply, errRejected
}

type recorder struct {
	reply Reply
	limit int64
	err   error
}

func (w *recorder) Header() http.Header { return w.reply.Header }

func (w *recorder) WriteHeader(status int) {
	if w.reply.Status == 0 && status >= http.StatusOK {
		w.reply.Status = status
	}
}

func (w *recorder) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	if int64(len(w.reply.Body)+len(p)) > w.limit {
		w.err = fmt.Errorf("remote: the reply is longer than ServerConfig.MaxBody, %d bytes", w.limit)
		return 0, w.err
	}
	w.reply.Body = append(w.reply.Body, p...)
	return len(p), nil
}

// Finish gives the final answer to an action that replied 202, as
// [participant.Finish] does. key comes from [Key]. From then on probes and
// repeats get the result as JSON, or the refusal.
func Finish[Out any](ctx context.Context, s *Server, key string, finish func(context.Context, pgx.Tx) (Out, error)) error {
	_, err := participant.Finish(ctx, s.guard, key, func(ctx context.Context, tx pgx.Tx, _ *Reply) (*Reply, error) {
		out, err := finish(ctx, tx)
		if err != nil {
			return nil, err
		}
		body, err := payload.Encode[any](out)
		return &Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: body}, err
	})
	return err
}
