package api_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/machine"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/api"
)

const (
	because = `{"reason":"checked"}`
	receipt = `{"seat":"1A","card":"` + secret + `"}`
)

func TestEveryRouteWorksAsTheOpenAPIFileSays(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.get("/openapi.yaml")
	r.resolveOne()
	r.settleAndContradict()
	r.cancelAndBreakLock()
	r.clearTheQueue()
	r.watchTheCluster()
	r.tendTheOutbox()
	r.keepASchedule()
	r.seeWhoWaits()
	r.declareARestore()
	require.Equal(t, fmt.Sprint(jobs.AlertKinds()), fmt.Sprint(r.spec.Components.Schemas["AlertKind"].Value.Enum))
	require.Equal(t, fmt.Sprint(machine.ActionNames()), fmt.Sprint(r.spec.Components.Schemas["Action"].Value.Enum))
	require.Equal(t, fmt.Sprint(jobs.BulkActions()), fmt.Sprint(r.spec.Components.Schemas["BulkAction"].Value.Enum))

	var documented, served []string
	for path, item := range r.spec.Paths.Map() {
		for method, operation := range item.Operations() {
			require.True(t, r.succeeded[operation.OperationID], "%s was not tried", operation.OperationID)
			documented = append(documented, method+" "+api.Base+regexp.MustCompile(`{(\w+)}`).ReplaceAllString(path, ":$1"))
		}
	}
	for _, route := range r.handler.(*echo.Echo).Routes() {
		served = append(served, route.Method+" "+route.Path)
	}
	require.ElementsMatch(t, documented, served)
}

func (r *rig) resolveOne() {
	id, revision := r.stuck("one")
	require.Equal(r, id, r.enqueue("one"))
	require.Equal(r, id, r.first("id", r.get("/sagas?q=one&status=stuck&from=1h&limit=1")))
	r.do("/notes", `{"subject":"`+id+`","text":"customer rang"}`)
	story := r.get("/sagas/" + id + "/story")
	require.Equal(r, "customer rang", r.first("text", story))
	require.Contains(r, r.first("headline", story), "Stuck at capture")

	r.post("/sagas/"+id+"/resolve", `{"action":"mark_done","revision":`+revision+`,"reason":"on the statement","output":`+receipt+`}`)
	require.Contains(r, r.get("/sagas/"+id), `"capture":{"seat":"1A","card":"[hidden]"}`)
	require.Contains(r, r.get("/audit?action=mark_done&saga="+id), `"actor":"ada","via":"api"`)
}

func (r *rig) settleAndContradict() {
	id, _ := r.stuck("settled")
	r.do("/settle", `{"key":"`+id+`:capture","outcome":"failed","code":"declined","message":"no funds"}`)
	require.Equal(r, "declined", ct.Wait(r.T, r.worker, id, saga.Compensated).Cause.Code)
	r.call(http.StatusConflict, "POST /settle", `{"key":"`+id+`:capture","outcome":"done","output":`+receipt+`}`)
	r.get("/sagas/" + id + "/story")
	r.do("/alerts/"+r.first("id", r.get("/alerts?kind=contradicted&saga="+id))+"/acknowledge", because)
	require.JSONEq(r, `{"items":[]}`, r.get("/alerts"))
	require.NotEmpty(r, r.first("next", r.get("/alerts?cleared=true&limit=1")))
}

func TestResolveTakesACancelAndRefusesWhatItHasNoUseFor(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id, revision := r.stuck("one")
	require.Regexp(t, `"mark_not_done".*"action":"cancel".*"action":"abandon"`, r.get("/sagas/"+id+"/story"))
	route, body := "POST /sagas/"+id+"/resolve", `{"action":"cancel","reason":"r","revision":`+revision
	require.Contains(t, r.call(http.StatusUnprocessableEntity, route, body+`,"force":true}`), "only retry takes force")
	require.Contains(t, r.call(http.StatusUnprocessableEntity, route, body+`,"output":7}`), "only mark_done takes an output")
	require.Equal(t, "true", r.first("cancel_pending", r.call(http.StatusOK, route, body+"}")))
	require.NotContains(t, r.get("/sagas/"+id+"/story"), `"action":"cancel"`)
}

func (r *rig) cancelAndBreakLock() {
	cancelled, broken := r.enqueue("cancelled"), r.enqueue("broken")
	require.Equal(r, "running", r.first("status", r.get("/sagas/"+cancelled+"/wait?timeout=1ms")))
	require.Equal(r, "accepted", r.first("result", r.post("/sagas/"+cancelled+"/cancel", because)))
	ct.Until(r.T, r.worker, broken, "it has its lock", func(run *saga.Run) bool { return len(run.Steps) == 2 })
	require.Equal(r, broken, r.first("saga_id", r.get("/locks?prefix=bro")))
	r.do("/sagas/"+broken+"/break-lock", `{"key":"broken","reason":"customer left"}`)
	ct.Wait(r.T, r.worker, broken, saga.Compensated)
}

func (r *rig) clearTheQueue() {
	id, _ := r.stuck("first")
	r.stuck("second")
	group := r.first("id", r.get("/queue"))
	r.do("/owners", `{"subject":"`+group+`","owner":"grace"}`)
	require.Equal(r, "grace", r.first("owner", r.get("/queue")))
	require.Equal(r, id, r.first("id", r.get("/queue/entries?limit=1&group="+group)))
	require.Equal(r, "2", r.first("total", r.post("/bulks", `{"action":"retry","filter":{"status":"Stuck","version":1}}`)))

	bulk := "/bulks/" + r.first("id", r.post("/bulks", `{"action":"mark_done","group":"`+group+`"}`))
	r.post(bulk+"/start", `{"reason":"on the statement","rate":0.01,"output":`+receipt+`}`)
	pgtest.Eventually(r.T, "the first is done", func() bool { return strings.Contains(r.get(bulk), `"done":1`) })
	require.Equal(r, "stopped", r.first("state", r.post(bulk+"/stop", because)))
	require.Equal(r, "second", r.first("ref", r.get(bulk+"/items?result=skipped")))
	require.Equal(r, "ada", r.first("stopped_by", r.get("/bulks")))
}

func (r *rig) watchTheCluster() {
	require.Equal(r, "1", r.first("stuck", r.get("/stats?window=7d")))
	require.Equal(r, "ok", r.first("level", r.get("/doctor")))
	require.Equal(r, "true", r.first("alive", r.get("/workers")))
	r.do("/definitions/pause", `{"name":"checkout","reason":"bad deploy"}`)
	require.Equal(r, "true", r.first("paused", r.get("/definitions")))
	r.do("/definitions/resume", `{"name":"checkout","version":1,"reason":"rolled back"}`)
	require.Equal(r, "false", r.first("paused", r.get("/definitions")))
	r.do("/services/pause", `{"name":"payments","reason":"maintenance"}`)
	require.Equal(r, "ada", r.first("paused_by", r.get("/services")))
	r.do("/services/resume", `{"name":"payments","reason":"over"}`)
	require.NotContains(r, r.get("/services"), "paused")
}

func (r *rig) declareARestore() {
	id, _ := r.stuck("restored")
	require.JSONEq(r, `{}`, r.get("/restore"))
	restore := r.first("id", r.post("/restore", because))
	require.Equal(r, r.first("alert_id", r.get("/restore")), r.first("id", r.get("/alerts?kind=restored")))
	require.Equal(r, "true", r.first("restored", r.get("/sagas/"+id+"/story")))
	r.call(http.StatusNotFound, "POST /restore/99/nothing-lost", because)
	r.do("/restore/"+restore+"/nothing-lost", because)
	require.JSONEq(r, `{}`, r.get("/restore"))
}

func (r *rig) tendTheOutbox() {
	require.NoError(r, pgx.BeginFunc(r.Context(), r.pool, func(tx pgx.Tx) error {
		return r.outbox.Write(r.Context(), tx, outbox.Event{Topic: "paid", Payload: []byte(`{"password":"` + secret + `"}`)})
	}))
	relaying, stop := context.WithCancel(r.Context())
	stopped := make(chan error, 1)
	go func() {
		stopped <- r.outbox.Relay(relaying, outbox.PublisherFunc(func(context.Context, outbox.Event) error { return outbox.ErrPoison }))
	}()
	defer func() { stop(); require.NoError(r, <-stopped) }()
	parked := func() string {
		pgtest.Eventually(r.T, "the event is parked", func() bool { return r.first("parked", r.get("/outbox")) == "1" })
		return "/outbox/events/" + r.first("number", r.get("/outbox/events?parked=true"))
	}
	r.do(parked()+"/retry", because)
	parked()
	require.Equal(r, "1", r.first("retried", r.post("/outbox/retry", because)))
	event := parked()
	r.do(event+"/discard", because)
	r.call(http.StatusNotFound, "POST "+event+"/discard", because)
	require.Contains(r, r.get("/outbox/decisions"), `"action":"discarded","actor":"ada"`)
}

func TestARefusalIsAProblemThatNamesItsCauseAndChangesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id, revision := r.stuck("one")
	one := "POST /sagas/" + id
	for _, c := range []struct {
		route, body string
		status      int
		code, cause string
	}{
		{"GET /sagas/nope", "", 404, "not_found", "no saga has the ID"},
		{"GET /sagas?stauts=stuck", "", 400, "malformed", "not a parameter"},
		{"GET /sagas?q=%zz", "", 400, "malformed", "percent-encode"},
		{"GET /sagas?from=01/02/2030", "", 422, "invalid", "could be"},
		{"GET /sagas?limit=501", "", 422, "over_limit", "1 to 500"},
		{"GET /sagas?cursor=x", "", 422, "invalid", "cursor"},
		{"GET /sagas/" + id + "/wait?timeout=1h", "", 422, "over_limit", "ask again"},
		{"GET /bulks/99/items", "", 404, "not_found", "no bulk action"},
		{"POST /sagas", "", 400, "malformed", "JSON object"},
		{"POST /sagas", `{"name":"checkout"} {}`, 400, "malformed", "line 1"},
		{"POST /sagas", `{"title":"checkout"}`, 400, "malformed", "title"},
		{"POST /sagas", `{"version":"1"}`, 400, "malformed", "version cannot be a JSON string"},
		{"POST /sagas", `{"ref":"` + strings.Repeat("x", 10_000) + `"}`, 413, "over_limit", "10000 bytes"},
		{"POST /sagas", `{"name":"refund","ref":"1","input":{}}`, 422, "unknown_saga", "checkout v1"},
		{"POST /sagas", `{"name":"checkout","ref":"1","input":{"seat":1}}`, 422, "wrong_shape", "seat"},
		{"POST /sagas", "\uFEFF" + `{"name":"checkout","ref":"one","input":{}}`, 409, "conflict", "one"},
		{one + "/cancel", `{}`, 422, "invalid", "reason"},
		{one + "/signal", `{"name":"reject","payload":true}`, 422, "unknown_signal", "approve"},
		{one + "/resolve", `{"action":"retry","reason":"r"}`, 422, "invalid", "revision"},
		{one + "/resolve", `{"action":"retry","revision":0,"reason":"r"}`, 409, "stale", "read it again"},
		{one + "/resolve", `{"action":"retry","revision":` + revision + `,"reason":"r","Action":"abandon"}`, 400, "malformed", "twice"},
		{"POST /settle", `{"key":"` + id + `:capture"}`, 422, "invalid", "outcome"},
		{"POST /settle", `{"key":"` + id + `:capture","outcome":"done"}`, 422, "wrong_shape", "output"},
		{"POST /settle", `{"key":"` + id + `:capture","outcome":"done","message":"declined"}`, 422, "invalid", "one or the other"},
		{"POST /bulks", `{"action":"abandon"}`, 422, "invalid", "choose sagas"},
		{"POST /bulks", `{"action":"abandon","filter":{"title":"checkout"}}`, 400, "malformed", "title"},
		{"POST /bulks", `{"action":"abandon","filter":{"name":""}}`, 422, "invalid", "not empty"},
		{"POST /bulks", `{"action":"cancel","filter":{"retrying":false}}`, 422, "invalid", "would match any"},
		{"POST /bulks", `{"action":"cancel","filter":{"version":0}}`, 422, "invalid", "would match any"},
		{"POST /sagas", `{"name":"checkout","ref":"1","input":{},"start_at":"2099-01-31 14:05"}`, 422, "invalid", "time zone"},
		{"POST /outbox/retry", `{}`, 422, "invalid", "reason"},
	} {
		problem := r.call(c.status, c.route, c.body)
		require.Equal(t, c.code, r.first("code", problem), c.route)
		require.Contains(t, problem, c.cause)
	}
	require.Equal(t, revision, r.first("revision", r.get("/sagas/"+id)))

	form := r.request(one+"/cancel", because)
	form.Header.Set("Content-Type", "text/plain")
	for status, req := range map[int]*http.Request{415: form, 404: r.request("GET /nowhere", ""), 405: r.request("DELETE /sagas", "")} {
		got := r.serve(req)
		require.Equal(t, status, got.Code)
		require.Equal(t, "application/problem+json", got.Header().Get("Content-Type"))
	}
}

func TestTheServersOwnTroubleIsLoggedAndNotShown(t *testing.T) {
	t.Parallel()
	r, log := newRig(t), ct.NewLog(t)
	r.handler = api.Handler(console.NewClient(ct.New(t, r.pool, jobs.Config{})), api.Config{Logger: log.Logger()})
	require.Contains(t, r.call(http.StatusNotFound, "GET /outbox", ""), "no outbox")
	_, err := r.pool.Exec(t.Context(), "DROP TABLE oxbow.bulks")
	require.NoError(t, err)
	require.NotContains(t, r.call(http.StatusInternalServerError, "GET /bulks", ""), "relation")
	require.Contains(t, log.String(), "relation")

	closed := pgtest.Pool(t)
	closed.Close()
	r.handler = api.Handler(console.NewClient(ct.New(t, closed, jobs.Config{})), api.Config{Logger: log.Logger()})
	require.NotContains(t, r.get("/doctor"), "closed pool")
	require.Contains(t, log.String(), "closed pool")
}
