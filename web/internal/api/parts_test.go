package api_test

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

// A field that no test's saga happens to fill would otherwise go undescribed.
func TestTheOpenAPIFileHasEveryFieldOfARunAndItsPlan(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for name, of := range map[string]reflect.Type{
		"Run": reflect.TypeFor[saga.Run](), "Step": reflect.TypeFor[saga.StepRun](), "DroppedPart": reflect.TypeFor[saga.DroppedPart](),
		"Plan": reflect.TypeFor[saga.Plan](), "PlanNode": reflect.TypeFor[saga.PlanNode](), "Event": reflect.TypeFor[jobs.Event](), "Account": reflect.TypeFor[console.Account](),
	} {
		for field := range of.Fields() {
			if tag, _, _ := strings.Cut(field.Tag.Get("json"), ","); tag != "" && tag != "-" {
				require.Contains(t, r.spec.Components.Schemas[name].Value.Properties, tag, name)
			}
		}
	}
}

func TestPartsRoundsAndChildrenAreAsTheOpenAPIFileSays(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	silent := func(context.Context, saga.Call[int]) (int, error) { return 0, errors.New("no answer") }
	refuse := func(context.Context, saga.Call[int]) (int, error) { return 0, saga.Fail(errors.New("no")) }
	payout := saga.Define("payout", 1, saga.Try("pay", saga.Pivot("card", silent).Retry(saga.Policy{MaxAttempts: 1})).Else(saga.Pivot("bank", refuse)))
	approve := saga.Await[int, bool]("approve", time.Hour, nil)
	month := saga.Define("month", 1,
		saga.If("always", func(saga.Call[int]) bool { return true }, saga.Try("extra", saga.NoUndo("gift", refuse)).Again(time.Millisecond)),
		saga.Repeat("review", 3, func(c saga.Call[int]) bool { return !approve.Output(c) }, approve),
		saga.Pivot("settle", saga.Child[int, int, int](payout, func(saga.Call[int]) int { return 0 }, nil)))
	client := ct.Start(t, r.pool, ct.Sagas(month, payout))

	const request = `{"name":"month","ref":"may","input":0}`
	made := r.post("/sagas", request)
	require.Contains(t, made, `"created":true`)
	require.NotContains(t, r.post("/sagas", request), `"created":`)
	id := r.first("id", made)
	waits := func(step string) {
		ct.Until(t, client, id, step+" waits", func(run *saga.Run) bool {
			return slices.ContainsFunc(run.Steps, func(s saga.StepRun) bool { return s.ID == step && s.State == saga.StepWaiting })
		})
	}
	signal := "/sagas/" + id + "/signal"
	waits("approve.0")
	require.Contains(t, r.call(http.StatusUnprocessableEntity, "POST "+signal, `{"name":"approve","payload":true}`), "as in name.0")
	require.Contains(t, r.call(http.StatusNotFound, "POST "+signal, `{"name":"approve.1","payload":true}`), "has not begun")
	r.do(signal, `{"name":"approve.0","payload":false}`)
	waits("approve.1")
	r.do(signal, `{"name":"approve.1","payload":true}`)
	waits("settle")

	story := r.get("/sagas/" + id + "/story")
	require.Contains(t, story, `"dropped":[{"id":"extra","cause":{"step":"gift.1"`)
	require.Contains(t, story, `"path":["The part extra was given up in round 1 (the 2nd of up to 2) at gift.1`)
	child := ct.Wait(t, client, r.first("child", story), saga.Stuck).ID
	story = r.get("/sagas/" + child + "/story")
	require.Equal(t, id+":settle", r.first("parent", story))
	require.Contains(t, story, "then tries bank")
}
