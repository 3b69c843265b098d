//go:build system

package upgradetest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
)

const (
	firstRelease = "0ed0f8778b0ad3b6a96bec5c492a746f8635fab2"
	repository   = "../../.."
	bankPackage  = "./internal/testkit/upgradetest/testdata/bank"
)

// scratch holds what the tests build, which they share.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "oxbow-upgrade"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

func command(dir string, args ...string) (string, error) {
	cmd := exec.Command(args[0], args[1:]...)
	var problems strings.Builder
	cmd.Dir, cmd.Stderr = dir, &problems
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, &problems)
	}
	return strings.TrimSpace(string(out)), err
}

var firstSource = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(scratch, "0.1.0")
	if _, err := command(repository, "git", "archive", "--prefix=0.1.0/", "--output", dir+".tar", firstRelease); err != nil {
		return "", fmt.Errorf("this test builds release 0.1.0 from commit %s, so it needs a clone with its history; run git fetch --unshallow: %w", firstRelease, err)
	}
	if _, err := command(scratch, "tar", "xf", dir+".tar"); err != nil {
		return "", err
	}
	return dir, os.CopyFS(filepath.Join(dir, bankPackage), os.DirFS("testdata/bank"))
})

func thisSource() (string, error) { return repository, nil }

// program is built when it is first needed.
type program func() (path string, err error)

func build(name string, source func() (string, error), pkg string, flags ...func(dir string) (string, error)) program {
	return sync.OnceValues(func() (string, error) {
		path := filepath.Join(scratch, name)
		args := []string{"go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path}
		dir, err := source()
		for i := 0; i < len(flags) && err == nil; i++ {
			var flag string
			flag, err = flags[i](dir)
			args = append(args, flag)
		}
		if err == nil {
			_, err = command(dir, append(args, pkg)...)
		}
		return path, err
	})
}

var (
	oldBank = build("old-bank", firstSource, bankPackage)
	oldCLI  = build("old-oxbow", firstSource, "./cmd/oxbow")
	newBank = build("new-bank", thisSource, bankPackage)
)

// on returns a command for the pool's database. Arguments such as NAME=value go to its environment.
func (p program) on(t *testing.T, pool *pgxpool.Pool, args ...string) *exec.Cmd {
	t.Helper()
	path, err := p()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), path)
	cmd.Env = append(os.Environ(), "DATABASE_URL="+pool.Config().ConnString())
	for _, arg := range args {
		if strings.HasPrefix(arg, "RIVER_") {
			cmd.Env = append(cmd.Env, arg)
		} else {
			cmd.Args = append(cmd.Args, arg)
		}
	}
	return cmd
}

// run returns what the program printed, and it must succeed.
func (p program) run(t *testing.T, pool *pgxpool.Pool, args ...string) string {
	t.Helper()
	cmd := p.on(t, pool, args...)
	cmd.Stderr = ct.NewLog(t)
	out, err := cmd.Output()
	require.NoError(t, err, "%v: %s", args, out)
	return string(out)
}

type replica struct {
	name  string
	cmd   *exec.Cmd
	input io.Closer
	log   *ct.Log
}

// serve migrates and starts a replica of the bank.
func (p program) serve(t *testing.T, pool *pgxpool.Pool, name string, flags ...string) *replica {
	t.Helper()
	r := &replica{name: name, cmd: p.on(t, pool, append(flags, "-name", name, "serve")...), log: ct.NewLog(t)}
	r.cmd.Stderr = r.log
	out, err := r.cmd.StdoutPipe()
	require.NoError(t, err)
	r.input, err = r.cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, r.cmd.Start())
	t.Cleanup(func() { _ = r.cmd.Wait() }) // killed with the test's context
	require.True(t, bufio.NewScanner(out).Scan(), "%s did not start", name)
	return r
}

// stop ends a replica, which must have had no call fail and no statement refused.
func (r *replica) stop(t *testing.T) {
	t.Helper()
	require.NoError(t, r.input.Close())
	require.NoError(t, r.cmd.Wait(), r.name)
	for line := range strings.Lines(r.log.String()) {
		// A worker's statements give way to any lock, a migration's included, and are sent again.
		gaveWay := strings.Contains(line, "SQLSTATE 55P03")
		require.False(t, strings.Contains(line, "FAILED") || strings.Contains(line, "SQLSTATE") && !gaveWay, "%s logged: %s", r.name, line)
	}
}
