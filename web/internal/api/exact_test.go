package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/busytest"
	"github.com/oxbow/oxbow/saga"
)

func TestNoRefIsTakenForAnother(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	plain := r.enqueue("order-1")
	for _, ref := range []string{"order-1 ", "\u200border-1", " "} {
		search := "/sagas?q=" + url.QueryEscape(ref)
		require.JSONEq(t, `{"items":[]}`, r.get(search))
		id := r.enqueue(ref)
		require.Equal(t, id, r.first("id", r.get(search)))
		require.NotContains(t, r.get(search), plain)
		require.Equal(t, id, r.first("saga_id", r.post("/bulks", `{"action":"cancel","filter":{"q":"`+ref+`"}}`)))
	}
	r.enqueue("M\uFFFDller")
	require.JSONEq(t, `{"items":[]}`, r.get("/sagas?q=M%FCller"))
	r.call(http.StatusBadRequest, "POST /sagas", `{"name":"checkout","ref":"M\ud800ller","input":{}}`)
	r.call(http.StatusUnprocessableEntity, "POST /bulks", `{"action":"cancel","filter":{"q":"M\ud800ller"}}`)

	key := plain + ":capture"
	r.enqueue(key)
	require.Equal(t, 2, strings.Count(r.get("/sagas?q="+key), `"ref"`))
	r.call(http.StatusUnprocessableEntity, "POST /bulks", `{"action":"cancel","filter":{"q":"`+key+`"}}`)
	r.call(http.StatusNotFound, "POST /sagas/"+key+"/cancel", because)
}

func TestAnEmptyOutputMustBeAllowed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id, revision := r.stuck("one")
	r.stuck("two")
	third, _ := r.stuck("three")
	settlement := `{"key":"` + third + `:capture","outcome":"done","output":{}`
	require.Equal(t, "empty_output", r.first("code", r.call(http.StatusUnprocessableEntity, "POST /settle", settlement+"}")))
	r.do("/settle", settlement+`,"allow_empty":true}`)
	for _, route := range []func() (path, body string){
		func() (string, string) {
			return "/sagas/" + id + "/resolve", `{"action":"mark_done","revision":` + revision + `,"reason":"r","output":{"seat":""}`
		},
		func() (string, string) {
			return "/bulks/" + r.first("id", r.post("/bulks", `{"action":"mark_done","filter":{"status":"stuck"}}`)) + "/start", `{"reason":"r","output":{}`
		},
	} {
		path, body := route()
		require.Equal(t, "empty_output", r.first("code", r.call(http.StatusUnprocessableEntity, "POST "+path, body+"}")))
		r.post(path, body+`,"allow_empty":true}`)
	}
}

func TestCancelIsHeldToTheRevisionThatItGives(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id, revision := r.stuck("one")
	require.Equal(t, "stale", r.first("code", r.call(http.StatusConflict, "POST /sagas/"+id+"/cancel", `{"reason":"r","revision":0}`)))
	require.Equal(t, "pending", r.first("result", r.post("/sagas/"+id+"/cancel", `{"reason":"r","revision":`+revision+`}`)))
}

func TestAStuckItemIsResolvedWhileOthersRun(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	busy := busytest.Start(t, r.pool)
	story := r.get("/sagas/" + busy.ID + "/story")
	require.Contains(t, story, `"undecided":["refund"]`)
	require.Contains(t, story, "Do none of these by hand")

	decision := fmt.Sprintf(`{"action":"mark_done","step":"parcel.1","output":7,"revision":%d,"reason":"r"}`, busy.MoveOn())
	r.post("/sagas/"+busy.ID+"/resolve", decision)
	busy.Until("parcel.1", saga.StepDone)
	r.call(http.StatusConflict, "POST /sagas/"+busy.ID+"/resolve", decision)
}
