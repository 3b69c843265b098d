package remote_test

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

func serve(t *testing.T, h http.HandlerFunc) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func post(url string) func(context.Context, saga.Call[Order]) (*http.Request, error) {
	return func(ctx context.Context, c saga.Call[Order]) (*http.Request, error) {
		return remote.JSON(ctx, http.MethodPost, url, c.Input)
	}
}

func call(ctx context.Context, client *remote.Client, url string) saga.Answer {
	_, err := remote.Action[Charge](client, post(url))(ctx, saga.Call[Order]{SagaID: "id", Key: "id:charge", FirstSent: time.Now()})
	return saga.AnswerOf(err)
}

func requireOutcome(t *testing.T, want saga.Outcome, got saga.Answer) {
	t.Helper()
	require.Equal(t, want, got.Outcome, got.Message)
}

// service is a guarded payment service with one account of 100.
type service struct {
	t      *testing.T
	pool   *pgxpool.Pool
	guard  *participant.Guard
	server *remote.Server
	mux    *http.ServeMux
	url    string
}

var shared = remote.ServerConfig{SharedScope: true}

func newService(t *testing.T, cfg remote.ServerConfig) *service {
	s := &service{t: t, pool: pgtest.Pool(t)}
	s.guard = participant.NewGuard(s.pool, participant.Config{})
	require.NoError(t, s.guard.Migrate(t.Context()))
	s.exec(accountSQL)
	return s.start(cfg)
}

func (s *service) start(cfg remote.ServerConfig) *service {
	s.mux = http.NewServeMux()
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	s.server = remote.NewServer(s.guard, cfg)
	s.server.Mount(s.mux, "/charges", charge, refund)
	s.url = serve(s.t, s.mux.ServeHTTP)
	return s
}

func (s *service) exec(sql string) {
	s.t.Helper()
	_, err := s.pool.Exec(s.t.Context(), sql)
	require.NoError(s.t, err)
}

func (s *service) balance() (n int) {
	s.t.Helper()
	require.NoError(s.t, s.pool.QueryRow(s.t.Context(), `SELECT balance FROM account`).Scan(&n))
	return n
}

// raw posts as a client in another language would. headers alternate names and values.
func (s *service) raw(path, body string, headers ...string) remote.Reply {
	s.t.Helper()
	req, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Add(headers[i], headers[i+1])
	}
	resp, err := http.DefaultClient.Do(req)
	require.NoError(s.t, err)
	defer resp.Body.Close()
	read, err := io.ReadAll(resp.Body)
	require.NoError(s.t, err)
	return remote.Reply{Status: resp.StatusCode, Header: resp.Header, Body: read}
}

// step calls the functions of one step as a worker would.
type step struct {
	t         *testing.T
	def       saga.Runnable
	firstSent time.Time
}

func (s *service) step(path string) *step {
	node := remote.Compensatable[Charge](remote.NewClient(remote.Config{}), "charge", post(s.url+path))
	return &step{s.t, saga.Define("pay", 1, node), time.Now()}
}

func (s *step) invoke(op saga.Op, sagaID string, cents int) saga.Answer {
	input, _ := json.Marshal(Order{Cents: cents})
	return <-s.def.Invoke(s.t.Context(), saga.Invocation{
		Op: op, SagaID: sagaID, Step: "charge", FirstSent: s.firstSent, Input: input, Payload: json.RawMessage(`{}`),
	})
}
