//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

const (
	secret  = "s3cret-4242424242"
	hostile = "\x1b]0;title\a\x1b[2J\u009b31m\u202e\rforged"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "oxbow-cli-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "oxbow")
	if out, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		panic(fmt.Sprint(err, string(out)))
	}
	m.Run()
}

// shell runs the built binary. Whatever it runs, it fails the test if the
// secret or a control character is printed.
type shell struct {
	*testing.T
	binary, stdin string
	env           []string
}

func newShell(t *testing.T, env ...string) shell {
	return shell{T: t, binary: binary, env: append([]string{"DATABASE_URL=", "OXBOW_SCHEMA=", "OXBOW_ACTOR=ada"}, env...)}
}

func (s shell) with(env ...string) shell {
	s.env = append(append([]string{}, s.env...), env...)
	return s
}

func (s shell) typing(stdin string) shell {
	s.stdin = stdin
	return s
}

type process struct {
	shell
	cmd       *exec.Cmd
	out, errs *clienttest.Log
}

func (s shell) start(args ...string) process {
	ctx, cancel := context.WithTimeout(s.Context(), 4*time.Minute)
	p := process{s, exec.CommandContext(ctx, s.binary, args...), &clienttest.Log{}, &clienttest.Log{}}
	p.cmd.Env, p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = append(os.Environ(), s.env...), strings.NewReader(s.stdin), p.out, p.errs
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s.Cleanup(cancel)
	require.NoError(s, p.cmd.Start())
	return p
}

func (p process) end(code int) string {
	p.Helper()
	_ = p.cmd.Wait()
	all := p.out.String() + p.errs.String()
	require.Equal(p, code, p.cmd.ProcessState.ExitCode(), "%v printed:\n%s", p.cmd.Args[1:], all)
	require.NotContains(p, all, secret)
	require.False(p, strings.ContainsAny(all, "\x1b\a\r\u009b\u202e"), "%q", all)
	return all
}

// interrupt signals the whole process group, as Ctrl-C does.
func (p process) interrupt(code int) string {
	p.Helper()
	require.NoError(p, syscall.Kill(-p.cmd.Process.Pid, syscall.SIGINT))
	return p.end(code)
}

// await returns the pattern's last group once the process has printed it.
func (p process) await(pattern string) string {
	p.Helper()
	var match []string
	pgtest.Eventually(p, pattern, func() bool {
		require.NotContains(p, p.errs.String(), "oxbow: ")
		match = regexp.MustCompile(pattern).FindStringSubmatch(p.out.String() + p.errs.String())
		return match != nil
	})
	return match[len(match)-1]
}

func (s shell) run(code int, args ...string) string {
	s.Helper()
	return s.start(args...).end(code)
}

// decode returns each line that the command prints with --json.
func decode[T any](s shell, code int, args ...string) (values []T) {
	s.Helper()
	p := s.start(append(args, "--json")...)
	p.end(code)
	for line := range strings.Lines(p.out.String()) {
		var value T
		require.NoError(s, json.Unmarshal([]byte(line), &value), line)
		values = append(values, value)
	}
	return values
}

func fetch(t *testing.T, method, url string, change func(*http.Request)) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	require.NoError(t, err)
	if change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

type payment struct {
	Mode  string `json:"mode"`
	Cents int    `json:"cents"`
	Card  string `json:"card,omitempty" oxbow:"secret"`
	Memo  string `json:"memo,omitempty"`
}

type receipt struct {
	Token string `json:"token"`
}

// rig is a shell on a database whose worker runs "pay", which its input's mode steers.
type rig struct {
	shell
	pool   *pgxpool.Pool
	client *jobs.Client
	pay    *saga.Definition[payment]
	mended *atomic.Bool
}

func newRig(t *testing.T) rig {
	url := pgtest.URL(t)
	r := rig{shell: newShell(t, "DATABASE_URL="+url), pool: pgtest.Connect(t, url), mended: &atomic.Bool{}}
	r.run(0, "migrate")
	approve := saga.Await("approve", time.Hour, func(saga.Call[payment], receipt) error { return nil }).
		When(func(c saga.Call[payment]) bool { return c.Input.Mode == "ask" })
	charge := saga.Pivot("charge", func(_ context.Context, c saga.Call[payment]) (receipt, error) {
		switch {
		case c.Input.Mode == "decline":
			return receipt{}, saga.Fail(errors.New("declined"))
		case c.Input.Mode == "stick" && !r.mended.Load():
			return receipt{}, fmt.Errorf("no answer about %s %s", c.Input.Card, hostile)
		}
		return receipt{Token: secret}, nil
	}).Retry(saga.Policy{MaxAttempts: 1})
	r.pay = saga.Define("pay", 1, approve, charge)
	r.client = clienttest.Start(t, r.pool, clienttest.Sagas(r.pay))
	return r
}

func (r rig) stick(ref string) *saga.Run {
	return clienttest.Run(r, r.client, r.pay.Request(ref, payment{Mode: "stick", Card: secret, Memo: hostile}), saga.Stuck)
}

func (r rig) count(status saga.Status) int {
	return len(decode[jobs.Summary](r.shell, 0, "list", "--all", "--status", string(status)))
}
