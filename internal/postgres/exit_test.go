//go:build unix

package postgres_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

const ownerEnv = "OXBOW_TEST_OWNER"

// report is what an owner prints once its database is up.
type report struct {
	URL  string
	PIDs []int // the postmaster and its children
}

// own is the life of an owner: it opens a database, never closes it, and ends as its input says.
func own(t *testing.T) {
	db, err := postgres.Open(t.Context())
	require.NoError(t, err)
	pool := pgtest.Connect(t, db.URL)
	interrupts := make(chan os.Signal, 1)
	if os.Getenv(ownerEnv) == "graceful" {
		signal.Notify(interrupts, os.Interrupt)
	}
	require.NoError(t, json.NewEncoder(os.Stdout).Encode(report{URL: db.URL, PIDs: query[[]int](t, pool,
		`SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::int || array_agg(pid) FROM pg_stat_activity`)}))

	if os.Getenv(ownerEnv) == "graceful" {
		<-interrupts
		execute(t, pgtest.Connect(t, db.URL), "SELECT pg_sleep(0.2)")
		return
	}
	if order, _ := io.ReadAll(os.Stdin); string(order) == "panic" {
		go panic("as ordered")
		select {}
	}
}

// owner is a copy of this test binary that runs own, like a foreground job in a terminal.
type owner struct {
	*exec.Cmd
	tmp    string
	input  io.WriteCloser
	output *bufio.Reader
}

func newOwner(t *testing.T, env ...string) *owner {
	t.Helper()
	tmp := openTempDir(t)
	self, err := os.Executable()
	require.NoError(t, err)
	o := &owner{Cmd: exec.CommandContext(t.Context(), self, "-test.run=^TestNothingOutlivesItsProcess$"), tmp: tmp}
	o.Dir = "/"
	o.Env = append(append(os.Environ(), ownerEnv+"=plain", "DATABASE_URL=", "TMPDIR="+tmp), env...)
	o.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	o.input, err = o.StdinPipe()
	require.NoError(t, err)
	output, err := o.StdoutPipe()
	require.NoError(t, err)
	o.output = bufio.NewReader(output)
	return o
}

// openTempDir is a folder that any account can write to, with an awkward name.
func openTempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "oxbow it's ")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o777))
	return dir
}

func (o *owner) startAndReport(t *testing.T) (r report) {
	t.Helper()
	require.NoError(t, o.Start())
	line, _ := o.output.ReadBytes('\n')
	if json.Unmarshal(line, &r) != nil {
		rest, _ := io.ReadAll(o.output)
		t.Fatalf("the owner failed:\n%s%s", line, rest)
	}
	return r
}

func (o *owner) files(t *testing.T, pattern string) []string {
	t.Helper()
	matches, err := filepath.Glob(filepath.Join(o.tmp, pattern))
	require.NoError(t, err)
	return matches
}

func (o *owner) requireNothingLeft(t *testing.T, r report) {
	t.Helper()
	pgtest.Eventually(t, "the files to go", func() bool { return len(o.files(t, "*")) == 0 })
	for _, pid := range r.PIDs {
		pgtest.Eventually(t, "the processes to go", func() bool {
			// In a container without an init, an ended orphan stays a zombie.
			stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
			return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

func TestNothingOutlivesItsProcess(t *testing.T) {
	if os.Getenv(ownerEnv) != "" {
		own(t)
		return
	}
	for name, end := range map[string]func(*owner, report) error{
		"a normal exit": func(o *owner, _ report) error { return o.input.Close() },
		"a panic": func(o *owner, _ report) error {
			_, err := io.WriteString(o.input, "panic")
			return errors.Join(err, o.input.Close())
		},
		"Ctrl-C":               func(o *owner, _ report) error { return syscall.Kill(-o.Process.Pid, syscall.SIGINT) },
		"kill -9 of its group": func(o *owner, _ report) error { return syscall.Kill(-o.Process.Pid, syscall.SIGKILL) },
		"kill -9 while the server is frozen": func(o *owner, r report) error {
			return errors.Join(syscall.Kill(r.PIDs[0], syscall.SIGSTOP), o.Process.Kill())
		},
	} {
		t.Run("after "+name, func(t *testing.T) {
			o := newOwner(t)
			r := o.startAndReport(t)
			require.Len(t, o.files(t, "*"), 1)
			require.NoError(t, end(o, r))
			_ = o.Wait()
			o.requireNothingLeft(t, r)
		})
	}

	t.Run("after kill -9 during initdb", func(t *testing.T) {
		o := newOwner(t)
		require.NoError(t, o.Start())
		pgtest.Eventually(t, "initdb to start", func() bool { return len(o.files(t, "*/data/PG_VERSION")) > 0 })
		require.NoError(t, o.Process.Kill())
		require.Error(t, o.Wait())
		o.requireNothingLeft(t, report{})
	})

	t.Run("after a graceful shutdown that still needs the database", func(t *testing.T) {
		o := newOwner(t, ownerEnv+"=graceful")
		r := o.startAndReport(t)
		require.NoError(t, syscall.Kill(-o.Process.Pid, syscall.SIGINT))
		require.NoError(t, o.Wait())
		o.requireNothingLeft(t, r)
	})

	t.Run("for an ordinary user, from a binary outside the checkout", func(t *testing.T) {
		o := newOwner(t)
		binary, err := os.ReadFile(o.Path)
		require.NoError(t, err)
		o.Path = filepath.Join(openTempDir(t), "owner")
		require.NoError(t, os.WriteFile(o.Path, binary, 0o755))
		if os.Geteuid() == 0 {
			o.SysProcAttr.Credential = &syscall.Credential{Uid: 65534, Gid: 65534}
		}
		r := o.startAndReport(t)
		require.NoError(t, o.Process.Kill())
		require.Error(t, o.Wait())
		o.requireNothingLeft(t, r)
	})
}

func TestKilledProcessDatabaseIsSweptByALaterOpen(t *testing.T) {
	server := pgtest.Server(t, postgres.Options{})
	admin := pgtest.Connect(t, server.URL)
	t.Setenv("DATABASE_URL", server.URL)
	o := newOwner(t, "DATABASE_URL="+server.URL)
	name := databaseName(t, o.startAndReport(t).URL)
	require.NoError(t, o.Process.Kill())
	require.Error(t, o.Wait())
	require.True(t, databaseExists(t, admin, name))

	pgtest.Eventually(t, "the database to be swept", func() bool {
		db, err := postgres.Open(t.Context())
		require.NoError(t, err)
		require.NoError(t, db.Close())
		return !databaseExists(t, admin, name)
	})
}

func TestDefaultServerIsPrivateWhateverTheEnvironment(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()) // closed to the account that root borrows
	t.Setenv("PGDATA", t.TempDir())
	t.Setenv("PGPORT", "1")
	t.Setenv("LC_ALL", "xx_XX.none")

	pool := pgtest.Connect(t, pgtest.Server(t, postgres.Options{}).URL)
	require.Empty(t, query[string](t, pool, "SHOW listen_addresses"))
	folder, err := os.Stat(pool.Config().ConnConfig.Host)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), folder.Mode().Perm())
}
