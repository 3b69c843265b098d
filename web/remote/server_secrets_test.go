package remote_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

func TestAHandlersErrorLosesTheSecretsOfItsRequest(t *testing.T) {
	log := clienttest.NewLog(t)
	s := newService(t, remote.ServerConfig{SharedScope: true, KeepUndated: true, Logger: log.Logger()})
	quoting := func(mark func(error) error) http.HandlerFunc {
		return func(_ http.ResponseWriter, r *http.Request) {
			remote.Error(r, mark(fmt.Errorf("order A-1001 with hunter22, %s and %s", r.Header.Get("Authorization"), r.URL.Query().Get("api_key"))))
		}
	}
	s.server.Mount(s.mux, "/refuse", quoting(func(err error) error { return saga.FailCode("bad_hunter22", err) }), nil)
	s.server.Mount(s.mux, "/break", quoting(saga.NoEffect), nil)

	const want = "order A-1001 with [hidden], Bearer [hidden] and [hidden]"
	for kind, body := range map[string]string{
		"application/json": `{"order":"A-1001","password":"hunter22"}`, "application/x-www-form-urlencoded": "order=A-1001&password=hunter22",
	} {
		send := func(path string) remote.Reply {
			return s.raw(path+"?api_key=k3y-in-query", body, "Idempotency-Key", path+kind, "Content-Type", kind, "Authorization", "Bearer b34rer")
		}
		for range 2 {
			refusal := send("/refuse")
			require.JSONEq(t, `{"detail":"`+want+`"}`, string(refusal.Body))
			require.Equal(t, "bad_%5Bhidden%5D", refusal.Header.Get("Oxbow-Code"))
		}
		require.Equal(t, "no-effect", send("/break").Header.Get("Oxbow-Outcome"))
	}
	require.Contains(t, log.String(), want)
	require.NotRegexp(t, "hunter22|b34rer|k3y", log.String())
	require.Zero(t, clienttest.Count(t, s.pool, `SELECT count(*) FROM oxbow.processed_requests WHERE encode(verdict, 'escape') ~ 'hunter22|b34rer|k3y'`))
}

func TestAStoredReplyIsReplayedExactlyAndNeverLogged(t *testing.T) {
	const granted = `{"id":"g_1", "access_token":"t0ken-of-g_1"}`
	log := clienttest.NewLog(t)
	s := newService(t, remote.ServerConfig{SharedScope: true, Logger: log.Logger()})
	s.server.Mount(s.mux, "/grants",
		func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, granted) },
		func(_ http.ResponseWriter, r *http.Request) {
			remote.Error(r, errors.New("cannot revoke "+string(remote.ActionReply(r).Body)))
		})
	sent := time.Now().Format(time.RFC3339)
	for range 2 {
		require.Equal(t, granted, string(s.raw("/grants", "{}", "Idempotency-Key", "k", "Oxbow-First-Sent", sent).Body))
		require.Equal(t, http.StatusInternalServerError, s.raw("/grants/undo", "", "Oxbow-Action-Key", "k", "Oxbow-First-Sent", sent).Status)
	}
	require.Contains(t, log.String(), "cannot revoke")
	require.NotContains(t, log.String(), "t0ken")
}
