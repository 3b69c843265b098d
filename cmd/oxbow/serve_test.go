//go:build unix

package main

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
)

const dashboardLine = `Dashboard: (\S+)\n`

func requireOnlyLoopbackNames(t *testing.T, base string) {
	for _, path := range []string{"", "api/v1/sagas", "metrics"} {
		status, body := fetch(t, http.MethodGet, base+path, nil)
		require.Equal(t, http.StatusOK, status, "%s: %s", path, body)
		status, _ = fetch(t, http.MethodGet, base+path, func(r *http.Request) { r.Host = "rebound.example" })
		require.Equal(t, http.StatusForbidden, status, path)
	}
}

func TestServeAnswersOnlyLoopbackNamesAndDrivesBulkActions(t *testing.T) {
	r := newRig(t)
	r.stick("one")
	require.NoError(t, r.client.Stop(t.Context()))
	bulk := decode[jobs.Bulk](r.shell, 0, "resolve", "retry", "--status", "stuck", "-m", "why", "--yes", "--detach")[0]

	server := r.start("serve", "--listen", "0", "--prefix", "/sagas")
	requireOnlyLoopbackNames(t, server.await(dashboardLine))
	pgtest.Eventually(t, "the bulk action", func() bool {
		return decode[jobs.Bulk](r.shell, 0, "bulk", "status", fmt.Sprint(bulk.ID))[0].Done == 1
	})
	server.interrupt(0)
}

func TestServeLetsOthersInOnlyByAccount(t *testing.T) {
	// With no database behind it, not even a broken check could get as far as listening.
	s := newShell(t, "DATABASE_URL=host="+t.TempDir())
	require.Contains(t, s.run(exitUsage, "serve", "--listen", ":0"), "only with a password")
	require.Contains(t, s.run(exitUsage, "serve", "--allow-host", "ops.example"), "only with a password")
	s.run(exitUsage, "serve", "--accounts", "ada:operator:"+secret)
	for _, accounts := range []string{"", "ada:" + secret, "ada:operator:short"} {
		s.with("OXBOW_ACCOUNTS="+accounts).run(exitUsage, "serve", "--listen", "0")
	}

	file := filepath.Join(t.TempDir(), "accounts")
	require.NoError(t, os.WriteFile(file, []byte("\uFEFF# staff\r\n\r\nGrace : Viewer : a:"+secret+"\r\n"), 0o600))
	server := newRig(t).start("serve", "--listen", "0", "--accounts", file, "--allow-host", "ops.example")
	api := server.await(dashboardLine) + "api/v1/sagas"
	grace := func(r *http.Request) { r.Host = "ops.example"; r.SetBasicAuth("grace", "a:"+secret) }
	anonymous, _ := fetch(t, http.MethodGet, api, nil)
	read, _ := fetch(t, http.MethodGet, api, grace)
	write, _ := fetch(t, http.MethodPost, api, grace)
	require.Equal(t, []int{http.StatusUnauthorized, http.StatusOK, http.StatusForbidden}, []int{anonymous, read, write})
	server.interrupt(0)
}

func TestTheDemoTradesUntilCtrlCAndLeavesNothing(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	s := newShell(t)
	demo := s.start("demo", "--orders", "10", "--port", fmt.Sprint(taken.Addr().(*net.TCPAddr).Port))
	requireOnlyLoopbackNames(t, demo.await(dashboardLine))
	demo.await("The shop is open")
	address := demo.await(`DATABASE_URL='(.*)'`)
	s = s.with("DATABASE_URL=" + address)

	require.Len(t, decode[jobs.Queue](s, 0, "queue")[0].Stuck, 4)
	s.run(0, "doctor")
	s.run(0, "resolve", "retry", "--status", "stuck", "-m", "mended", "--yes")
	s.run(0, "wait", "order-lost-capture")
	for _, verb := range []string{"pause", "resume"} {
		s.run(0, "services", verb, "payments", "-m", "why")
		require.Equal(t, verb == "pause", decode[jobs.Service](s, 0, "services")[0].State == jobs.ServicePaused)
	}
	pgtest.Eventually(t, "more orders", func() bool { return len(decode[jobs.Summary](s, 0, "list", "order-12")) == 1 })

	parsed, err := url.Parse(address)
	require.NoError(t, err)
	folder := parsed.Query().Get("host")
	require.DirExists(t, folder)
	demo.interrupt(0)
	require.NoDirExists(t, folder)
	require.Empty(t, demo.errs.String())
}

func TestTheDemoDropsItsDatabaseOnYourServer(t *testing.T) {
	address := pgtest.URL(t)
	demo := newShell(t, "DATABASE_URL="+address).start("demo", "--port", "0")
	name, pool := demo.await(`(oxbow_tmp_\w+)\n`), pgtest.Connect(t, address)
	const exists = "SELECT count(*) FROM pg_database WHERE datname = $1"
	require.Equal(t, 1, clienttest.Count(t, pool, exists, name))
	require.NotContains(t, demo.interrupt(0), "postgres://")
	require.Zero(t, clienttest.Count(t, pool, exists, name))
}

func TestTheDemoChecksItsBooks(t *testing.T) {
	out := newShell(t, "DATABASE_URL="+pgtest.URL(t)).run(0, "demo", "--orders", "20", "--no-serve")
	require.Contains(t, out, "20 orders in")
	require.Contains(t, out, "ok     no hold is left")
}
