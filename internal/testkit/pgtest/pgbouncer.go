package pgtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

const pgbouncerINI = `[databases]
app = host=%s port=%d dbname=%s user=%s password=%s
[pgbouncer]
unix_socket_dir = %s
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
%s
`

// ForgetSessions is the PgBouncer setting that discards all session state after each transaction.
const ForgetSessions = "server_reset_query_always = 1"

// PgBouncer starts a pooler in transaction mode in front of the database at
// url, which must be on TCP, and returns its address. Each setting is a line of
// pgbouncer.ini. It needs Unix and the pgbouncer program.
func PgBouncer(t testing.TB, url string, settings ...string) string {
	t.Helper()
	must := func(doing string, err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%s: %v", doing, err)
		}
	}
	to, err := pgx.ParseConfig(url)
	must("reading the database's address", err)
	dir, err := os.MkdirTemp("", "pooler") // short enough for a socket
	must("making PgBouncer's folder", err)
	closeAtEnd(t, func() error { return os.RemoveAll(dir) })
	ini := filepath.Join(dir, "pgbouncer.ini")
	must("configuring PgBouncer", os.WriteFile(ini,
		fmt.Appendf(nil, pgbouncerINI, to.Host, to.Port, to.Database, to.User, to.Password, dir, strings.Join(settings, "\n")), 0o600))

	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer" // Debian's, which is not on an ordinary user's PATH
	}
	pooler := exec.CommandContext(t.Context(), program, "--quiet", ini)
	if os.Geteuid() == 0 { // PgBouncer will not run as root
		must("giving PgBouncer its folder", exec.CommandContext(t.Context(), "chown", "-R", "nobody", dir).Run())
		pooler.Args = append(pooler.Args, "--user=nobody")
	}
	must("starting pgbouncer; install it", pooler.Start())
	t.Cleanup(func() { _ = pooler.Wait() }) // killed with the test's context

	pooled := "postgres://app@/app?port=6432&host=" + dir
	Eventually(t, "PgBouncer answers", func() bool {
		conn, err := pgx.Connect(t.Context(), pooled)
		return err == nil && conn.Close(t.Context()) == nil
	})
	return pooled
}
