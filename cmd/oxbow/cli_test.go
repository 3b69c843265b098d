//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestExitCodesSayHowASagaEndedOrWhyItWasRefused(t *testing.T) {
	r := newRig(t)
	for mode, code := range map[string]int{"ok": 0, "decline": exitUndone, "stick": exitStuck} {
		r.run(code, "enqueue", "pay", mode, `{"mode": "`+mode+`"}`, "--wait")
	}
	r.typing("\uFEFF{\"mode\": \"ask\"}\r\n").run(exitTimeout, "enqueue", "pay", "ask", "-", "--timeout", "200ms")
	r.run(exitUsage, "signal", "ask", "nonesuch", "{}")
	r.run(0, "signal", "ask", "approve", `{"token": "`+secret+`"}`)
	r.run(0, "WAIT", "ask")
	r.run(exitRefused, "cancel", "ask", "-m", "late")
	r.run(exitRefused, "enqueue", "pay", "ok", `{"mode": "other", "card": "`+secret+`"}`)
	r.run(exitUsage, "enqueue", "pay", "new", `{"cents": "`+secret+`"}`)
	r.run(exitUsage, "enqueue", "pay", "new", "@nonesuch.json")
	r.run(exitNotFound, "show", "nonesuch")
	r.run(exitUsage, "list", "--status", "stuk")
	r.run(exitUsage, "list", "--from", "01/02/2030")
	r.run(exitUsage, "list", "--database-url", "")
	r.run(exitUsage, "lsit")
	require.Contains(t, r.run(exitUnavailable, "list", "--schema", "other"), "oxbow migrate")
	r.run(exitFailed, "doctor", "--schema", "other")

	key := decode[jobs.Summary](r.shell, 0, "list", "--Status", "STUCK", "--from", "2 hours ago")[0].ID + ":charge"
	r.run(0, "settle", key, "done", "--output", `{"token": "`+secret+`"}`)
	r.run(0, "wait", key)
	r.run(exitRefused, "settle", key, "failed")
	alert := decode[jobs.Alert](r.shell, 0, "alerts", "--kind", "contradicted")[0]
	r.run(0, "alerts", "ack", fmt.Sprint(alert.ID), "-m", "checked")
	require.Empty(t, decode[jobs.Alert](r.shell, 0, "alerts", "--kind", "contradicted"))
}

func TestNoCommandPrintsASecretOrAnEscape(t *testing.T) {
	r := newRig(t)
	run := r.stick("one")
	require.Contains(t, string(run.Input), secret)
	clienttest.Run(t, r.client, r.pay.Request("two", payment{Card: secret}), saga.Completed)
	group := decode[jobs.Queue](r.shell, 0, "queue")[0].Stuck[0].ID
	r.run(0, "note", group, "look "+hostile)
	for command, want := range map[string]string{
		"show one": "forged", "show two": "[hidden]", "wait two": "completed", "list": "title", "queue": "title", "queue list " + group: run.ID,
		"note " + group: "look", "owner one grace": "grace", "alerts": "no answer about", "audit": "ada", "stats": "charge", "workers": "pay v1",
		"definitions": "pay", "definitions mermaid pay v1": "charge", "resolve abandon --status stuck --dry-run": run.ID,
		"services": "", "locks": "", "bulk": "", "outbox": "0", "outbox events": "", "outbox decisions": "", "version": "go1",
	} {
		require.Contains(t, r.run(0, strings.Fields(command)...), want, command)
		require.Contains(t, r.run(0, strings.Fields(command+" --json")...), want, command)
	}
	require.Contains(t, r.run(0, "__complete", "resolve", "retry", ""), run.ID)
}

func TestErrorsHoldNoPassword(t *testing.T) {
	s, nowhere := newShell(t), t.TempDir()
	for address, code := range map[string]int{
		"postgres://me:" + secret + "@/db?host=" + nowhere:        exitUnavailable,
		"host=" + nowhere + " password=" + secret:                 exitUnavailable,
		"host=" + nowhere + " password = '" + secret:              exitUsage,
		"postgres://me:a@" + secret + "@/db?host=" + nowhere:      exitUsage,
		"postgres://me:12/" + secret + "@/db?host=" + nowhere:     exitUsage,
		"postgres://me:" + secret + "@/db?port=x&host=" + nowhere: exitUsage,
	} {
		s.run(code, "list", "--database-url", address)
		s.run(code, "demo", "--database-url", address)
		s.with("DATABASE_URL="+address).run(0, "list", "--help")
	}
	s.run(exitUsage, "postgres://me:"+secret+"@host/db")
}

func TestOneSagaIsResolvedOnlyAtTheRevisionSeen(t *testing.T) {
	r := newRig(t)
	run := r.stick("one")
	revision := fmt.Sprint(run.Revision)
	require.Contains(t, r.run(0, "show", "one"), "oxbow resolve mark-done "+run.ID+" --revision "+revision)
	r.run(exitUsage, "resolve", "abandon", "one", "-m", "why")
	r.run(exitUsage, "resolve", "abandon", "one", "--revision", revision)
	r.run(exitUsage, "resolve", "abandon", "one", "--revision", revision, "-m", "why", "--dry-run")
	r.run(exitUsage, "resolve", "abandon", "", "--name", "pay", "-m", "why", "--yes")
	r.run(exitRefused, "resolve", "abandon", "one", "--revision", fmt.Sprint(run.Revision-1), "-m", "why")
	r.run(0, "resolve", "Mark-Done", "one", "--revision", revision, "--output", `{"token": "t"}`, "-m", "the bank has it", "--actor", "grace")
	r.run(0, "wait", "one")
	entry := decode[jobs.AuditEntry](r.shell, 0, "audit", "--saga", "one")[0]
	require.Equal(t, []string{"grace", "cli", "the bank has it"}, []string{entry.Actor, entry.Via, entry.Reason})
}

func TestBulkActionsNeedConsentAndStopOnCtrlC(t *testing.T) {
	r := newRig(t)
	first := r.stick("first")
	for i := range 4 {
		r.stick(fmt.Sprint("ref-", i))
	}
	r.mended.Store(true)
	r.run(exitUsage, "resolve", "abandon", "-m", "why", "--yes")
	r.run(exitUsage, "resolve", "abandon", "--name", "pay", "--step", "", "-m", "why", "--yes")
	r.run(exitUsage, "cancel", "--name", "pay", "--retrying=false", "-m", "why", "--yes")
	r.run(exitUsage, "cancel", "--group", "stuck:pay::in_doubt", "-m", "why", "--yes")
	r.run(exitUsage, "cancel", "--group", "stuck:pay:charge:", "-m", "why", "--yes")
	r.run(exitUsage, "cancel", "--name", "pay", "--version", "0", "-m", "why", "--yes")
	require.Contains(t, r.typing("y\n").run(exitUsage, "resolve", "abandon", "--name", "pay", "-m", "why"), "on 5 sagas")
	r.run(exitPartial, "resolve", "abandon", "--select", fmt.Sprint(first.ID, "@", first.Revision-1), "-m", "why", "--yes")
	require.Equal(t, 5, r.count(saga.Stuck))

	slow := r.start("resolve", "retry", "--name", "pay", "--rate", "0.01", "-m", "why", "--yes")
	id := slow.await(`action (\d+) has started`)
	slow.interrupt(exitInterrupted)
	require.Equal(t, jobs.BulkStopped, decode[jobs.Bulk](r.shell, 0, "bulk", "status", id)[0].State)
	require.NotEmpty(t, decode[jobs.BulkItem](r.shell, 0, "bulk", "items", id, "--result", "skipped"))

	r.run(0, "resolve", "retry", "--name", "pay", "-m", "mended", "--yes")
	pgtest.Eventually(t, "all complete", func() bool { return r.count(saga.Completed) == 5 })
}

func TestAFileStopsAtItsBadLineAndIsSafeToRunAgain(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.client.Stop(t.Context()))
	lines := make([]string, 1200)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"ref": "r-%d", "input": {"cents": %d}}`, i, i)
	}
	good := lines[1100]
	for bad, code := range map[string]int{
		`{"ref": "x", "input": {"card": "` + secret:     exitUsage,
		`{"ref": "x", "input": {"cents": "many"}}`:      exitUsage,
		`{"ref": "x", "input": {}, "startat": "2h"}`:    exitUsage,
		`{"ref": "r-0", "input": {"cents": 1}}`:         exitRefused,
		`{"ref": "` + strings.Repeat("x", 2<<20) + `"}`: exitUsage,
	} {
		lines[1100] = bad
		require.Contains(t, r.typing("\n"+strings.Join(lines, "\n")).run(code, "enqueue", "pay", "-f", "-"), "line 1102: ")
		require.Equal(t, 1100, r.count(saga.Running))
	}
	lines[1100] = good
	r.typing(strings.Join(lines, "\n")).run(0, "enqueue", "pay", "-f", "-")
	require.Equal(t, 1200, r.count(saga.Running))
	require.Len(t, decode[jobs.Summary](r.shell, 0, "list", "--limit", "700"), 700)
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, file := range []string{"clean.jsonl", "windows.jsonl"} {
		r := newRig(t)
		require.Contains(t, r.run(0, "enqueue", "pay", "--file", filepath.Join("testdata", file)), ": 2\n")
		run, err := r.client.Find(t.Context(), "pay", "é-2")
		require.NoError(t, err)
		require.JSONEq(t, `{"mode": "ok", "cents": 200}`, string(run.Input))
		require.Equal(t, time.Date(2090, 1, 31, 14, 5, 0, 0, time.UTC), run.StartAt.UTC())
	}
}

func TestPausingAndTheOutboxReachTheDatabase(t *testing.T) {
	r := newRig(t)
	for _, verb := range []string{"pause", "resume"} {
		r.run(0, "definitions", verb, "pay", "-m", "why")
		require.Equal(t, verb == "pause", decode[jobs.Definition](r.shell, 0, "definitions")[0].Paused)
	}
	events, err := outbox.New(r.pool, outbox.Config{})
	require.NoError(t, err)
	require.NoError(t, pgx.BeginFunc(t.Context(), r.pool, func(tx pgx.Tx) error {
		return events.Write(t.Context(), tx, outbox.Event{Topic: "paid", Payload: []byte("{}")})
	}))
	require.Equal(t, 1, decode[outbox.Lag](r.shell, 0, "outbox")[0].Waiting)
	r.run(exitNotFound, "outbox", "discard", "99", "-m", "why")
}

func TestPrintedSQLMakesTheSchema(t *testing.T) {
	url, dir := pgtest.URL(t), t.TempDir()
	s, pool := newShell(t, "DATABASE_URL="+url, "OXBOW_SCHEMA=mine"), pgtest.Connect(t, url)
	s.run(exitUnavailable, "migrate", "check")
	for path := range strings.Lines(s.run(0, "migrate", "sql", "--dir", dir)) {
		sql, err := os.ReadFile(strings.TrimSpace(path))
		require.NoError(t, err)
		_, err = pool.Exec(t.Context(), string(sql))
		require.NoError(t, err)
	}
	s.run(0, "migrate", "check")
	require.Empty(t, s.run(0, "migrate", "sql", "--dir", dir))

	_, err := pool.Exec(t.Context(), s.run(0, "migrate", "sql", "--schema", "piped"))
	require.NoError(t, err)
	s.run(0, "migrate", "check", "--schema", "piped")
}

func TestTheManualNamesEveryCommandAndExitCode(t *testing.T) {
	manual, err := os.ReadFile("../../docs/cli.md")
	require.NoError(t, err)
	for _, cmd := range (&app{}).root().Commands() {
		require.Contains(t, string(manual), "`"+cmd.Name())
		for _, sub := range cmd.Commands() {
			require.Contains(t, string(manual), "`"+cmd.Name()+" "+sub.Name())
		}
	}
	for code := range exitPartial + 1 {
		require.Contains(t, string(manual), fmt.Sprintf("| %d |", code))
	}
}

func TestARestoreIsDeclaredShownAndConfirmed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	run := r.ask("one")
	require.Contains(t, r.run(0, "restore"), "No restore is open")
	declare := r.start("restore", "declare", "-m", "a snapshot")
	declare.end(0)
	id := declare.await(`oxbow restore nothing-lost (\d+)`)
	require.NotContains(t, r.run(0, "alerts", "--kind", "restored"), " v0")
	require.NotContains(t, r.run(0, "cancel", "one", "-m", "why"), "rolling back")
	require.Contains(t, r.run(0, "show", "one"), "may have done more than is shown")
	require.Contains(t, r.run(0, "queue"), "may have lost writes")
	r.run(exitNotFound, "restore", "nothing-lost", "2", "-m", "why")
	r.run(0, "restore", "nothing-lost", id, "-m", "the writers were stopped first")
	clienttest.Until(t, r.client, run.ID, "it rolls back", func(run *saga.Run) bool { return run.Status == saga.Compensated })
}
