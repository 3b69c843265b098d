package storedtest

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

// noise is what pg_dump writes for psql or for people.
var noise = regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|)\n`)

// writeDump has the engine bring each scenario about, and dumps the database
// while the worker runs. To whoever loads it, that worker has died.
func writeDump(t *testing.T) {
	url := pgtest.URL(t)
	w := newWorld(t, pgtest.Connect(t, url))
	require.Equal(t, 15, clienttest.Count(t, w.pool, `SELECT current_setting('server_version_num')::int / 10000`),
		"a dump must load on the oldest supported Postgres: point OXBOW_POSTGRES_BIN at that")
	require.NoError(t, migrations.Up(w.ctx(), w.pool, migrations.Config{}))
	w.storeGuardRows()
	w.storeEvents()
	for _, s := range scenarios {
		w.scripts[s.ref] = s.script
	}
	sagas := w.sagas()
	w.client = clienttest.New(t, w.pool, clienttest.Sagas(sagas...))
	require.NoError(t, w.client.PauseService(w.ctx(), "carrier", "maintenance"))
	clienttest.Start(t, w.pool, clienttest.Sagas(sagas[:len(sagas)-1]...))

	for _, s := range scenarios {
		req := saga.Request{Name: s.saga, Ref: s.ref, Input: json.RawMessage(strconv.Quote(s.ref))}
		if s.enqueue != nil {
			s.enqueue(w, req)
		} else {
			clienttest.Enqueue(t, w.client, req)
		}
		if s.ready != nil {
			pgtest.Eventually(t, s.ref+" to be ready", func() bool { return s.ready(w.story(s)) })
		}
		if s.before != nil {
			s.before(w, w.story(s).Run)
		}
	}
	w.storeBulk()
	for _, s := range scenarios {
		pgtest.Eventually(t, s.ref, func() bool { return s.stored(w.story(s)) })
	}
	pgtest.Eventually(t, "the call that hangs", func() bool { return strings.HasSuffix(w.called("under a dead worker"), "capture") })
	w.storeRemarks()

	dump, err := exec.CommandContext(t.Context(), "pg_dump", "--schema=oxbow", "--inserts", "--no-owner", "--no-privileges", url).Output()
	require.NoError(t, err)
	host, err := os.Hostname()
	require.NoError(t, err)
	anonymous := strings.NewReplacer("'"+host+"'", "'localhost'", host+"-"+strconv.Itoa(os.Getpid()), "localhost-1")
	write(t, ".sql", "-- Written by go test ./internal/testkit/storedtest -release "+*release+". Do not edit.\n"+
		anonymous.Replace(noise.ReplaceAllString(string(dump), "")))
}

func (w *world) storeBulk() {
	var seen []jobs.Seen
	for _, ref := range []string{"bulk done", "bulk to come"} {
		run := w.story(named(ref)).Run
		seen = append(seen, jobs.Seen{ID: run.ID, Revision: run.Revision})
	}
	preview, err := w.client.PreviewBulk(w.ctx(), jobs.BulkRequest{Action: jobs.BulkAbandon, Sagas: seen})
	require.NoError(w.t, err)
	_, err = w.client.StartBulk(w.ctx(), preview.Bulk.ID, jobs.BulkStart{Reason: "shipped by hand", Rate: 1 / soon.Seconds()})
	require.NoError(w.t, err)
	pgtest.Eventually(w.t, "the bulk action's first saga", func() bool { return w.bulk().Done == 1 })
}

func (w *world) bulk() jobs.Bulk {
	page, err := w.client.Bulks(w.ctx(), jobs.Paging{})
	require.NoError(w.t, err)
	require.Len(w.t, page.Items, 1)
	return page.Items[0]
}

func (w *world) storeRemarks() {
	id := w.story(named("in doubt")).Run.ID
	require.NoError(w.t, w.client.Assign(w.ctx(), id, "payments team"))
	require.NoError(w.t, w.client.AddNote(w.ctx(), id, "asked the provider"))
}
